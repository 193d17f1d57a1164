"""Shares each prompt's reported size out among its segments.

A segment keeps the size that it arrived with. A reply's output count measures it, which leaves the rest of the
prompt's growth to what answered it. The sizes always add up to the prompt.
"""

from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.prompt import DigestMemo, Head, Node
from inspector.tracker.simulation.replay.blocks import Block, tokens_of
from inspector.tracker.verdicts import Verdict

# Text is never this many times denser, or thinner, in tokens than its bytes suggest. A count beyond it is of
# something else, such as reasoning that was not sent back.
_DENSITY_RANGE = 3
# Framing makes a short block's size uncertain by about this many tokens.
_FRAMING_TOKENS = 40
# An agent's own tools and system prompt seldom pass this. Where a log opens in mid-history, bytes cannot tell more.
_LARGEST_UNLOGGED_HEAD = 30_000
# Text that is logged may not have been sent, so bytes alone never make room for more tokens than this.
_SHORT_ANSWER = 1000
_UNREADABLE = ("thinking", "unlogged")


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


class PromptSizes:
    """Follows the answered requests of one conversation."""

    def __init__(self, memo: DigestMemo) -> None:
        self._memo = memo
        self.blocks: list[Block] = []
        """The latest history, one block a segment."""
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
        served, blocks = verdict.served, self.blocks
        head, usage = served.request.head, served.request.usage
        prompt, start = size_of(served), head.tip.depth + len(blocks)
        room = prompt - self.prompt
        self.prompt = prompt
        if self._head_shape != (head.tip.offset, head.logged):
            room -= self._resize_head(served, prompt)
        own_edit = None
        if (verdict.edits and verdict.edits[-1].at.part == "messages") or served.tip.depth < start:
            added, own_edit = self._edited(verdict, room)
        else:
            nodes = served.tip.after(start)
            sizes, deficit = self._sizes(nodes, room, served.route.rules.bytes_per_token)
            if deficit and (shrunk := self._shrink(deficit)):
                own_edit = OwnEdit([], shrunk, min(shrunk))
            added = self._made(nodes, sizes)
            blocks += added
        self._output = (usage and usage.output) or 0
        return added, own_edit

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
        blocks, serial = [], self._serial
        for node, tokens in zip(nodes, sizes, strict=True):
            blocks.append(Block(node.segment, tokens, serial, node.position, self._memo))
            serial += 1
        self._serial = serial
        return blocks

    def _sizes(self, nodes: Sequence[Node], room: int, bytes_per_token: float) -> tuple[list[int], int]:
        """The new segments' shares of `room`, and how much more than that they need."""
        if not nodes:
            return [], -room
        reply: list[int] = []
        answer: list[int] = []
        unreadable = []
        for index, node in enumerate(nodes):
            segment = node.segment
            (reply if segment.role == "assistant" and not answer else answer).append(segment.size)
            if segment.kind in _UNREADABLE:
                unreadable.append(index)
        if not answer:
            reply, answer = answer, reply
        if reply:
            thinking = unreadable[0] if unreadable and unreadable[0] < len(reply) else None
            reply = _reply_sizes(reply, thinking, self._output, bytes_per_token)
        left, expected = room - sum(reply), round(sum(answer) / bytes_per_token)
        if left >= 0 and left >= expected // _DENSITY_RANGE - _FRAMING_TOKENS:
            return reply + _shares(left, answer), 0

        # The prompt grew by too little, so something was left out: first of all, the reply's own reasoning.
        sizes = reply + _shares(min(expected, max(left, 0) + _SHORT_ANSWER), answer)
        deficit = sum(sizes) - room
        for index in unreadable:
            taken = min(sizes[index], deficit)
            sizes[index] -= taken
            deficit -= taken
        # Earlier reasoning is dropped at a new turn. Otherwise, a prompt that still grew lost only some of what is new.
        is_new_turn = nodes[-1].turn != nodes[0].parent.turn
        if deficit <= sum(sizes) // 2 or (room >= 0 and not is_new_turn):
            return _shares(sum(sizes) - deficit, sizes), 0
        if sum(sizes) > self.prompt:
            sizes = _shares(self.prompt, sizes)
        return sizes, sum(sizes) - room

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
                deficit -= taken
        # A prompt that grew with no new segment has a deficit below zero, which lies where the log does not show it.
        self.head_tokens -= deficit
        return shrunk

    def _edited(self, verdict: Verdict, room: int) -> tuple[list[Block], OwnEdit | None]:
        served, old = verdict.served, self.blocks
        self._thinking_from = 0
        runs = _runs(verdict, len(old))
        count = len(old) + sum(len(nodes) - (end - start) for start, end, nodes in runs)
        appended = served.tip.after(served.request.head.tip.depth + count)
        gone = [block for start, end, _ in runs for block in old[start:end]]
        room += sum(map(tokens_of, gone))

        # A segment that only moved keeps its size. The others share what is left.
        known = {block.segment.digest: block.tokens for block in gone}
        nodes = [node for _, _, added in runs for node in added] + appended
        unknown = [node for node in nodes if node.segment.digest not in known]
        room -= sum(known.get(node.segment.digest, 0) for node in nodes)
        sizes, deficit = self._sizes(unknown, room, served.route.rules.bytes_per_token)
        shares = iter(sizes)
        made = self._made(nodes, [known[d] if (d := node.segment.digest) in known else next(shares) for node in nodes])

        splices, first_changed = [], None
        self.blocks, done = [], 0
        for start, end, added in runs:
            new, made = made[: len(added)], made[len(added) :]
            following = old[end].serial if end < len(old) else None
            splices.append(Splice(frozenset(block.serial for block in old[start:end]), new, following))
            if first_changed is None and start < len(old):
                first_changed = old[start].serial
            self.blocks += old[done:start] + new
            done = end
        self.blocks += old[done:] + made
        shrunk = self._shrink(deficit) if deficit else {}
        if not splices and not shrunk:
            return made, None
        if first_changed is None:
            first_changed = min(shrunk, default=self._serial)
        made = self.blocks[len(self.blocks) - len(made) :]
        compacts = verdict.edit == "compaction"
        rewinds = bool(splices) and splices[0].following is None and not compacts
        return made, OwnEdit(splices, shrunk, first_changed, compacts, rewinds)


