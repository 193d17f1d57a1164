"""Preview edits: what if this request were sent again, changed, right after itself?"""

from collections.abc import Sequence
from math import floor

from msgspec.structs import replace

from inspector.tracker.cache import CacheResult, replay
from inspector.tracker.edits import ChangeRecord
from inspector.tracker.prompt import Part, Request, Segment
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif.draft import Draft, Item, new_segment
from inspector.tracker.whatif.outcome import Outcome

PRUNED = "[pruned]"
INSERTED = "A note inserted into the history. " * 12
REPLY = "The model's next reply. " * 20
PROMPT = "The user's next prompt. " * 5
SUMMARY = "Summary of the conversation so far. " * 80


class ImpossibleEdit(ValueError):
    """The edit does not apply to these segments. The message says why."""


class WhatIf:
    """Previews edits of one request. They stack and can be undone.

    Segments are numbered from 0, as in the latest outcome's chain.
    `verdicts` are a log's, in order, up to the request to edit. The tracker that made them is left alone.
    """

    def __init__(self, tracker: Tracker, verdicts: Sequence[Verdict]) -> None:
        self._memo = tracker.memo
        self._tracker = Tracker(window=tracker.window, rules=tracker.rules, memo=tracker.memo)
        self._seconds_per_token = _prefill_rate(verdicts)
        self.earlier: list[CacheResult] = []
        """The conversation's answered requests before the edited one."""
        replays = self._tracker.observe_each(map(_in_conversation, verdicts[:-1]))
        for verdict, replayed in zip(verdicts[:-1], replays, strict=True):
            if verdict.conversation == verdicts[-1].conversation and verdict.request.answered:
                self.earlier.append(replayed.served)
        self._start_from(self._tracker.observe(replace(_in_conversation(verdicts[-1]), pending=False)))

    @property
    def segments(self) -> list[Segment]:
        return [item.segment for item in self._draft.items]

    @property
    def edits(self) -> int:
        return len(self._steps) - 1

    @property
    def outcome(self) -> Outcome:
        return self._steps[-1][1]

    def undo(self) -> Outcome:
        if self.edits:
            self._steps.pop()
        return self.outcome

    def send(self) -> Outcome:
        """Take the edited request as sent, so that further edits apply to the one after it. There is no undoing it."""
        self._start_from(self._tracker.observe(self._draft.request()))
        return self.outcome

    def delete(self, first: int, last: int | None = None) -> Outcome:
        """Delete a segment or a range. A tool call and its result go together."""
        draft = self._draft.without(self._with_partners(self._range(first, last)))
        if draft.head_length == len(draft.items):
            raise ImpossibleEdit("A request needs at least one message.")
        return self._push(draft)

    def insert(self, before: int, text: str = INSERTED) -> Outcome:
        """Insert a user message, a system block or a tool, whichever the segment is among.

        It goes before the segment's whole message, and never between a tool call and its result.
        """
        draft, partners = self._draft, self._draft.partners()
        items, part = draft.items, draft.items[self._range(before)[0]].segment.part
        while before and items[before - 1].segment.part == part:
            answered_later = any(call < before <= result for call, result in partners.items())
            if not answered_later and items[before - 1].position != items[before].position:
                break
            before -= 1
        role = "user" if part == "messages" else items[before].segment.role
        segment = self._segment(part, role, text, name=f"new_tool_{len(items)}")
        earlier = [item.position for item in items[:before][-1:] if item.segment.part == part]
        position = (max([items[before].position - 1, *earlier]) + items[before].position) / 2
        return self._push(draft.spliced(before, before, [self._item(segment, position)]))

    def append(self, reply: str = REPLY, prompt: str = PROMPT) -> Outcome:
        """Add a reply and the user's next prompt. A marker at the end stays at the end."""
        draft, end = self._draft, len(self._draft.items)
        position = max([draft.original.history.next_position, *(floor(item.position) + 1 for item in draft.items)])
        turn = [
            self._item(self._segment("messages", role, text), position + offset)
            for offset, (role, text) in enumerate([("assistant", reply), ("user", prompt)])
        ]
        longer = draft.spliced(end, end, turn)
        return self._push(longer.marked(end - 1, None).marked(end + 1, draft.items[-1].marker) if end else longer)

    def rewrite(self, first: int, last: int | None = None, text: str | None = None) -> Outcome:
        """Give each segment this text or, without one, change it at its end and keep its size."""
        return self._rewrite(self._range(first, last), text)

    def prune(self, first: int, last: int | None = None) -> Outcome:
        """Replace each tool result in the range with a stub or, where there is none, each segment."""
        segments, chosen = self.segments, self._range(first, last)
        return self.prune_each([index for index in chosen if segments[index].kind == "tool_result"] or chosen)

    def prune_each(self, indexes: Sequence[int]) -> Outcome:
        """Replace exactly these segments with stubs."""
        return self._rewrite([self._range(index)[0] for index in indexes], PRUNED)

    def compact(self, through: int, summary: str = SUMMARY) -> Outcome:
        """Replace the messages up to and including a segment with a summary. The call that writes it is not counted."""
        draft, start = self._draft, self._draft.head_length
        if self._range(through)[0] < start:
            raise ImpossibleEdit("Only messages can be compacted.")
        gone = {index + 1 for index in self._with_partners(range(start, through + 1))}
        item = self._item(self._segment("messages", "user", summary), draft.items[start].position - 0.5)
        return self._push(draft.spliced(start, start, [item]).without(gone))

    def move_tool(self, index: int, to: int = -1) -> Outcome:
        """Move a tool to another place among the tools, by default the last. Markers keep their places."""
        slots = [item for item in self._draft.items if item.segment.kind == "tool"]
        if not 0 <= index < len(slots) or not -len(slots) <= to < len(slots):
            raise ImpossibleEdit("Only a tool can be moved, and only among the tools.")
        tools = list(slots)
        tools.insert(to % len(slots), tools.pop(index))
        moved = [
            tool._replace(position=slot.position, marker=slot.marker) for slot, tool in zip(slots, tools, strict=True)
        ]
        return self._push(self._draft.spliced(0, len(slots), moved))

    def move_marker(self, to: int, source: int | None = None) -> Outcome:
        """Move the marker on `source`, or else the nearest one, to a segment. With no marker, add one."""
        draft = self._draft
        self._range(to)
        if self._sent.route.rules.kind != "marker":
            raise ImpossibleEdit("This provider's cache takes no markers.")
        if not draft.markers_logged:
            # The cache model assumed these two, and now they have to be spelled out.
            for length in {draft.head_length, len(draft.items)} - {0}:
                draft = draft.marked(length - 1, self._sent.lifetime or 0)
        marked = [index for index, item in enumerate(draft.items) if item.marker is not None]
        if to in marked:
            raise ImpossibleEdit("That segment has a marker already.")
        if source is None:
            source = min(marked, key=lambda index: abs(index - to), default=to)
        elif source not in marked:
            raise ImpossibleEdit("There is no marker to move from that segment.")
        moved = draft.marked(source, None).marked(to, draft.items[source].marker or 0)
        return self._push(moved._replace(markers_logged=True))

    def wait(self, seconds: float) -> Outcome:
        if self._draft.original.time is None:
            raise ImpossibleEdit("This log has no times.")
        if not seconds > 0:
            raise ImpossibleEdit("Time only goes forward.")
        return self._push(self._draft._replace(wait=self._draft.wait + seconds))

    @property
    def _draft(self) -> Draft:
        return self._steps[-1][0]

    def _start_from(self, verdict: Verdict) -> None:
        changing = _changing(verdict)
        self._sent = verdict.served
        self._changing = tuple(record.name for record in changing)
        if verdict.request.answered:
            self.earlier = [*self.earlier, verdict.served]
        next_forms = {
            record.now.digest: self._changed_slightly(record.was) for record in changing if record.now and record.was
        }
        self._unedited = Draft.of(verdict.served, next_forms)
        self._unedited_later = self._later(*self._now_and_again(self._unedited))
        self._steps = [(self._unedited, self._outcome_of(self._unedited))]

    def _range(self, first: int, last: int | None = None) -> range:
        first, last = sorted((first, first if last is None else last))
        if not 0 <= first <= last < len(self._draft.items):
            raise ImpossibleEdit("There is no such segment.")
        return range(first, last + 1)

    def _with_partners(self, chosen: range) -> set[int]:
        partners = self._draft.partners()
        return {*chosen, *(partners.get(index, index) for index in chosen)}

    def _item(self, segment: Segment, position: float, marker: int | None = None) -> Item:
        return Item(segment, position, round(segment.size / self._sent.route.rules.bytes_per_token), marker)

    def _segment(self, part: Part, role: str, text: str, kind: str = "text", name: str = "", call: str = "") -> Segment:
        if not text:
            raise ImpossibleEdit("A segment cannot be empty.")
        return new_segment(self._memo, part, role, text, kind, name, call)

    def _changed_slightly(self, old: Segment) -> Segment:
        text = f"{self._memo.text(old) or old.digest.hex()}*"
        return replace(old, digest=self._memo.segment(old.part, old.role, old.kind, text.encode()).digest, origin=None)

    def _rewrite(self, chosen: Sequence[int], text: str | None) -> Outcome:
        items = list(self._draft.items)
        for index in chosen:
            item, old = items[index], items[index].segment
            if text is None:
                items[index] = item._replace(segment=self._changed_slightly(old))
            else:
                new = self._segment(old.part, old.role, text, old.kind, old.name, old.call)
                items[index] = item if new.digest == old.digest else self._item(new, item.position, item.marker)
        return self._push(self._draft._replace(items=tuple(items)))

    def _push(self, draft: Draft) -> Outcome:
        if draft == self._draft:
            raise ImpossibleEdit("That would change nothing.")
        self._steps.append((draft, self._outcome_of(draft)))
        return self.outcome

    def _outcome_of(self, draft: Draft) -> Outcome:
        request, again = self._now_and_again(draft)
        verdict = self._judge(request)
        edited = verdict if again is request else self._judge(again)
        unedited = self._judge(self._unedited._replace(wait=draft.wait).changed_again().request())
        was, now = self._unedited_later, self._later(request, again)
        return Outcome(
            verdict,
            extra_usd=_less(edited.cost_usd, unedited.cost_usd),
            lost_anyway=unedited.is_break,
            saving_tokens=was.prompt - now.prompt,
            spared_tokens=_computed(was) - _computed(now),
            saving_usd=_less(was.cost, now.cost),
            changing=self._changing,
            extra_tokens=_computed(edited.served) - _computed(unedited.served),
            seconds_per_token=self._seconds_per_token,
        )

    def _now_and_again(self, draft: Draft) -> tuple[Request, Request]:
        """Its request, and the same with what changes on every request changed once more."""
        request = draft.request()
        return request, draft.changed_again().request() if self._changing else request

    def _judge(self, request: Request) -> Verdict:
        # Pending, it leaves the cache alone. Its size is an estimate, and must not pass for reported usage.
        verdict = self._tracker.observe(replace(request, pending=True))
        return replace(verdict, served=replace(verdict.served, request=replace(request, usage=None)))

    def _later(self, request: Request, again: Request) -> CacheResult:
        """A request like this one, right after this one."""
        return list(replay([("", request), ("", again)], self._tracker.rules, self._memo))[-1]


def _in_conversation(verdict: Verdict) -> Request:
    """Named, so that no edit can be so large as to pass for another conversation."""
    return replace(verdict.request, subagent_id=verdict.conversation)


def _changing(verdict: Verdict) -> list[ChangeRecord]:
    """The tools, and the system prompt, whose text changed in each of the last two requests."""
    records = [*verdict.tools.tools, *filter(None, [verdict.system])]
    return [record for record in records if record.was and record.strip(verdict.tools.request, 2) == [True, True]]


def _computed(served: CacheResult) -> int:
    return served.prompt - served.read


def _prefill_rate(verdicts: Sequence[Verdict]) -> float | None:
    """Seconds for each token computed, where a local server reports its timings."""
    seconds = computed = 0.0
    for verdict in verdicts:
        usage = verdict.request.usage
        if usage is not None and usage.prefill_seconds is not None:
            seconds += usage.prefill_seconds
            computed += _computed(verdict.served)
    return seconds / computed if seconds and computed else None


def _less(amount: float | None, other: float | None) -> float | None:
    return None if amount is None or other is None else round(amount - other, 9)
