"""The fields of Codex's records that bear on caching."""

from pathlib import PurePath
from typing import Any

from msgspec import Raw, Struct

from inspector.logs.base import UUID
from inspector.tracker.dialects import count, field
from inspector.tracker.prompt import Json, Usage

AGENT = "Codex"


class Line(Struct, gc=False):
    """The envelope of every record."""

    type: str | None = None
    timestamp: Any = None
    ordinal: int | None = None
    payload: Raw = Raw(b"{}")


class HistoryBase(Struct, gc=False):
    """The earlier rollout that a revert or a fork builds on, and where it is cut."""

    thread_id: str | None = None
    """Despite its name, a rollout's id."""
    end_ordinal_exclusive: int | None = None


class Meta(Struct, gc=False):
    """A rollout's header."""

    id: str | None = None
    session_id: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    cli_version: str | None = None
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
    """The settings of the calls that follow."""

    turn_id: str | None = None
    model: str | None = None
    effort: str | None = None
    service_tier: Any = None
    cwd: Any = None
    approval_policy: Any = None
    sandbox_policy: Any = None
    personality: Any = None
    collaboration_mode: Any = None

    def changed_since(self, before: "TurnContext") -> list[str]:
        """The settings that differ, of those that the instructions or the tools depend on."""
        now = self._conditions()
        return [name for name, value in before._conditions().items() if value != now[name]]

    def _conditions(self) -> dict[str, object]:
        return {
            "folder": self.cwd,
            "approval policy": self.approval_policy,
            "sandbox": self.sandbox_policy,
            "personality": self.personality,
            "mode": field(self.collaboration_mode, "mode"),
        }


class UsageRecord(Struct, gc=False):
    """One call's usage, in newer releases."""

    response_id: str | None = None
    thread_id: str | None = None
    model: str | None = None
    usage: Json | None = None


class Compacted(Struct, gc=False):
    """A compaction: the whole new history or, in old files, only the summary."""

    message: str | None = None
    replacement_history: list[Json] | None = None


class Event(Struct, gc=False):
    """Untyped, since each kind of event gives these names its own meaning."""

    type: Any = None
    turn_id: Any = None
    info: Any = None
    num_turns: Any = None
    thread_name: Any = None
    thread_settings: Any = None


def usage_of(counts: object) -> Usage:
    """The input count includes what was read and written, and the output count includes reasoning."""
    return Usage(
        prompt=count(counts, "input_tokens") or 0,
        read=count(counts, "cached_input_tokens"),
        write=count(counts, "cache_write_input_tokens"),
        output=count(counts, "output_tokens"),
    )


def paid_tier(tier: object) -> str | None:
    """None for the standard tier, under any of its names."""
    return tier if isinstance(tier, str) and tier not in ("", "auto", "default", "standard") else None


def thread_name(thread_id: str) -> str:
    return f"codex {thread_id}"


def rollout_id(path: str) -> str | None:
    """The last UUID in a file's name: the thread's id, or after a revert the file's own."""
    found = UUID.findall(PurePath(path).name)
    return found[-1] if found else None


def minted(uuid: str) -> str | None:
    """The time in a version 7 UUID, as text that sorts."""
    return uuid[:13] if UUID.fullmatch(uuid) and uuid[14] == "7" else None
