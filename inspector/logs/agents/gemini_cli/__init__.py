"""The session files of Gemini CLI, from release 0.39."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.common import opening_time
from inspector.logs.agents.gemini_cli.projects import parent_session, project_of
from inspector.logs.agents.gemini_cli.reader import GeminiReader, recall
from inspector.logs.base import Format, Header, Record, path_setting


def recognises(record: Record) -> bool:
    if record.get("type") == "gemini":
        return isinstance(record.get("id"), str) and "tokens" in record
    return isinstance(record.get("sessionId"), str) and isinstance(record.get("projectHash"), str)


def header(path: str, records: Sequence[Record]) -> Header:
    session = records[-1]
    parent = parent_session(path) if session.get("kind") == "subagent" else None
    return Header(
        names=tuple(f"gemini {name}" for name in (session.get("sessionId"), parent) if name),
        order=(opening_time(session.get("startTime")),),
        project=project_of(path),
        subagent=parent is not None,
    )


def folders() -> Iterator[Path]:
    """Beside each project's chats lie checkpoints, downloaded tools and their output, which are not looked at."""
    home = path_setting("GEMINI_CLI_HOME") or Path.home()
    # The second is used under the macOS sandbox.
    for root in (home / ".gemini", home / ".cache" / ".gemini"):
        yield from sorted(root.glob("tmp/*/chats"))


FORMAT = Format(
    name="Gemini CLI", recognises=recognises, reader=GeminiReader, header=header, recall=recall, folders=folders
)
