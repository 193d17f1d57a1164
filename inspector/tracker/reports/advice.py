"""Advice that is measured: replay a conversation with one thing changed, and see what that would have saved."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.cache import Bill, RuleBook, Rules, bill, replay
from inspector.tracker.edits import describe, overlap
from inspector.tracker.prompt import (
    RECENT_HEADS,
    DigestMemo,
    Head,
    Marker,
    Message,
    MessageBuilder,
    Request,
    Segment,
    StablePrefix,
)
from inspector.tracker.text import duration, money, tokens
from inspector.tracker.verdicts import CLAUDE_CODE, Verdict, agent_of

_LEAST_TOKENS = 130
_LEAST_USD = 0.0005
_NAMES_SHOWN = 3

Variant = Callable[[Request], Request]


class Advice(Struct, frozen=True):
    action: str
    caveat: str
    saved_tokens: int
    """Fewer tokens computed. A shorter lifetime saves money and no tokens."""
    saved_usd: float | None

    @property
    def saving(self) -> str:
        """In money or, for an unpriced model, in tokens."""
        return f"{tokens(self.saved_tokens, False)} tokens" if self.saved_usd is None else money(self.saved_usd, False)


class Adviser:
    """Takes one conversation's answered requests. Only changes that the verdicts point to are replayed."""

    def __init__(self, memo: DigestMemo) -> None:
        self.requests: list[Request] = []
        self._memo = memo
        self._tools: Counter[str] = Counter()
        self._changes_last: _ChangesLast | None = None
        self._expired = False
        self._history_unmarked = False
        self._rules: Rules | None = None
        self._lifetime: int | None = None

    def add(self, verdict: Verdict) -> None:
        served = verdict.served
        self.requests.append(served.request)
        self._rules, self._lifetime = served.route.rules, served.lifetime
        for edit in verdict.edits:
            if edit.kind in ("tools", "system") and (pairs := edit.changed_in_place()):
                if describe((edit,), self._memo).nature in ("key order", "whitespace"):
                    # The cure is to send the same bytes, not to move them.
                    continue
                self._changes_last = self._changes_last or _ChangesLast(self._memo)
                self._tools.update(new.segment.name for _, new in pairs if edit.kind == "tools")
        if self._changes_last is not None:
            self._changes_last.catch_up(self.requests)
        if served.markers and served.markers[-1][0].segment.part != "messages":
            self._history_unmarked = True
        if verdict.loss is not None and verdict.loss.cause == "expired":
            self._expired |= (verdict.idle or 0) <= (self._rules.long_lifetime or 0)

    def advice(self, rules: RuleBook) -> list[Advice]:
        """Best first. What would have saved nothing, or what this user cannot do, is left out."""

        def replayed(requests: Iterable[Request], lifetime: int | None = None) -> Bill:
            return bill(replay((("", request) for request in requests), rules, self._memo, lifetime))

        found, baseline = [], None
        for action, caveat, variant, lifetime in self._candidates():
            baseline = baseline or replayed(self.requests)
            changed = replayed(map(variant, self.requests) if variant else self.requests, lifetime)
            saved_tokens = baseline.computed - changed.computed
            saved = None if baseline.usd is None or changed.usd is None else baseline.usd - changed.usd
            if saved_tokens > _LEAST_TOKENS if saved is None else saved > _LEAST_USD:
                found.append(Advice(action, caveat, saved_tokens, saved))
        return ranked(found)

    def _candidates(self) -> Iterator[tuple[str, str, Variant | None, int | None]]:
        rules = self._rules
        if rules is None or len(self.requests) < 2:
            return
        agent = agent_of(self.requests[-1])
        if self._tools and not agent:
            names = [name for name, _ in self._tools.most_common()]
            shown = ", ".join(names[:_NAMES_SHOWN]) + " and others" * (len(names) > _NAMES_SHOWN)
            action = f"Put the stable tools first and {shown} last"
            action += ", with a marker on the last stable tool" * (rules.kind == "marker")
            caveat = "This protects only the tools before it: the history after them is still lost at each change."
            yield action, caveat, _stable_first(set(names), self._lifetime or 0), None
        if self._changes_last and not agent:
            action = "Keep the tools and the system prompt fixed, and send their changing text in a last message"
            action += ", after the last marker" * (rules.kind == "marker")
            yield action, "The model then reads that text at the end of the prompt.", self._changes_last, None
        if self._history_unmarked and not agent:
            action = "Mark the last block of each request, so that the history is cached too"
            yield action, "Net of the price of each write.", lambda request: replace(request, automatic_marker=0), None
        if rules.lifetime and rules.long_lifetime:
            short, long = duration(rules.lifetime), duration(rules.long_lifetime)
            if self._expired and agent in ("", CLAUDE_CODE):
                action = "Set ENABLE_PROMPT_CACHING_1H=1" if agent else f"Give the markers the {long} lifetime"
                if rules.implicit:
                    action = f"Set prompt_cache_options.ttl to {long}, through the Responses API"
                yield action, "Net of the higher price of each write.", None, rules.long_lifetime
            elif self._lifetime == rules.long_lifetime and not agent:
                caveat = f"Net of any pause that outlasted {short}."
                yield f"Give the markers the {short} lifetime", caveat, None, rules.lifetime


