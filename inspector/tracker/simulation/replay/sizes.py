"""Follows the size in tokens of each segment of a conversation, and the log's own edits of them.

A segment keeps the size that it arrived with, and the sizes always add up to the prompt.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

from msgspec import Struct

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.prompt import DigestMemo, Head, Node, Segment
from inspector.tracker.simulation.replay.blocks import Block
from inspector.tracker.simulation.replay.shares import new_sizes, shares
from inspector.tracker.verdicts import Verdict

# An agent's own tools and system prompt seldom pass this. Where a log opens in mid-history, bytes cannot tell more.
_LARGEST_UNLOGGED_HEAD = 30_000

Detail = Literal["text", "segments", "requests"]
"""What the blocks can tell. Each takes less memory than the one before.

With `segments`, a block knows only its role and kind. With `requests`, what a plain append added may be one block,
which is enough for a policy that edits the history only as a whole.
"""


class Splice(Struct, frozen=True, gc=False):
    """One run of blocks that the log's own edit took out or put in."""

    removed: frozenset[int]
    added: list[Block]
    following: int | None
    """The block after the run, if any. Both are serial numbers."""


class OwnEdit(Struct, frozen=True, gc=False):
    """What the logged request did to the history before it."""

    splices: list[Splice]
    shrunk: dict[int, int]
    """New sizes by serial number, where the prompt shrank and the log shows no edit."""
    first_changed: int
    """The serial number of the earliest block that moved or changed."""
    compacts: bool = False
    rewinds: bool = False
    """Nothing of the old history is left after it, so an earlier entry may be within reach."""


class _Unsplit(Struct, frozen=True, gc=False):
    """What one request appended, as a single block, with all that is needed to split it later."""

    added: list[Block]
    """The very list that was given out."""
    start: int
    end: int
    """Its place among the blocks."""
    output: int
    bytes_per_token: float


