"""A rule for editing a history or keeping it warm, and how one is written."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.simulation.replay.blocks import Block

HistoryEdit = Callable[[list[Block]], Sequence[Block]]

# The median that real compactions of Claude sessions leave.
DEFAULT_SUMMARY = 12_000
# Each keep-alive call is replayed. This many outlast three days at the shortest lifetime.
MOST_KEEPALIVES = 1000
TERMS = {
    "cap=N": "cut each new tool result to N tokens",
    "prune=K": "replace tool results before the newest K with stubs",
    "window=T": "past T tokens, delete the oldest replies",
    "compact=T": "past T tokens, replace the history with a summary",
    "batch=N": "prune once that frees N tokens; cut a window N tokens short",
    "summary=N": "the size of a summary",
    "cold": "prune, window and compact wait until the cache has expired",
    "lifetime=5m|1h": "the lifetime of every marker",
    "keepalive=N": "in a pause, up to N calls that only read the prompt",
}

_ORDER = [re.sub("=.*", "", term) for term in TERMS]
_SIZE = re.compile(r"([0-9]{1,10}(?:\.[0-9]{1,6})?)([km]?)")
_SIZE_UNITS = {"": 1, "k": 1000, "m": 1_000_000}
_DURATION = re.compile(r"([0-9]{1,4})([mh])")
_DURATION_UNITS = {"m": 60, "h": 3600}
_MAY_BE_ZERO = ("prune", "batch", "keepalive")
_NEEDS = {"batch": ("prune", "window"), "summary": ("compact",), "cold": ("prune", "window", "compact")}
_ROUND_SIZES = sorted(digits * 10**power for digits in (10, 15, 20, 25, 30, 40, 50, 60, 80) for power in range(1, 6))
_ROUND_COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 40, 50, 75, 100]


class InvalidPolicy(ValueError):
    """The text is no policy. The message says why."""


class Policy(Struct, frozen=True, omit_defaults=True):
    """Terms that apply before each request, in this order. None leaves a term out, and sizes are tokens."""

    cap: int | None = None
    prune: int | None = None
    window: int | None = None
    compact: int | None = None
    batch: int | None = None
    summary: int | None = None
    cold: bool = False
    lifetime: int | None = None
    """In seconds."""
    keepalive: int | None = None
    function: Any = None
    """A `HistoryEdit` of the user's own. It runs after `cap`."""
    name: str = ""
    """As it was typed."""

    @classmethod
    def parse(cls, text: str) -> "Policy":
        terms: dict[str, Any] = {}
        for written in text.split(","):
            term, equals, value = (part.strip() for part in written.lower().partition("="))
            if term not in _ORDER:
                raise InvalidPolicy(f"{written.strip()!r} is not a term")
            if term in terms:
                raise InvalidPolicy(f"{term} is given twice")
            if term == "cold" and equals:
                raise InvalidPolicy("cold takes no value")
            terms[term] = term == "cold" or _value(term, value)
        for term, others in _NEEDS.items():
            if term in terms and terms.keys().isdisjoint(others):
                raise InvalidPolicy(f"{term} does nothing without {' or '.join(others)}")
        for part, whole in (("batch", "window"), ("summary", "compact")):
            if whole in terms and terms.get(part, 0) >= terms[whole]:
                raise InvalidPolicy(f"{part} must be less than {whole}")
        return cls(**terms, name=text)

    @classmethod
    def of(cls, policy: "Policy | str | HistoryEdit") -> "Policy":
        if isinstance(policy, Policy):
            return policy
        if isinstance(policy, str):
            return cls.parse(policy)
        return cls(function=policy, name=getattr(policy, "__name__", repr(policy)))

    def __str__(self) -> str:
        terms = (_written(term, getattr(self, term)) for term in _ORDER)
        return self.name or ",".join(filter(None, terms)) or "as logged"

    @property
    def forgets(self) -> bool:
        """Whether the model sees less than it did."""
        return any(term is not None for term in (self.cap, self.prune, self.window, self.compact, self.function))

    @property
    def description(self) -> str:
        """What it does, as a sentence without its full stop."""
        batch = size_text(self.batch or 0)
        parts = []
        if self.cap is not None:
            parts.append(f"cut each tool result to {size_text(self.cap)} tokens")
        if self.function is not None:
            parts.append(f"edit the history with {self.name or 'a function'}")
        if self.prune is not None:
            when = f"once that frees {batch} tokens" if self.batch else "at every chance"
            parts.append(f"prune all but the newest {self.prune} tool results, {when}")
        if self.window is not None:
            target = f", down to {size_text(self.window - self.batch)}" if self.batch else ""
            parts.append(f"drop the oldest replies past {size_text(self.window)} tokens{target}")
        if self.compact is not None:
            parts.append(f"compact when the prompt passes {size_text(self.compact)} tokens")
        if self.cold:
            parts[-1] += ", but only after the cache has expired"
        if self.lifetime is not None:
            parts.append(f"give the markers the {duration_text(self.lifetime)} lifetime")
        if self.keepalive is not None:
            calls = "one call" if self.keepalive == 1 else f"up to {self.keepalive} calls"
            parts.append(f"keep the cache warm with {calls} in each pause")
        sentence = "; ".join(parts) or "send every request as it was logged"
        return sentence[0].upper() + sentence[1:]

    def stepped(self, direction: int) -> "Policy":
        """With its main threshold at the next round value up or down. It stays as it is at either end."""
        terms = ("compact", "window", "batch", "prune", "cap", "keepalive")
        term = next((term for term in terms if getattr(self, term) is not None), None)
        if term is None:
            return self
        now = getattr(self, term)
        floor = {"compact": self.summary or DEFAULT_SUMMARY, "window": self.batch or 0}.get(term, 0)
        values = _ROUND_COUNTS if term in ("prune", "keepalive") else _ROUND_SIZES
        if direction > 0:
            value = min((each for each in values if each > now), default=now)
        else:
            value = max((each for each in values if floor < each < now), default=now)
        return self if value == now else replace(self, name="", **{term: value})


AS_LOGGED = Policy()


def size_text(tokens: int) -> str:
    return f"{tokens // 1000}k" if tokens and not tokens % 1000 else str(tokens)


def duration_text(seconds: int) -> str:
    return f"{seconds // 60}m" if seconds % 3600 else f"{seconds // 3600}h"


def _written(term: str, value: int | None) -> str:
    if value is None or value is False:
        return ""
    if term == "cold":
        return term
    return f"{term}={duration_text(value) if term == 'lifetime' else size_text(value)}"


def _value(term: str, text: str) -> int:
    if term == "lifetime":
        found = _DURATION.fullmatch(text)
        if found is None or not int(found[1]):
            raise InvalidPolicy("lifetime takes minutes or hours, such as 5m or 1h")
        return int(found[1]) * _DURATION_UNITS[found[2]]
    found = _SIZE.fullmatch(text)
    if found is None or ("." in text and not found[2]):
        raise InvalidPolicy(f"{term} takes a whole number, such as 5 or 200k")
    value = round(float(found[1]) * _SIZE_UNITS[found[2]])
    if not value and term not in _MAY_BE_ZERO:
        raise InvalidPolicy(f"{term} must be above zero")
    if term == "keepalive" and value > MOST_KEEPALIVES:
        raise InvalidPolicy(f"keepalive can be at most {MOST_KEEPALIVES}")
    return value
