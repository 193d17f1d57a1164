"""Record an agent's model calls through a local proxy."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared import UsageError

if TYPE_CHECKING:
    from inspector.record import LogWriter
    from inspector.record.proxy import Proxy

EXAMPLES = """\
inspector record --upstream https://api.anthropic.com -- python agent.py
inspector record --upstream https://api.openai.com --out logs -- pytest
inspector record --upstream http://localhost:8080 --port 8787
"""

# Agents that ignore the variables, by command: their name, their settings file and the setting in it.
_SETTINGS_FILES = {
    "pi": ("pi", "~/.pi/agent/models.json", "providers.NAME.baseUrl"),
    "codex": ("Codex", "~/.codex/config.toml", "openai_base_url, or base_url under [model_providers.NAME],"),
    "omp": ("oh-my-pi", "~/.omp/agent/models.yml", "providers.NAME.baseUrl"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--upstream", required=True, metavar="URL", help="the base URL that the agent would have used")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1 (default: a free one)")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the folder for the log (default: one that a bare `inspector` watches)"
    )
    parser.add_argument(
        "agent_command",
        nargs=argparse.REMAINDER,
        metavar="-- COMMAND",
        help="run this with ANTHROPIC_BASE_URL and OPENAI_BASE_URL set to the proxy, and exit with its status",
    )


def run(args: argparse.Namespace) -> int:
    from inspector.record import LogWriter
    from inspector.record.proxy import Supervisor

    command = args.agent_command[1:] if args.agent_command[:1] == ["--"] else args.agent_command
    problems: Counter[str] = Counter()

    def on_problem(problem: str) -> None:
        problems[problem] += 1
        # A command has the terminal to itself until it ends.
        if not command and problems[problem] == 1:
            _say(problem)

    writer = LogWriter(_log_folder(args.out), on_problem=on_problem)
    status = 0
    with Supervisor() as supervisor, _open_proxy(args.upstream, writer, args.port) as proxy:
        settings = proxy.upstream.base_urls(proxy.url)
        if command:
            try:
                status = supervisor.run(command, settings)
            except OSError as error:
                raise UsageError(f"cannot run {command[0]!r}: {error.strerror}") from None
        else:
            print(*(f"{name}={value}" for name, value in settings.items()), sep="\n", flush=True)
            _say(f"Forwarding {proxy.url} to {proxy.upstream}, logging to {writer.path}. Ctrl-C stops.")
            supervisor.wait_for_signal()
    for problem, count in problems.items():
        _say(problem if count == 1 else f"{problem} ({count} calls)")
    if proxy.calls_logged:
        _say(f"Logged {proxy.calls_logged} request{'s' * (proxy.calls_logged > 1)} to {writer.path}")
    elif not problems:
        _say(_no_calls(command, settings))
    return status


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


def _open_proxy(upstream: str, writer: "LogWriter", port: int) -> "Proxy":
    from inspector.record.proxy import Proxy

    if not 0 <= port <= 65535:
        raise UsageError("--port must be from 0 to 65535")
    try:
        return Proxy(upstream, writer, port)
    except ValueError as error:
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; try another --port") from None


def _no_calls(command: Sequence[str], settings: Mapping[str, str]) -> str:
    named = _SETTINGS_FILES.keys() & {Path(word).stem for word in command[:2]}
    lines = [
        "No model call came through the proxy, so nothing was logged.",
        "The agent must use one of these as its base URL, and its own settings may override the variables:",
        *(f"  {name}={value}" for name, value in settings.items()),
        "For an agent that takes the address from a file, fix it with --port and set:",
        *(
            f"  {agent}: {setting} in {file}"
            for name, (agent, file, setting) in _SETTINGS_FILES.items()
            if name in named or not named
        ),
    ]
    return "\n".join(lines)


def _say(text: str) -> None:
    print(f"inspector: {text}", file=sys.stderr)