class PromptSizes:
    """Follows the answered requests of one conversation."""

    def __init__(self, memo: DigestMemo, detail: Detail = "text") -> None:
        self.memo = memo
        self._detail = detail
        self.blocks: list[Block] = []
        """The latest history, one block a segment. A block that is not split stands in the place of each of its own."""
        self._unsplit: list[_Unsplit] = []
        self.unchanged = 0
        """How many leading blocks the latest request left as they were."""
        self.head_tokens = 0
        self.prompt = 0
        self.tokens_per_byte = 0.0
        """Of the logged part of the head."""
        self._head_shape: tuple[int, bool] | None = None
        self._output = 0
        self._serial = 0
        self._thinking_from = 0

    def add(self, verdict: Verdict) -> tuple[list[Block], OwnEdit | None]:
        """The blocks that a request appended, and how it edited those before them."""
        served, previous = verdict.served, verdict.previous
        if previous is not None and (served.shared is not previous.tip or served.request.markers_logged):
            self._split(previous)
        depth = served.request.head.tip.depth + len(self.blocks)
        if (verdict.edits and verdict.edits[-1].at.part == "messages") or served.tip.depth < depth:
            changes = self._edited(verdict, self._take_prompt(served))
            self._take_output(served)
            return changes
        return self.add_append(served)

    def add_append(self, served: CacheResult) -> tuple[list[Block], OwnEdit | None]:
        """As `add`, for a request whose messages show no edit."""
        room, own_edit = self._take_prompt(served), None
        nodes = served.tip.after(served.request.head.tip.depth + len(self.blocks))
        sizes = self._new_sizes(nodes, room, served)
        if sum(sizes) != room:
            self._split(served)
            if shrunk := self._shrink(sum(sizes) - room):
                own_edit = OwnEdit([], shrunk, min(shrunk))
        added = self._made(nodes, sizes)
        self.blocks += added
        self._take_output(served)
        return added, own_edit

    def add_within_turn(self, served: CacheResult) -> list[Block] | None:
        """As `add_append`, for one of an `Appends`, if its new segments are sure to take up just what it grew by."""
        growth, tip, shared = served.prompt - self.prompt, served.tip, served.shared
        if growth < 0 or tip.turn != shared.turn:
            return None
        if self._detail != "requests":
            return self.add_append(served)[0]
        start, count = len(self.blocks), tip.depth - shared.depth
        added = [Block(_SEVERAL, growth, self._serial, tip.position, self.memo)]
        self._unsplit.append(_Unsplit(added, start, start + count, self._output, served.route.rules.bytes_per_token))
        self.blocks += added * count
        self._serial += count
        self.prompt = served.prompt
        self._take_output(served)
        return added

    def _split(self, served: CacheResult) -> None:
        """Give each segment its own block, as an edit needs. The request has all the segments in question."""
        if not self._unsplit:
            return
        first = self._unsplit[0].start
        nodes = served.tip.after(served.request.head.tip.depth + first)
        for each in self._unsplit:
            (whole,), own = each.added, nodes[each.start - first : each.end - first]
            sizes = new_sizes(own, whole.tokens, each.output, each.bytes_per_token)
            each.added[:] = self.blocks[each.start : each.end] = self._blocks_of(own, sizes, whole.serial)
        self._unsplit.clear()

    def _take_prompt(self, served: CacheResult) -> int:
        """Returns the tokens by which its messages grew."""
        head, prompt = served.request.head, size_of(served)
        room = prompt - self.prompt
        self.prompt = prompt
        self.unchanged = len(self.blocks)
        if self._head_shape != (head.tip.offset, head.logged):
            room -= self._resize_head(served, prompt)
        return room

    def _take_output(self, served: CacheResult) -> None:
        usage = served.request.usage
        self._output = (usage and usage.output) or 0

    def _resize_head(self, served: CacheResult, prompt: int) -> int:
        """Returns how much it grew."""
        head, before, known = served.request.head, self.head_tokens, self._head_shape
        self._head_shape = head.tip.offset, head.logged
        if known is None:
            self.tokens_per_byte = 1 / served.route.rules.bytes_per_token
            is_whole = head.logged and all(node.segment.kind != "unlogged" for node in served.tip.after(0))
            if is_whole or prompt < served.tip.offset * self.tokens_per_byte:
                self.tokens_per_byte = prompt / max(served.tip.offset, 1)
            self.head_tokens = round(head.tip.offset * self.tokens_per_byte) + self._unlogged_tokens(served, prompt)
        elif known[1] == head.logged:
            self.head_tokens = max(before + round((head.tip.offset - known[0]) * self.tokens_per_byte), 0)
        elif head.logged and head.tip.offset:
            # It is the same head, which the log now shows.
            self.tokens_per_byte = before / head.tip.offset
        return self.head_tokens - before

    def _unlogged_tokens(self, served: CacheResult, prompt: int) -> int:
        unlogged = max(prompt - round(served.tip.offset * self.tokens_per_byte), 0)
        has_replies = any(node.segment.role == "assistant" for node in served.tip.after(0))
        return min(unlogged, _LARGEST_UNLOGGED_HEAD) if has_replies else unlogged

    def _made(self, nodes: Sequence[Node], sizes: Sequence[int]) -> list[Block]:
        blocks = self._blocks_of(nodes, sizes, self._serial)
        self._serial += len(blocks)
        return blocks

    def _blocks_of(self, nodes: Sequence[Node], sizes: Sequence[int], serial: int) -> list[Block]:
        blocks = []
        for node, tokens in zip(nodes, sizes, strict=True):
            segment = node.segment if self._detail == "text" else _bare(node.segment.role, node.segment.kind)
            blocks.append(Block(segment, tokens, serial, node.position, self.memo))
            serial += 1
        return blocks

    def _new_sizes(self, nodes: Sequence[Node], room: int, served: CacheResult) -> list[int]:
        sizes = new_sizes(nodes, room, self._output, served.route.rules.bytes_per_token)
        return shares(self.prompt, sizes) if sum(sizes) > self.prompt else sizes

    def _shrink(self, deficit: int) -> dict[int, int]:
        """Take tokens from earlier thinking, then from any block, the newest first. Returns the new sizes."""
        blocks, shrunk = self.blocks, {}
        thinking = (
            i for i in reversed(range(self._thinking_from, len(blocks))) if blocks[i].segment.kind == "thinking"
        )
        # Reasoning that is dropped at a new turn is that of the turn before, so no block is searched twice.
        self._thinking_from = len(blocks)
        for index in chain(thinking, reversed(range(len(blocks)))):
            block = blocks[index]
            if deficit <= 0:
                break
            if taken := min(block.tokens, deficit):
                blocks[index] = block.resized(block.tokens - taken)
                shrunk[block.serial] = block.tokens - taken
                self.unchanged = min(self.unchanged, index)
                deficit -= taken
        # A prompt that grew with no new segment has a deficit below zero, which lies where the log does not show it.
        self.head_tokens -= deficit
        return shrunk

    def _edited(self, verdict: Verdict, room: int) -> tuple[list[Block], OwnEdit | None]:
        served, old = verdict.served, self.blocks
        runs = _runs(verdict, len(old))
        inserted = [node for run in runs for node in run.added]
        kept = len(old) - sum(run.end - run.start for run in runs)
        nodes = inserted + served.tip.after(served.request.head.tip.depth + kept + len(inserted))
        room += sum(block.tokens for run in runs for block in old[run.start : run.end])

        # A segment that only moved keeps its size. The others share what is left.
        moved = {
            node.segment.digest: block.tokens
            for run in runs
            for node, block in zip(run.removed, old[run.start : run.end], strict=False)
        }
        unknown = [node for node in nodes if node.segment.digest not in moved]
        left = room - sum(moved.get(node.segment.digest, 0) for node in nodes)
        new = iter(self._new_sizes(unknown, left, served))
        sizes = [moved[node.segment.digest] if node.segment.digest in moved else next(new) for node in nodes]

        splices = self._splice(runs, self._made(nodes, sizes))
        self.unchanged = runs[0].start if runs else len(old)
        self._thinking_from = 0
        shrunk = self._shrink(sum(sizes) - room)
        appended = self.blocks[kept + len(inserted) :]
        if not splices:
            return appended, OwnEdit([], shrunk, min(shrunk)) if shrunk else None
        compacts = verdict.edit == "compaction"
        first_changed = old[runs[0].start].serial if runs[0].start < len(old) else self._serial
        return appended, OwnEdit(
            splices, shrunk, first_changed, compacts, splices[0].following is None and not compacts
        )

    def _splice(self, runs: list["_Run"], made: list[Block]) -> list[Splice]:
        """Put the new blocks in place of the runs, and the rest of them at the end."""
        old, new = self.blocks, iter(made)
        splices, done = [], 0
        self.blocks = []
        for run in runs:
            added = list(islice(new, len(run.added)))
            following = old[run.end].serial if run.end < len(old) else None
            splices.append(Splice(frozenset(block.serial for block in old[run.start : run.end]), added, following))
            self.blocks += old[done : run.start] + added
            done = run.end
        self.blocks += [*old[done:], *new]
        return splices


