"""Made-up conversations for the lessons, and the figures that a lesson may quote."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import History, Message, Part, Request, StablePrefix
from inspector.tracker.text import counted, duration, money, tokens
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif.draft import written
from inspector.tracker.whatif.outcome import Outcome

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
        part, role = _PARTS.get(piece.kind, "messages"), _ROLES.get(piece.kind, piece.kind)
        call = f"call_{index + (piece.kind == 'tool_use')}"
        # With one character for each token, a change of one character weighs as little as it really does.
        text = piece.text.ljust(piece.tokens)
        segment = written(tracker.memo, part, role, text, piece.kind, piece.name, call)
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


def figures(before: Verdict, outcome: Outcome) -> dict[str, str]:
    """Of a request and of what an edit makes of it, by the names that lesson text uses."""
    verdict, served = outcome.verdict, outcome.verdict.served
    cheaper, dearer = sorted([before.cost_usd or 0, verdict.cost_usd or 0])
    counts = {
        "prompt": served.prompt,
        "read": served.read,
        "unread": served.prompt - served.read,
        "lost": verdict.lost_tokens,
        "shorter": outcome.saving_tokens,
        "longer": -outcome.saving_tokens,
        "unchanged_but_lost": served.token_map.at(served.shared.offset) - served.read,
    }
    dollars = {
        "cost_before": before.cost_usd,
        "cost": verdict.cost_usd,
        "lost_usd": verdict.lost_usd,
        "saving": outcome.saving_usd,
    }
    return {
        **{name: tokens(count, exact=False) for name, count in counts.items()},
        **{name: money(amount) for name, amount in dollars.items()},
        "times": f"{dearer / cheaper:.3g}",
        "pays_back": outcome.when,
        "idle": counted(round((verdict.idle or 0) / 60), "minute"),
        "lifetime": counted((served.lifetime or 0) // 60, "minute"),
        "long_lifetime": duration(served.route.rules.long_lifetime or 0),
    }
