"""What the commands share: options, reading logs, and writing to the terminal.

Importing it loads no reader and no screen, so that `--help`, `record` and the first frame do not wait for them.
"""

from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError
from inspector.cli.shared.options import add_rules, add_window, at_least_one, rule_book
from inspector.cli.shared.output import clipped, set_encodings, short_path, tell, write
from inspector.cli.shared.reading import reading
from inspector.cli.shared.selection import Selection, add_selection
from inspector.cli.shared.signals import exit_on_signals
from inspector.cli.shared.terminal import add_light, show

if TYPE_CHECKING:
    from inspector.cli.shared.found_logs import Reading

__all__ = [
    "Reading",
    "Selection",
    "UsageError",
    "add_light",
    "add_rules",
    "add_selection",
    "add_window",
    "at_least_one",
    "clipped",
    "exit_on_signals",
    "reading",
    "rule_book",
    "set_encodings",
    "short_path",
    "show",
    "tell",
    "write",
]