class _Run(NamedTuple):
    """One edit of the messages, with its place among the blocks before it."""

    start: int
    end: int
    removed: Sequence[Node]
    added: Sequence[Node]


def _runs(verdict: Verdict, known: int) -> list[_Run]:
    """`known` is the number of blocks before the request."""
    previous, runs = verdict.previous, []
    if previous is not None and _message_count(previous.tip, previous.request.head) == known:
        for edit in verdict.edits:
            if edit.at.part == "messages":
                start = edit.previous_depth - previous.request.head.tip.depth
                runs.append(_Run(start, start + len(edit.removed), edit.removed, edit.added))
    tip, head = verdict.served.tip, verdict.request.head
    if known + sum(len(run.added) - len(run.removed) for run in runs) <= _message_count(tip, head):
        return runs
    # The edits do not account for the shorter history, as where the log's two spellings of it cannot be compared.
    return [_Run(0, known, (), tip.after(head.tip.depth))]


def _message_count(tip: Node, head: Head) -> int:
    return tip.depth - head.tip.depth


@lru_cache(256)
def _bare(role: str, kind: str) -> Segment:
    return Segment(digest=b"", part="messages", role=role, kind=kind, name="", size=0, opening=b"", boilerplate=False)


_SEVERAL = _bare("user", "several")
