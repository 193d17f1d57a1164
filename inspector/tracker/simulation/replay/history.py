"""A history as a policy edits it."""

from collections import deque
from math import inf

from inspector.tracker.prompt import valid_prefix
from inspector.tracker.simulation.replay.blocks import NOT_IN_LOG, Block, tokens_of
from inspector.tracker.simulation.replay.policy import Policy
from inspector.tracker.simulation.replay.sizes import OwnEdit, Splice
from inspector.tracker.simulation.replay.steps import Step

STUB_TOKENS = 10
_STUB = "[pruned]"


class EditedHistory:
    """Appends cost only what they add, and say whether the policy has anything to do."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.blocks: list[Block] = []
        self.tokens = 0
        self._changed_from: int | None = None
        self._limit = -1 if policy.function else min(policy.window or inf, policy.compact or inf)
        self._newest_results: deque[int] = deque()
        self._prunable: list[int] = []
        """Both hold indexes into `blocks`."""
        self._prunable_tokens = 0

    def append(self, step: Step, head_tokens: int) -> bool:
        """Add a request's new blocks. Returns whether an edit is due."""
        policy, added = self._policy, step.added
        if policy.cap is not None and step.growth > policy.cap:
            added = self._capped(added, policy.cap)
            self.tokens += sum(map(tokens_of, added))
        else:
            self.tokens += step.growth
        self.blocks += added
        if policy.prune is not None:
            self._note_results(len(self.blocks) - len(added), policy.prune)
            if self._prunable and self._prunable_tokens >= (policy.batch or 0):
                return True
        return self.tokens + head_tokens > self._limit

    def room(self, head_tokens: int) -> float:
        """How many tokens can be appended, in any blocks, with no edit and nothing to note. Below zero, none."""
        if self._policy.cap is not None or self._policy.prune is not None:
            return -1
        return self._limit - self.tokens - head_tokens

    def extend(self, blocks: list[Block], tokens: int) -> None:
        """Add blocks for which there is room."""
        self.blocks += blocks
        self.tokens += tokens

    def take_change(self) -> int | None:
        """How many leading blocks are as they were at the last call, if any block changed."""
        changed_from, self._changed_from = self._changed_from, None
        return changed_from

    def next_edits(self) -> list[int]:
        """The indexes at which the policy's next edit can begin."""
        blocks, places = self.blocks, []
        if self._prunable:
            places.append(self._prunable[0])
        else:
            for index in self._newest_results:
                if blocks[index].tokens > STUB_TOKENS:
                    places.append(index)
                    break
        if self._policy.window is not None:
            places.append(self._next_reply(0))
        return places

    def apply_own(self, edit: OwnEdit) -> None:
        """Repeat the log's edit, on those of its blocks that are still here."""
        for splice in edit.splices:
            self._splice(splice, edit.compacts)
        if edit.compacts:
            self.replace([block for block in self.blocks if block.serial != NOT_IN_LOG])
        elif edit.splices:
            self._index_results()
        if edit.shrunk:
            self._shrink(edit.shrunk)

    def _splice(self, splice: Splice, compacts: bool) -> None:
        blocks = self.blocks
        place = next((index for index, block in enumerate(blocks) if block.serial in splice.removed), None)
        if place is None and (place := _place_of_insertion(blocks, splice, compacts)) is None:
            return
        # Unless a policy has been at them, the blocks that it removes stand together.
        end = place + len(splice.removed)
        if splice.removed != {block.serial for block in blocks[place:end]}:
            end = len(blocks)
        old = blocks[place:end]
        new = self._capped(splice.added, self._policy.cap or inf)
        new += [block for block in old if block.serial not in splice.removed]
        if place < len(blocks) and (old or new):
            self._note_change(place)
        blocks[place:end] = new
        self.tokens += sum(map(tokens_of, new)) - sum(map(tokens_of, old))

    def _shrink(self, sizes: dict[int, int]) -> None:
        blocks, left = self.blocks, len(sizes)
        for index in reversed(range(len(blocks))):
            block = blocks[index]
            if block.serial not in sizes:
                continue
            if sizes[block.serial] < block.tokens:
                blocks[index] = block.resized(sizes[block.serial])
                self.tokens -= block.tokens - sizes[block.serial]
                self._note_change(index)
            if not (left := left - 1):
                break
        self._prunable = [index for index in self._prunable if blocks[index].tokens > STUB_TOKENS]
        self._prunable_tokens = sum(blocks[index].tokens - STUB_TOKENS for index in self._prunable)

    def edit(self, head_tokens: int, is_cold: bool) -> None:
        """Apply every term but `compact`, whose summarising call the caller makes."""
        policy = self._policy
        if policy.function is not None:
            edited = list(policy.function(list(self.blocks)))
            if not all(isinstance(block, Block) for block in edited):
                raise TypeError(f"{policy} must return a list of blocks")
            self.replace(edited)
        if policy.cold and not is_cold:
            return
        if self._prunable and self._prunable_tokens >= (policy.batch or 0):
            self._prune()
        if policy.window is not None and self.tokens + head_tokens > policy.window:
            self._slide(self.tokens + head_tokens - policy.window + (policy.batch or 0))

    def replace(self, blocks: list[Block]) -> None:
        same = valid_prefix(self.blocks, blocks)
        if same < len(self.blocks):
            self._note_change(same)
        self.blocks = blocks
        self.tokens = sum(map(tokens_of, blocks))
        self._index_results()

    def _prune(self) -> None:
        for index in self._prunable:
            self.blocks[index] = self.blocks[index].with_text(_STUB, STUB_TOKENS)
        self.tokens -= self._prunable_tokens
        self._note_change(self._prunable[0])
        self._prunable = []
        self._prunable_tokens = 0

    def _slide(self, excess: int) -> None:
        """The first message and the newest reply always stay."""
        blocks = self.blocks
        start = end = self._next_reply(0)
        freed = 0
        while freed < excess and (following := self._next_reply(end + 1)) < len(blocks):
            freed += sum(map(tokens_of, blocks[end:following]))
            end = following
        if end > start:
            del blocks[start:end]
            self.tokens -= freed
            self._note_change(start)
            self._index_results()

    def _next_reply(self, start: int) -> int:
        """The index at which the first reply from `start` on begins, or else the length."""
        blocks = self.blocks
        for index in range(max(start, 1), len(blocks)):
            if blocks[index].segment.role == "assistant" and blocks[index - 1].segment.role != "assistant":
                return index
        return len(blocks)

    def _note_change(self, index: int) -> None:
        self._changed_from = index if self._changed_from is None else min(index, self._changed_from)

    def _index_results(self) -> None:
        if self._policy.prune is not None:
            self._newest_results = deque()
            self._prunable = []
            self._prunable_tokens = 0
            self._note_results(0, self._policy.prune)

    def _note_results(self, start: int, kept: int) -> None:
        blocks, newest = self.blocks, self._newest_results
        for index in range(start, len(blocks)):
            if blocks[index].segment.kind == "tool_result":
                newest.append(index)
                if len(newest) > kept and (tokens := blocks[oldest := newest.popleft()].tokens) > STUB_TOKENS:
                    self._prunable.append(oldest)
                    self._prunable_tokens += tokens - STUB_TOKENS

    @staticmethod
    def _capped(blocks: list[Block], cap: float) -> list[Block]:
        return [
            block.with_text(f"[cut from {block.tokens} tokens to {cap}]", int(cap))
            if block.tokens > cap and block.segment.kind == "tool_result"
            else block
            for block in blocks
        ]


def _place_of_insertion(blocks: list[Block], splice: Splice, compacts: bool) -> int | None:
    """For a splice of which nothing is left to remove. None if it has no place any more."""
    following = next((index for index, block in enumerate(blocks) if block.serial == splice.following), None)
    if following is not None:
        return None if splice.removed and not compacts else following
    return len(blocks) if splice.following is None or compacts else None
