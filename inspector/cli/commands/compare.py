"""Set two runs side by side, in a Markdown table.

It leads with the total cost, since the hit rate always favours never pruning.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared import UsageError, add_rules, rule_book

if TYPE_CHECKING:
    from inspector.tracker.reports import Run

EXAMPLES = """\
inspector compare before.jsonl after.jsonl
inspector compare runs/main/ runs/pruning/ > comment.md
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="a log, or a folder of logs")
    parser.add_argument("new", type=Path, metavar="NEW", help="the same for the run with the change")
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.cli.render import comparison_markdown
    from inspector.cli.shared import write

    overrides = rule_book(args).overrides
    old, new = _read(args.old, overrides), _read(args.new, overrides)
    write(comparison_markdown(old, new, str(args.old), str(args.new)))
    return 0


def _read(path: Path, overrides: str) -> "Run":
    from inspector.cli.shared import reading
    from inspector.scan import Task
    from inspector.tracker.edits import DEFAULT_WINDOW
    from inspector.tracker.reports import Run, overview

    with reading([path]) as found:
        outcomes = found.outcomes(found.logs, Task("comparison", overrides, DEFAULT_WINDOW))
    totals = overview([summary for outcome in outcomes for summary in outcome.summaries]).totals
    if totals.requests == totals.failed:
        raise UsageError(f"no answered requests in {path}")
    return Run.of(totals, (outcome.cold for outcome in outcomes if outcome.cold))
