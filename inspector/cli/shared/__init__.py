"""What the commands share: options, reading logs, and writing to the terminal."""

from inspector.cli.shared.errors import UsageError
from inspector.cli.shared.options import add_rules, add_window, at_least_one, rule_book
from inspector.cli.shared.output import clipped, short_path, tell, write
from inspector.cli.shared.reading import Reading, reading
from inspector.cli.shared.terminal import add_light, prepare, show

__all__ = [
    "Reading",
    "UsageError",
    "add_light",
    "add_rules",
    "add_window",
    "at_least_one",
    "clipped",
    "prepare",
    "reading",
    "rule_book",
    "short_path",
    "show",
    "tell",
    "write",
]
