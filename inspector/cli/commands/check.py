"""Fail when requests break the cache in a way that their author can fix: a gate for CI.

It needs no usage and no network, so it works on mocked traffic.
Exit status: 0 passed, 1 failed, 2 nothing to compare, a damaged line or a bad call.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared import UsageError, add_rules, rule_book

if TYPE_CHECKING:
    from inspector.cli.shared import Reading
    from inspector.tracker.prompt import Source
    from inspector.tracker.reports import Totals, Violation

EXAMPLES = """\
inspector check logs/
inspector check logs/ --allow delete:2 --allow tools
inspector check run.jsonl --min-hit-rate 80% --max-lost-tokens 5000
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a log, or a folder to search")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        type=_allowance,
        metavar="KIND[:N]",
        help="excuse a kind of failure, or N of that kind; may be repeated",
    )
    parser.add_argument("--min-hit-rate", type=_share, metavar="RATE", help="fail below this, such as 0.8 or 80%%")
    parser.add_argument("--max-lost-tokens", type=_count, metavar="N", help="fail if breaks lose more in all")
    add_rules(parser)


def _allowance(text: str) -> tuple[str, float]:
    from inspector.tracker.verdicts import GATED_CAUSES, GATED_EDITS

    kind, limited, count = text.partition(":")
    if kind not in (kinds := GATED_EDITS + GATED_CAUSES):
        raise argparse.ArgumentTypeError(f"{kind!r} is not a kind that fails; those are {', '.join(kinds)}")
    return kind, _count(count) if limited else math.inf


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _share(text: str) -> float:
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not from 0 to 1, or from 0% to 100%")
    return share


def run(args: argparse.Namespace) -> int:
    from inspector.cli.shared import reading, write
    from inspector.scan import Task
    from inspector.tracker.edits import DEFAULT_WINDOW
    from inspector.tracker.reports import Budget, check, overview
    from inspector.tracker.text import counted, visible

    task = Task("violations", rule_book(args).overrides, DEFAULT_WINDOW)
    with reading(args.paths) as found:
        found.doubt_lookalikes()
        outcomes = list(found.outcomes(found.logs, task))
    whole = overview([summary for outcome in outcomes for summary in outcome.summaries])
    violations = [each for outcome in outcomes for each in outcome.violations]
    violations.sort(key=lambda each: (each[0].path, each[0].line) if each[0] else ())
    budget = Budget(dict(args.allow), args.min_hit_rate, args.max_lost_tokens)
    result = check((violation for _, violation in violations), whole.totals, budget)

    failing = [(source, each) for source, each in violations if each.kind in result.failing_kinds]
    write("".join(f"{visible(line)}\n" for source, each in failing for line in _described(source, each)))
    _insist_on_evidence(found, whole.totals)
    checked = f"{counted(whole.totals.requests, 'request')} in {counted(whole.conversations, 'conversation')}"
    if whole.totals.failed:
        checked += f", except {whole.totals.failed:,} that got an HTTP error"
    if result.failures:
        write(f"Failed: {', '.join(result.failures)}. Checked {checked}.\n")
        return 1
    if not result.is_proved:
        raise UsageError("no request repeats another's prefix, so nothing could be compared; or set --min-hit-rate")
    excused = f"; {len(violations)} excused" if violations else ""
    write(f"Passed: {checked}{excused}.\n")
    if budget.min_hit_rate and whole.totals.guessed:
        guessed = counted(whole.totals.guessed, "request")
        write(f"The hit rate assumes an automatic cache for {guessed} to a model of no known family.\n")
    return 0


def _insist_on_evidence(found: "Reading", totals: "Totals") -> None:
    from inspector.cli.shared import short_path

    if found.problem_count:
        raise UsageError("not everything could be read, so the check cannot pass")
    roots = list(found.catalog.tree.roots) if totals.requests == totals.failed else found.empty_roots()
    if roots:
        raise UsageError(f"no requests to check in {short_path(roots[0])}")


def _described(source: "Source | None", violation: "Violation") -> Iterator[str]:
    from inspector.cli.shared import clipped, short_path

    line = f"{short_path(source.path)}:{source.line}: " if source else ""
    yield f"{line}{violation.kind}: {clipped(violation.what)}."
    yield f"    Fix: {violation.fix}"
