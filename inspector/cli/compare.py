"""Set two runs side by side, in a Markdown table.

It leads with the total cost, since the hit rate always favours never pruning.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.errors import UsageError
from inspector.cli.options import add_rules, rule_book

if TYPE_CHECKING:
    from inspector.tracker.comparison import Run

EXAMPLES = """\
inspector compare before.jsonl after.jsonl
inspector compare runs/main/ runs/pruning/ > comment.md
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="a log, or a folder of logs")
    parser.add_argument("new", type=Path, metavar="NEW", help="the same for the run with the change")
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.cli.compare_table import markdown
    from inspector.cli.output import write

    overrides = rule_book(args).overrides
    old, new = _read(args.old, overrides), _read(args.new, overrides)
    write(markdown(old, new, str(args.old), str(args.new)))
    return 0


def _read(path: Path, overrides: str) -> "Run":
    from inspector.cli.reading import reading
    from inspector.tracker.comparison import Run
    from inspector.tracker.stability import DEFAULT_WINDOW
    from inspector.tracker.summary import overview
    from inspector.watch.jobs import Task

    with reading([path]) as found:
        outcomes = list(found.outcomes(found.logs, Task("comparison", overrides, DEFAULT_WINDOW)))
    totals = overview([summary for outcome in outcomes for summary in outcome.summaries]).totals
    if totals.requests == totals.failed:
        raise UsageError(f"no answered requests in {path}")
    return Run.of(totals, (outcome.cold for outcome in outcomes if outcome.cold))
