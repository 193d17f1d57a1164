"""The fields of Codex's records that bear on caching."""

from pathlib import PurePath
from typing import Any

from msgspec import Raw, Struct

from inspector.logs.base import UUID
from inspector.tracker.dialects import field
from inspector.tracker.prompt import Json


class Line(Struct, gc=False):
    type: str | None = None
    timestamp: Any = None
    ordinal: int | None = None
    payload: Raw = Raw(b"{}")


class HistoryBase(Struct, gc=False):
    thread_id: str | None = None
    """Despite its name, a rollout's id."""
    end_ordinal_exclusive: int | None = None


class Meta(Struct, gc=False):
    id: str | None = None
    session_id: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    source: Any = None
    model_provider: str | None = None
    base_instructions: Json | str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    history_base: HistoryBase | None = None
    subagent_history_start_ordinal: int | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None

    @property
    def parent(self) -> str | None:
        spawn = field(field(self.source, "subagent"), "thread_spawn")
        found = self.parent_thread_id or field(spawn, "parent_thread_id")
        return str(found) if found else None

    @property
    def is_subagent(self) -> bool:
        return bool(self.parent or field(self.source, "subagent"))

    @property
    def title(self) -> str | None:
        """A subagent's. Its first prompt may be its parent's."""
        purpose = field(self.source, "subagent")
        return self.agent_path or self.agent_nickname or (purpose if isinstance(purpose, str) else None)

    @property
    def instructions(self) -> str | None:
        text = self.base_instructions
        return text.get("text") if isinstance(text, dict) else text


class TurnContext(Struct, gc=False):
    turn_id: str | None = None
    model: str | None = None
    effort: str | None = None


class UsageRecord(Struct, gc=False):
    response_id: str | None = None
    thread_id: str | None = None
    model: str | None = None
    usage: Json | None = None


class Compacted(Struct, gc=False):
    message: str | None = None
    replacement_history: list[Json] | None = None


class Event(Struct, gc=False):
    """Untyped, since each kind of event gives these names its own meaning."""

    type: Any = None
    turn_id: Any = None
    info: Any = None
    num_turns: Any = None
    thread_name: Any = None


def thread_name(thread_id: str) -> str:
    return f"codex {thread_id}"


def rollout_id(path: str) -> str | None:
    """The last UUID in a file's name: the thread's id, or after a revert the file's own."""
    found = UUID.findall(PurePath(path).name)
    return found[-1] if found else None


def minted(uuid: str) -> str | None:
    """The time in a version 7 UUID, as text that sorts."""
    return uuid[:13] if UUID.fullmatch(uuid) and uuid[14] == "7" else None
