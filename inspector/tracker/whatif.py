"""Preview edits: what if this request were sent again, changed, right after itself?"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.core import Tracker
from inspector.tracker.dialects.blocks import MessageBuilder
from inspector.tracker.draft import Draft, Item
from inspector.tracker.figures import counted, money, tokens
from inspector.tracker.replay import replay
from inspector.tracker.request import Request, Source, Usage
from inspector.tracker.segments import Segment
from inspector.tracker.verdict import Verdict

PRUNED = "[pruned]"
INSERTED = "A note inserted into the history. " * 12
SUMMARY = "Summary of the conversation so far. " * 40


class ImpossibleEdit(ValueError):
    """The edit does not apply to these segments. The message says why."""


class Outcome(NamedTuple):
    verdict: Verdict
    extra_usd: float | None
    """What the edited request costs beyond the same request unedited. Below zero, it is cheaper at once."""
    saving_tokens: int
    saving_usd: float | None
    """These two are for each later request."""

    @property
    def payback(self) -> float | None:
        """Later requests until the edit has paid for itself: infinite for never, None for an unpriced model."""
        if self.extra_usd is None or self.saving_usd is None:
            return None
        if self.saving_usd <= 0:
            return float("inf")
        return max(ceil(self.extra_usd / self.saving_usd), 0)

    @property
    def summary(self) -> str:
        verdict, payback = self.verdict, self.payback
        again = f"{tokens(verdict.lost_tokens, False)} tokens paid again ({money(verdict.lost_usd)})"
        change = f"{tokens(abs(self.saving_tokens), False)} tokens ({money(self.saving_usd and abs(self.saving_usd))})"
        later = f"each later request {'saves' if self.saving_tokens > 0 else 'carries another'} {change}"
        later = later if self.saving_tokens else "later requests save nothing"
        if payback is None:
            return f"{again}; {later}."
        if payback == float("inf"):
            return f"{again}; {later}; " + ("it never pays back." if self.extra_usd else "it costs nothing.")
        when = f"after {counted(int(payback), 'request')}" if payback else "at once"
        return f"{again}; {later}; it pays back {when}."


class WhatIf:
    """Edits stack and can be undone. Segments are numbered from 0, as in the latest outcome's chain.

    `verdicts` are a log's, in order, up to the request to edit. The tracker that made them is left alone.
    """

    def __init__(self, tracker: Tracker, verdicts: Sequence[Verdict]) -> None:
        self._tracker = Tracker(window=tracker.window, rules=tracker.rules, memo=tracker.memo)
        for verdict in verdicts:
            if verdict.request.counts:
                self._tracker.observe(verdict.request)
        self._drafts = [Draft.of(verdicts[-1].served)]
        self._unedited = self._judge(self._drafts[0].request())

    @property
    def segments(self) -> list[Segment]:
        return [item.segment for item in self._drafts[-1].items]

    @property
    def edits(self) -> int:
        return len(self._drafts) - 1

    @property
    def outcome(self) -> Outcome:
        verdict = self._judge(self._drafts[-1].request())
        before, after = self._unedited, verdict
        warm_before, warm_after = self._cost_when_warm(before), self._cost_when_warm(after)
        return Outcome(
            verdict,
            extra_usd=_less(after.cost_usd, before.cost_usd),
            saving_tokens=before.served.prompt - after.served.prompt,
            saving_usd=_less(warm_before, warm_after),
        )

    def undo(self) -> Outcome:
        del self._drafts[max(len(self._drafts) - 1, 1) :]
        return self.outcome

    def delete(self, first: int, last: int | None = None) -> Outcome:
        """Delete a segment or a range. A tool call and its result go together."""
        gone = self._with_partners(self._range(first, last))
        if all(i in gone or segment.part != "messages" for i, segment in enumerate(self.segments)):
            raise ImpossibleEdit("A request needs at least one message.")
        return self._push(self._drafts[-1].without(gone))

    def insert(self, before: int, text: str = INSERTED) -> Outcome:
        """Insert a user message, a system block or a tool, whichever the segment is among."""
        draft = self._drafts[-1]
        item = draft.items[self._range(before)[0]]
        part = item.segment.part
        builder = MessageBuilder(self._tracker.memo, "user" if part == "messages" else item.segment.role, part)
        if part == "tools":
            builder.tools([{"name": f"new_tool_{self.edits + 1}", "description": text}])
        else:
            builder.text(text or INSERTED)
        earlier = draft.items[before - 1] if before and draft.items[before - 1].segment.part == part else None
        position = (earlier.position + item.position) / 2 if earlier else item.position - 0.5
        return self._push(draft.spliced(before, before, [Item(builder.segments[0], position)]))

    def rewrite(self, first: int, last: int | None = None, text: str | None = None) -> Outcome:
        """Give each segment this text or, without one, change it a little and keep its size."""
        return self._rewrite(self._range(first, last), text)

    def prune(self, first: int, last: int | None = None) -> Outcome:
        """Replace each tool result in the range with a stub or, where there is none, each segment."""
        segments, chosen = self.segments, self._range(first, last)
        return self._rewrite([i for i in chosen if segments[i].kind == "tool_result"] or chosen, PRUNED)

    def compact(self, through: int, summary: str = SUMMARY) -> Outcome:
        """Replace the messages up to and including a segment with a summary. The call that writes it is not counted."""
        draft, segments = self._drafts[-1], self.segments
        if segments[self._range(through)[0]].part != "messages":
            raise ImpossibleEdit("Only messages can be compacted.")
        start = next(i for i, segment in enumerate(segments) if segment.part == "messages")
        (written,) = MessageBuilder(self._tracker.memo, "user").content(summary or SUMMARY).segments
        draft = draft.spliced(start, start, [Item(written, draft.items[start].position - 0.5)])
        return self._push(draft.without({i + 1 for i in self._with_partners(range(start, through + 1))}))

    def move_tool(self, index: int, to: int = -1) -> Outcome:
        """Move a tool to another place among the tools, by default the last. Markers keep their places."""
        draft = self._drafts[-1]
        slots = [item for item in draft.items if item.segment.part == "tools"]
        if not 0 <= index < len(slots) or not -len(slots) <= to < len(slots):
            raise ImpossibleEdit("Only a tool can be moved, and only among the tools.")
        tools = [item.segment for item in slots]
        tools.insert(to % len(slots), tools.pop(index))
        moved = [slot._replace(segment=tool) for slot, tool in zip(slots, tools, strict=True)]
        return self._push(draft.spliced(0, len(slots), moved))

    def move_marker(self, to: int, source: int | None = None) -> Outcome:
        """Move the marker on `source`, or else the nearest one, to a segment. With no marker, add one."""
        draft, served = self._drafts[-1], self._unedited.served
        if served.route.rules.kind != "marker":
            raise ImpossibleEdit("This provider's cache takes no markers.")
        items = list(draft.items)
        if not draft.markers_logged:
            items[-1] = items[-1]._replace(marker=served.lifetime)
        marked = [i for i, item in enumerate(items) if item.marker is not None]
        if source is not None and source not in marked:
            raise ImpossibleEdit("That segment has no marker.")
        lifetime = None
        if marked:
            source = min(marked, key=lambda i: abs(i - to)) if source is None else source
            lifetime, items[source] = items[source].marker, items[source]._replace(marker=None)
        items[self._range(to)[0]] = items[to]._replace(marker=lifetime or 0)
        return self._push(draft._replace(items=tuple(items), markers_logged=True))

    def wait(self, seconds: float) -> Outcome:
        draft = self._drafts[-1]
        if draft.original.time is None:
            raise ImpossibleEdit("This log has no times.")
        return self._push(draft._replace(wait=draft.wait + seconds))

    def _rewrite(self, chosen: Sequence[int], text: str | None) -> Outcome:
        draft, memo = self._drafts[-1], self._tracker.memo
        items = list(draft.items)
        for index in chosen:
            old = items[index].segment
            label = f"{old.name} {old.call}" if old.kind == "tool_use" else old.call
            body = f"{memo.text(old) or old.preview}*".removeprefix(f"{label}\n") if text is None else text
            new = memo.segment(old.part, old.role, old.kind, body.encode(), label, old.name, len(label), call=old.call)
            items[index] = items[index]._replace(segment=replace(new, size=old.size) if text is None else new)
        return self._push(draft._replace(items=tuple(items)))

    def _range(self, first: int, last: int | None = None) -> range:
        first, last = sorted((first, first if last is None else last))
        if not 0 <= first <= last < len(self._drafts[-1].items):
            raise ImpossibleEdit("There is no such segment.")
        return range(first, last + 1)

    def _with_partners(self, chosen: range) -> set[int]:
        segments = self.segments
        calls = {segments[i].call for i in chosen} - {""}
        return {*chosen, *(i for i, segment in enumerate(segments) if segment.call in calls)}

    def _push(self, draft: Draft) -> Outcome:
        self._drafts.append(draft)
        return self.outcome

    def _judge(self, request: Request) -> Verdict:
        # Later by the time that its own entries take to become readable.
        time = None if request.time is None else request.time + request.first_byte
        return self._tracker.observe(replace(request, pending=True, time=time, source=Source("what if", 0)))

    def _cost_when_warm(self, verdict: Verdict) -> float | None:
        request = replace(verdict.request, usage=Usage(verdict.served.prompt), first_byte=0)
        *_, again = replay([("", request)] * 2, self._tracker.rules, self._tracker.memo)
        return again.cost


def _less(amount: float | None, other: float | None) -> float | None:
    return None if amount is None or other is None else round(amount - other, 9)
