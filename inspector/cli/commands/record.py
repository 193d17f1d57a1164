"""Record an agent's model calls through a local proxy."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared import UsageError

if TYPE_CHECKING:
    from inspector.record import LogWriter
    from inspector.record.proxy import Plan, Proxy

EXAMPLES = """\
inspector record -- python agent.py
inspector record --out logs -- pytest
inspector record --upstream openai=http://localhost:8080/v1 --port 8787
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--upstream",
        action="append",
        default=[],
        metavar="NAME=URL",
        help="the base URL for anthropic, openai or gemini (default: what its variable names, or else the provider's)",
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1 (default: a free one)")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the folder for the log (default: one that a bare `inspector` watches)"
    )
    parser.add_argument(
        "agent_command",
        nargs=argparse.REMAINDER,
        metavar="-- COMMAND",
        help="run this with each provider's base URL variable set to the proxy, and exit with its status",
    )


def run(args: argparse.Namespace) -> int:
    from inspector.record import LogWriter
    from inspector.record.proxy import COMMAND_NOTICES, Supervisor

    command = args.agent_command[1:] if args.agent_command[:1] == ["--"] else args.agent_command
    problems: Counter[str] = Counter()

    def on_problem(problem: str) -> None:
        problems[problem] += 1
        # A command has the terminal to itself until it ends.
        if not command and problems[problem] == 1:
            _say(problem)

    plan = _plan(args.upstream, args.port, bool(command))
    writer = LogWriter(_log_folder(args.out), on_problem=on_problem)
    status = 0
    with Supervisor() as supervisor, _open_proxy(plan, writer, args.port) as proxy:
        variables = plan.variables(proxy.url)
        if command:
            try:
                status = supervisor.run(command, variables)
            except OSError as error:
                raise UsageError(f"cannot run {command[0]!r}: {error.strerror}") from None
        else:
            print(*(f"{name}={value}" for name, value in variables.items()), sep="\n", flush=True)
            _say(
                "\n".join(
                    [f"Logging to {writer.path}. Ctrl-C stops.", *_route_lines(plan, proxy.url), *plan.left_alone]
                )
            )
            supervisor.wait_for_signal()
    programs = {Path(word).stem for word in command[:2]}
    notices = sorted(proxy.notices)
    if command:
        notices += [*plan.left_alone, *filter(None, map(COMMAND_NOTICES.get, programs))]
    for notice in notices:
        _say(notice)
    for problem, count in problems.items():
        _say(problem if count == 1 else f"{problem} ({count} calls)")
    if proxy.calls_logged:
        requests = "1 request" if proxy.calls_logged == 1 else f"{proxy.calls_logged} requests"
        _say(f"Logged {requests} to {writer.path}")
    elif not problems:
        _say(_no_calls(programs, _route_lines(plan, proxy.url)))
    return status


def _plan(upstreams: Sequence[str], port: int, has_command: bool) -> "Plan":
    from inspector.record.proxy import PROVIDERS, Plan

    if not 0 <= port <= 65535:
        raise UsageError("--port must be from 0 to 65535")
    try:
        plan = Plan(upstreams, os.environ, Path.cwd(), port)
    except ValueError as error:
        raise UsageError(str(error)) from None
    names = " or ".join(provider.name for provider in PROVIDERS)
    if not plan.unnamed_is_claimed:
        if has_command:
            raise UsageError(f"say whose calls go to {plan.routes.unnamed}: write --upstream NAME=URL, with {names}")
        plan.offer_unnamed_to_all()
    if has_command and plan.extra_names and not port:
        raise UsageError(
            f"no variable leads to {plan.extra_names[0]!r}: name {names}, "
            "or fix the address with --port and put it in the agent's settings"
        )
    return plan


def _log_folder(out: Path | None) -> Path:
    from inspector.logs import recordings_folder
    from inspector.record import make_folder

    folder = out.expanduser() if out else recordings_folder()
    try:
        make_folder(folder)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}; name another with --out") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write in {folder}; name another folder with --out")
    return folder


def _open_proxy(plan: "Plan", writer: "LogWriter", port: int) -> "Proxy":
    from inspector.record.proxy import Proxy

    try:
        return Proxy(plan.routes, writer, port)
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; try another --port") from None


def _route_lines(plan: "Plan", proxy_url: str) -> list[str]:
    routes = plan.routes
    lines = [f"  {proxy_url}{routes.base_path(name)} leads to {upstream}" for name, upstream in routes.named.items()]
    if routes.unnamed:
        lines.insert(0, f"  {proxy_url} (with /v1 for an OpenAI client) leads to {routes.unnamed}")
    return lines


def _no_calls(programs: set[str], route_lines: list[str]) -> str:
    from inspector.logs import proxy_hints
    from inspector.record.proxy import PROVIDERS

    hints = [hint for hint in proxy_hints() if hint.command in programs] or proxy_hints()
    lines = [
        "No model call came through the proxy, so nothing was logged.",
        f"The agent's own settings may override {', '.join(provider.variable for provider in PROVIDERS)}.",
        "Its base URL must be one of these:",
        *route_lines,
        "For an agent that takes the address from a file, fix it with --port and set:",
        *(f"  {hint.agent}: {hint.setting} in {hint.file}" for hint in hints),
    ]
    return "\n".join(lines)


def _say(text: str) -> None:
    print(f"inspector: {text}", file=sys.stderr)
