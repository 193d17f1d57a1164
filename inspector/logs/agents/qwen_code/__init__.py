"""The session files of Qwen Code, and those of its subagents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.qwen_code.reader import QwenReader
from inspector.logs.base import Format, Header, Record, path_setting


def recognises(record: Record) -> bool:
    """The envelope is Claude Code's, and the content Gemini's."""
    message = record.get("message")
    has_parts = isinstance(message, dict) and isinstance(message.get("parts"), list)
    return has_parts and isinstance(record.get("uuid"), str) and isinstance(record.get("sessionId"), str)


def header(path: str, records: Sequence[Record]) -> Header:
    """A subagent's calls are logged by its session, so its messages have to be read first."""
    first = records[-1]
    subagent = bool(first.get("agentId"))
    fork = first.get("forkedFrom")
    origin = fork.get("sessionId") if isinstance(fork, dict) else None
    return Header(
        names=tuple(f"qwen {name}" for name in (first["sessionId"], first["uuid"], origin) if name),
        order=(not subagent, bool(origin)),
        project=str(first.get("cwd") or ""),
        subagent=subagent,
    )


def folders() -> Iterator[Path]:
    yield (path_setting("QWEN_RUNTIME_DIR") or path_setting("QWEN_HOME") or Path.home() / ".qwen") / "projects"


FORMAT = Format(name="Qwen Code", recognises=recognises, reader=QwenReader, header=header, folders=folders)
