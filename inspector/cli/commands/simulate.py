"""Replay sessions under other policies for their history, and show what would have cost less.

With no policy, it tries those that can matter for these logs, and recommends one.
A policy is terms joined by commas; a mistyped one lists them.
"""

import argparse

from inspector.cli.shared import Selection, UsageError, add_rules, add_selection, rule_book

EXAMPLES = """\
inspector simulate                                this project's sessions
inspector simulate --all --since 2w               every project
inspector simulate --policy compact=200k          one policy
inspector simulate run.jsonl --policy prune=5,batch=20k --policy window=100k,batch=30k
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument(
        "--policy",
        action="append",
        default=[],
        help="of cap=N, prune=K, window=T, compact=T, batch=N, summary=N, cold, lifetime=5m|1h and keepalive=N; "
        "may be repeated",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON Lines, one policy a line")
    formats.add_argument("--markdown", action="store_true", help="print Markdown, to share")
    add_rules(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.cli.render import print_json_lines, print_policies
    from inspector.cli.shared import write
    from inspector.scan import Task
    from inspector.tracker.edits import DEFAULT_WINDOW
    from inspector.tracker.reports import policy_markdown
    from inspector.tracker.simulation import Results, policy_table

    _check(args.policy)
    task = Task("simulation", rule_book(args).overrides, DEFAULT_WINDOW, args.since, policies=tuple(args.policy))
    selection = Selection(args, task)
    if not selection.results:
        return selection.exit_status
    results = sum((result.simulation for result in selection.results if result.simulation), Results())
    table = policy_table(results)
    if args.json:
        print_json_lines(table.json_rows())
        selection.tell_scope()
    elif args.markdown:
        write(policy_markdown(table))
    else:
        print_policies(table, selection.scope)
    return selection.exit_status


def _check(policies: list[str]) -> None:
    from inspector.tracker.simulation import TERMS, InvalidPolicy, Policy

    for text in policies:
        try:
            Policy.parse(text)
        except InvalidPolicy as error:
            terms = "".join(f"\n  {term:15} {meaning}" for term, meaning in TERMS.items())
            raise UsageError(f"--policy {text}: {error}. A policy is these terms, joined by commas:{terms}") from error
