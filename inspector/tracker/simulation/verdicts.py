"""A replay as verdicts, with real keys, so that it can be examined like a log."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from inspector.tracker.prompt import AppendOnlyLog, Message, Request, Segment, Thread, Usage, valid_prefix
from inspector.tracker.simulation.replay import NOT_IN_LOG, Block, HistoryEdit, Policy, Replay, Sent
from inspector.tracker.simulation.simulator import Scripts, TrackedLog
from inspector.tracker.verdicts import Tracker, Verdict

_BYTES_PER_TOKEN = 4


def replayed_verdicts(
    log: TrackedLog, verdicts: Sequence[Verdict], policy: Policy | str | HistoryEdit
) -> list[Verdict]:
    """Of one conversation's answered requests. Every figure in them is a prediction."""
    answered = [verdict for verdict in verdicts if verdict.request.answered]
    if not answered:
        return []
    scripts = Scripts(log, "text")
    for verdict in answered:
        script = scripts.add(verdict)
    acting = scripts.acting(script, Policy.of(policy))
    resender = _Resender(log, answered, acting.lifetime)
    Replay(script, acting, log.rules, resender.send)
    return resender.verdicts


class _Resender:
    """Turns each request of a replay into a `Request`, and tracks it."""

    def __init__(self, log: TrackedLog, logged: Sequence[Verdict], lifetime: int | None) -> None:
        self._logged = logged
        self._lifetime = lifetime
        self._tracker = Tracker(rules=log.rules, memo=log.memo)
        self._messages = AppendOnlyLog(logged[0].request.history.first_position)
        self._blocks: list[Block] = []
        self.verdicts: list[Verdict] = []

    def send(self, sent: Sent) -> None:
        logged = self._logged[len(self.verdicts)]
        original, length_before = logged.request, len(self._blocks)
        is_summarised = sent.is_edited and len(sent.blocks) == 1 and sent.blocks[0].serial == NOT_IN_LOG
        self._follow(sent, original)
        request = replace(
            original,
            head=replace(original.head, markers=()),
            history=self._messages.history,
            usage=Usage(sent.prompt),
            # Named, so that no edit can be so large as to pass for another conversation.
            thread=original.thread or Thread(logged.conversation),
            markers=self._markers(sent, logged, length_before),
            markers_logged=True,
            automatic_marker=None,
            recorded_edit="compaction" if is_summarised else original.recorded_edit,
            warmed_at=sent.warmed_at or original.warmed_at,
            diagnosis=None,
            rebuilt_by="",
            events=(),
        )
        self.verdicts.append(self._tracker.observe(request))

    def _follow(self, sent: Sent, original: Request) -> None:
        """Bring the messages up to date with the replay's history."""
        messages, blocks = self._messages, self._blocks
        if sent.is_edited:
            same = valid_prefix(blocks, sent.blocks)
            while messages.history.depth > same:
                messages.truncate(len(messages) - 1)
            del blocks[messages.history.depth :]
        new = sent.blocks[len(blocks) :]
        for _, message in groupby(new, key=lambda block: (block.position, block.role)):
            messages.append(Message(tuple(map(_segment, message)), features=original.history.features))
        blocks += new

    def _markers(self, sent: Sent, logged: Verdict, length_before: int) -> tuple[tuple[int, int], ...]:
        sending, start = sent.step.sending, logged.request.head.tip.depth
        markers = [(node.depth, seconds) for node, seconds in logged.served.markers if node.depth <= start]
        if not logged.request.markers_logged and not sent.is_edited and sending.is_wide(sent.step.added):
            # Markers that are not logged are taken to reach the last entry.
            markers.append((start + length_before, 0))
        markers += [(start + end, seconds) for end, seconds in sending.marked_lengths(len(sent.blocks))]
        if sending.offers(self._lifetime) or not logged.request.markers_logged:
            lifetime = self._lifetime if sending.offers(self._lifetime) else logged.served.lifetime
            return tuple((depth, lifetime or 0) for depth, _ in markers)
        return tuple(markers)


def _segment(block: Block) -> Segment:
    old = block.segment
    if block.new_text is None:
        return old
    # A short note stands for the text that would be there. Padded, it shares no more with another than it should.
    size = block.tokens * _BYTES_PER_TOKEN
    text = block.new_text.encode().ljust(size)
    return replace(
        block.memo.segment("messages", old.role, old.kind, text, old.call, old.name, call=old.call), size=size
    )
