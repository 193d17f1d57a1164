"""Print the cost, the largest saving, and the causes of lost cache with what to do.

With no path, it covers the current project in the logs of the agents installed.
"""

import argparse
import sys
from typing import TYPE_CHECKING

from inspector.cli.shared import Selection, add_rules, add_selection, add_window, at_least_one, rule_book

if TYPE_CHECKING:
    from inspector.scan import Kind

EXAMPLES = """\
inspector report                      this project, from the agents' own logs
inspector report --all --since 7d     every project, over the last week
inspector report --all --by day       what each day cost
inspector report --by source          what the tools, the results and the rest cost
inspector report logs/ --top 10       a folder, with up to ten causes in full
inspector report run.jsonl --json     one row a request, with no prompt text
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument(
        "--by", choices=("day", "project", "model", "session", "source"), help="the cost of each group, in a table"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON Lines, one request or group a line")
    formats.add_argument("--markdown", action="store_true", help="print Markdown, to share")
    parser.add_argument(
        "--top",
        type=at_least_one,
        metavar="N",
        help="explain this many causes, or list this many groups (as many as fit on one screen)",
    )
    add_window(parser)
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.scan import Task

    selection = Selection(args, Task(_kind(args), rule_book(args).overrides, args.window, args.since))
    if not selection.results:
        return selection.exit_status
    if args.by:
        _print_groups(args, selection)
    elif args.json:
        for result in selection.results:
            sys.stdout.buffer.write(result.rows)
    else:
        from inspector.cli.render import print_report, print_report_markdown

        summaries = [summary for result in selection.results for summary in result.summaries]
        (print_report_markdown if args.markdown else print_report)(summaries, selection.scope, args.top)
    if args.json:
        selection.tell_scope()
    return selection.exit_status


def _kind(args: argparse.Namespace) -> "Kind":
    if args.by == "source":
        return "sources"
    return "rows" if args.json and not args.by else "summaries"


def _print_groups(args: argparse.Namespace, selection: Selection) -> None:
    from inspector.cli.render import GroupTable, print_json_lines
    from inspector.tracker.reports import grouped, source_groups

    if args.by == "source":
        groups = source_groups(cost for result in selection.results for cost in result.sources)
    else:
        groups = grouped([summary for result in selection.results for summary in result.summaries], args.by)
    if args.json:
        print_json_lines(group.json_row() for group in groups)
    elif args.markdown:
        GroupTable(groups, args.by, selection.scope).print_markdown(args.top)
    else:
        GroupTable(groups, args.by, selection.scope).print(args.top)
