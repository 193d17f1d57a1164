"""Made-up conversations for the lessons."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import History, Message, Part, Request, StablePrefix
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif.draft import new_segment

Kind = Literal["tool", "system", "user", "assistant", "tool_use", "tool_result"]

MODEL = "claude-opus-4-8"
# Prices are those of this date, 1 December 2026.
_START = 1_796_115_600
_SECONDS_BETWEEN = 10
_PARTS: dict[Kind, Part] = {"tool": "tools", "system": "system"}
_ROLES: dict[Kind, str] = {"tool_use": "assistant", "tool_result": "user"}


class Piece(Struct, frozen=True, forbid_unknown_fields=True):
    """One segment, which is a message of its own."""

    kind: Kind
    text: str
    tokens: int = 0
    """The size that the text stands for, if not its own."""
    name: str = ""


def play(pieces: Sequence[Piece], at_once: bool = False) -> tuple[Tracker, list[Verdict]]:
    """Send a request after each prompt and tool result, as an agent does, or only the last of them.

    Each marks its last tool, its system prompt and its last message.
    """
    tracker = Tracker()
    density = tracker.rules.rules(MODEL).bytes_per_token
    parts: dict[Part, list[Message]] = {"tools": [], "system": [], "messages": []}
    verdicts: list[Verdict] = []
    for index, piece in enumerate(pieces):
        part = _PARTS.get(piece.kind, "messages")
        role = _ROLES.get(piece.kind, piece.kind)
        # A call and its result share an id: the index of the result.
        call = f"call_{index + 1 if piece.kind == 'tool_use' else index}"
        # With one character for each token, a change of one character weighs as little as it really does.
        text = piece.text.ljust(piece.tokens)
        segment = new_segment(tracker.memo, part, role, text, piece.kind, piece.name, call)
        parts[part].append(Message((replace(segment, size=round(piece.tokens * density) or segment.size),)))
        if role == "user" and (not at_once or index == len(pieces) - 1):
            tools, system = parts["tools"], parts["system"]
            request = Request(
                StablePrefix().build(tools, system),
                History().extend(parts["messages"]),
                MODEL,
                time=_START + _SECONDS_BETWEEN * len(verdicts),
                markers=tuple((depth, 0) for depth in sorted({len(tools), len(tools) + len(system), index + 1} - {0})),
            )
            verdicts.append(tracker.observe(request))
    return tracker, verdicts
