"""The session files of Gemini CLI, from release 0.39."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.common import opening_time
from inspector.logs.agents.gemini_cli.projects import parent_session, project_of
from inspector.logs.agents.gemini_cli.reader import GeminiReader, recall
from inspector.logs.base import Format, Header, Record, path_setting

# A session's file is named for the start of its id, and a copy made by `--session-file` opens by naming that file.
_ID_IN_FILE_NAME = 8
_IMPORTED_FROM = re.compile(r"Imported session from .*-(\w{8})\.jsonl?$")


def recognises(record: Record) -> bool:
    """A file is told by its first reply, whose id an imported copy keeps."""
    return _first_reply(record) is not None


def header(path: str, records: Sequence[Record]) -> Header:
    session = next((record for record in records if "sessionId" in record), {})
    parent = parent_session(path) if session.get("kind") == "subagent" else None
    origins = [found[1] for record in records if (found := _IMPORTED_FROM.search(str(record.get("content"))))]
    sessions = (str(name)[:_ID_IN_FILE_NAME] for name in (session.get("sessionId"), parent, *origins) if name)
    return Header(
        names=tuple(f"gemini {name}" for name in (*sessions, _first_reply(records[-1]))),
        order=(opening_time(session.get("startTime")),),
        project=project_of(path),
        subagent=parent is not None,
    )


def folders() -> Iterator[Path]:
    home = path_setting("GEMINI_CLI_HOME") or Path.home()
    yield home / ".gemini" / "tmp"
    # Under the macOS sandbox.
    yield home / ".cache" / ".gemini" / "tmp"


def _first_reply(record: Record) -> str | None:
    """The id of the message on this line, or of the first reply in a header that holds the messages."""
    held = record.get("messages") if "projectHash" in record else None
    for message in held if isinstance(held, list) else [record]:
        if isinstance(message, dict) and message.get("type") == "gemini" and "content" in message:
            return str(message["id"]) if "id" in message else None
    return None


FORMAT = Format(
    name="Gemini CLI", recognises=recognises, reader=GeminiReader, header=header, recall=recall, folders=folders
)