def ranked(advice: Iterable[Advice]) -> list[Advice]:
    sums: dict[str, Advice] = {}
    for each in advice:
        if (known := sums.get(each.action)) is not None:
            usd = each.saved_usd if known.saved_usd is None else known.saved_usd + (each.saved_usd or 0)
            each = replace(each, saved_tokens=known.saved_tokens + each.saved_tokens, saved_usd=usd)
        sums[each.action] = each
    return sorted(sums.values(), key=lambda each: (-(each.saved_usd or 0), -each.saved_tokens, each.action))


def _stable_first(unstable: set[str], lifetime: int) -> Variant:
    prefix = StablePrefix()

    @lru_cache(RECENT_HEADS)
    def reordered(head: Head) -> Head:
        tools = [segment for piece in head.tools or () for segment in piece.segments]
        stable = tuple(tool for tool in tools if tool.name not in unstable)
        # The marker that closed the tools moves up, so that no more markers are needed than were sent.
        pieces = [
            Message(stable, (Marker(len(stable), lifetime),)),
            Message(tuple(tool for tool in tools if tool.name in unstable)),
        ]
        return prefix.build(pieces, head.system)

    return lambda request: replace(request, head=reordered(request.head))


class _ChangesLast:
    """Holds each tool and system block at its first form, and appends the lines that differ from it."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo, self._prefix = memo, StablePrefix()
        self._first: dict[tuple[str, int, int], Segment] = {}
        self._split: dict[Head, tuple[Head, Message]] = {}
        self._seen = 0

    def catch_up(self, requests: list[Request]) -> None:
        """Split each head as it arrives. By the time of a replay, its text would have to be fetched from the log."""
        for head in (request.head for request in requests[self._seen :]):
            if head not in self._split:
                note = MessageBuilder(self._memo, "user")
                held = self._prefix.build(self._held(head.tools, note), self._held(head.system, note))
                self._split[head] = held, note.done()
        self._seen = len(requests)

    def __call__(self, request: Request) -> Request:
        head, moved = self._split[request.head]
        if not moved.segments:
            return replace(request, head=head)
        usage, markers = request.usage, request.markers
        if usage is not None:
            whole = request.history.chained(head.tip).offset
            usage = replace(usage, prompt=usage.prompt + usage.prompt * sum(s.size for s in moved.segments) // whole)
        if request.automatic_marker is not None:
            # Left as it is, it would land on the moved text.
            markers += ((head.tip.depth + request.history.depth, request.automatic_marker),)
        history = request.history.add(moved)
        return replace(request, head=head, history=history, usage=usage, markers=markers, automatic_marker=None)

    def _held(self, pieces: tuple[Message, ...] | None, note: MessageBuilder) -> list[Message] | None:
        if pieces is None:
            return None
        held = []
        for position, piece in enumerate(pieces):
            firsts = [
                self._first.setdefault((each.name, 0, 0) if each.name else ("", position, block), each)
                for block, each in enumerate(piece.segments)
            ]
            for first, now in zip(firsts, piece.segments, strict=True):
                if first.digest != now.digest and not piece.billing:
                    note.text(self._changed_lines(first, now))
            held.append(replace(piece, segments=tuple(firsts)))
        return held

    def _changed_lines(self, first: Segment, now: Segment) -> str:
        was, text = self._memo.text(first) or "", self._memo.text(now) or "?" * now.size
        start, end = overlap(was, text)
        # With some words around it, so that the moved text still makes sense.
        return text[max(start - 40, 0) : len(text) - end]