def _runs(verdict: Verdict, known: int) -> list[tuple[int, int, Sequence[Node]]]:
    """Each edit of the messages: where it starts and ends among the `known` blocks, and what it puts there."""
    previous, runs = verdict.previous, []
    if previous is not None and _message_count(previous.tip, previous.request.head) == known:
        for edit in verdict.edits:
            if edit.at.part == "messages":
                start = edit.previous_depth - previous.request.head.tip.depth
                runs.append((start, start + len(edit.removed), edit.added))
    count = _message_count(verdict.served.tip, verdict.request.head)
    if known + sum(len(nodes) - (end - start) for start, end, nodes in runs) <= count:
        return list(runs)
    # The edits do not account for the shorter history, as where the log's two spellings of it cannot be compared.
    return [(0, known, verdict.served.tip.after(verdict.request.head.tip.depth))]


def _message_count(tip: Node, head: Head) -> int:
    return tip.depth - head.tip.depth


def _reply_sizes(weights: list[int], thinking: int | None, output: int, bytes_per_token: float) -> list[int]:
    """`weights` are its segments' bytes, and `thinking` is the index of its thinking, if it has any."""
    expected = round(sum(weights) / bytes_per_token)
    if output * _DENSITY_RANGE < expected:
        return _shares(expected, weights)
    if output > expected and thinking is not None:
        # Thinking is logged in part or not at all, so it takes what the rest of the reply leaves.
        sizes = _shares(expected, weights)
        sizes[thinking] += output - expected
        return sizes
    return _shares(output if output <= expected * _DENSITY_RANGE + _FRAMING_TOKENS else expected, weights)


def _shares(total: int, weights: list[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to `total`."""
    if len(weights) == 1:
        return [total]
    whole, shares = sum(weights) or 1, []
    for weight in weights:
        shares.append(total * weight // whole)
    shares[-1] += total - sum(shares)
    return shares
