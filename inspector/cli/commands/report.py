"""Print totals, the causes of lost cache ranked by cost, and what to do.

With no path, it covers the current project in the logs of the agents installed.
"""

import argparse
import re
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared import UsageError, add_rules, add_window, at_least_one, rule_book

if TYPE_CHECKING:
    from inspector.cli.shared import Reading

EXAMPLES = """\
inspector report                      this project, from the agents' own logs
inspector report --all --since 7d     every project, over the last week
inspector report logs/ --top 10       a folder, with up to ten causes in full
inspector report run.jsonl --json     one row a request, with no prompt text
"""

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a log, or a folder to search")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, one request a line")
    parser.add_argument("--all", action="store_true", help="with no path: every project, and your recordings")
    parser.add_argument(
        "--since", type=_moment, metavar="WHEN", help="only requests since then: 90m, 12h, 7d, 2w, a date or a time"
    )
    parser.add_argument(
        "--top", type=at_least_one, metavar="N", help="explain this many causes (as many as fit on one screen)"
    )
    add_window(parser)
    add_rules(parser)


def _moment(text: str) -> float:
    try:
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([mhdw])", text):
            return max(time.time() - float(ago[1]) * _UNIT_SECONDS[ago[2]], 0)
        return max(datetime.fromisoformat(text).astimezone().timestamp(), 0)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 90m, 12h, 7d, 2w or 2026-12-01T09:00") from None


def run(args: argparse.Namespace) -> int:
    from inspector.cli.shared import reading, short_path, tell
    from inspector.logs import current_project, default_folders, in_project
    from inspector.scan import Task

    task = Task("rows" if args.json else "summaries", rule_book(args).overrides, args.window, args.since)
    project = None if args.paths or args.all else current_project()
    summaries = []
    with reading(args.paths or default_folders(), must_exist=bool(args.paths)) as found:
        logs = found.logs
        if project is not None:
            logs = [files for files in logs if any(in_project(file.header.project, project) for file in files)]
        for outcome in found.outcomes(logs, task):
            summaries += outcome.summaries
            if args.json:
                if sys.stdout.isatty():
                    found.progress.clear()
                sys.stdout.buffer.write(outcome.rows)
                sys.stdout.buffer.flush()

    scope = ", ".join(map(str, args.paths)) or "all projects"
    if project is not None:
        scope = f"this project, {short_path(project)} (--all covers the rest)"
    if args.since is not None:
        scope += f", since {datetime.fromtimestamp(args.since):%Y-%m-%d %H:%M}"
    refused = bool(args.paths) and found.refused
    if not found.requests:
        if refused:
            return 2
        if not logs or args.since is None:
            raise UsageError(_nothing_in(found, scope, bool(args.paths)))
        tell(f"no requests in {scope}")
    elif not args.json:
        from inspector.cli.render import print_report

        print_report(summaries, scope, args.top)
    elif project is not None:
        tell(f"these rows cover {scope}")
    return 2 if refused else 0


def _nothing_in(found: "Reading", scope: str, named: bool) -> str:
    from inspector.cli.shared import short_path

    if named or found.logs:
        return f"no requests in {scope}"
    folders = "".join(f"\n  {short_path(root)}" for root in found.catalog.tree.roots)
    return (
        f"no logs of Claude Code, Codex, pi or oh-my-pi, and no recordings, in:{folders}\n"
        "Name a log or a folder, make one with `inspector record`, or try `inspector demo`."
    )
