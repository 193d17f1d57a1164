"""What can be seen of a request beside the calls before it. The rules name these properties."""

from functools import cached_property
from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.prompt import Node, Segment

# The thresholds were measured on real sessions; docs/triggers.md gives each rule's precision.
# Less than this can be a reminder that went, or the rounding of an automatic cache.
_NOTABLE_TOKENS = 1024
# Reads stop at a multiple of a block, which is up to this large on the models that drop reasoning.
_BLOCK_TOKENS = 512
# A GPT read of a whole earlier prompt stops up to one step of 1,024 and one block of 256 short of it.
_ROUNDING_TOKENS = 1280
# Reads of an entry before the latest are thirty times as common within 4 seconds, and at the base rate from here.
_WRITE_LAG_SECONDS = 10
_LONG_PAUSE_SECONDS = 15 * 60


class Landmarks(NamedTuple):
    """Earlier calls of the conversation that a read is measured against."""

    first_prompt: int
    first_prompt_since_compaction: int
    turn_start: CacheResult
    """The first call of the previous request's turn."""
    older_entries: tuple[int, ...]
    """The tokens that each of the three calls before the previous one left in the cache."""


def opens_turn(tip: Node, previous_tip: Node) -> bool:
    """Whether a prompt has come since the last reply, be it typed, a command or a notice that wakes the agent."""
    if tip.turn != previous_tip.turn:
        return True
    node = tip
    while node.depth > previous_tip.depth and node.segment.role != "assistant":
        if node.segment.kind == "tool_result" or node.segment.role == "tool":
            return False
        node = node.parent
    return node is not tip and node.depth > previous_tip.depth


class Signs:
    """One request, set beside the previous one and the conversation's landmarks."""

    def __init__(self, served: CacheResult, previous: CacheResult, landmarks: Landmarks, edited: bool) -> None:
        self._served, self._previous, self._landmarks = served, previous, landmarks
        request = served.request
        self.agent = request.thread.agent if request.thread else ""
        self.version = request.thread.version if request.thread else ""
        self.model = served.route.scope[0]
        self.events: dict[str, str] = {event.name: event.detail for event in request.events}
        self._shows_edit = edited

    @property
    def edited(self) -> bool:
        """The hashes show an edit, or the log records one."""
        return self._shows_edit or self._served.request.recorded_edit is not None

    @property
    def reported_change(self) -> str:
        """The provider's diagnosis, if it names a part that changed."""
        diagnosis = self._served.request.diagnosis
        return diagnosis.reason if diagnosis and diagnosis.reason.endswith("_changed") else ""

    @property
    def rebuilt(self) -> bool:
        """The log does not hold the request as it was sent, so a change can be hidden from it."""
        request = self._served.request
        return request.thread is not None and request.rebuilt_by != "exact"

    @property
    def system_logged(self) -> bool:
        return self._served.request.head.system is not None

    @property
    def new_turn(self) -> bool:
        return opens_turn(self._served.tip, self._previous.tip)

    @property
    def floor_read(self) -> bool:
        """Less was read than the conversation's first prompt."""
        return self._served.read < self._landmarks.first_prompt

    @property
    def read_reaches_messages(self) -> bool:
        reach = self._landmarks.first_prompt_since_compaction - _ROUNDING_TOKENS
        return self._served.read > 0 and self._served.read >= reach

    @property
    def read_stops_at_last_turn(self) -> bool:
        return self._served.read <= self._landmarks.turn_start.prompt + _BLOCK_TOKENS

    @property
    def read_is_older_entry(self) -> bool:
        read = self._served.read
        return read > 0 and read in (self._previous.read, *self._landmarks.older_entries)

    @property
    def prompt_shrank(self) -> bool:
        return self._shrinkage > 0

    @property
    def prompt_shrank_notably(self) -> bool:
        return self._shrinkage > _NOTABLE_TOKENS

    @property
    def _shrinkage(self) -> int:
        usage = self._previous.request.usage
        # Usage that adds up several passes is larger than its prompt was.
        return 0 if usage is None or usage.summed else usage.prompt - self._served.prompt

    @cached_property
    def follows_reasoning(self) -> bool:
        """This request opens a turn, and the model reasoned during the last one."""
        last_turn = self._served.tip.after(self._landmarks.turn_start.tip.depth)
        return self.new_turn and any(node.segment.kind == "thinking" for node in last_turn)

    @property
    def drops_gpt_reasoning(self) -> bool:
        """The model discards the last turn's reasoning, and that turn was long enough for this to show."""
        growth = self._previous.prompt - self._landmarks.turn_start.prompt
        return self._served.route.rules.drops_old_thinking and growth > _NOTABLE_TOKENS and self.follows_reasoning

    @property
    def drops_claude_thinking(self) -> bool:
        return self._served.route.strips and self.prompt_shrank and self.follows_reasoning

    @property
    def wider_than_lookback(self) -> bool:
        """The last reply and its results are more blocks than a marker looks back over."""
        added = [node.segment for node in self._served.tip.after(self._previous.tip.depth)]
        return sum(map(_takes_a_position, added)) > self._served.route.rules.lookback

    @property
    def sent_at_once(self) -> bool:
        return self._idle is not None and self._idle < _WRITE_LAG_SECONDS

    @property
    def after_long_pause(self) -> bool:
        return self._idle is not None and self._idle > _LONG_PAUSE_SECONDS

    @property
    def _idle(self) -> float | None:
        now, before = self._served.request.time, self._previous.request.time
        return None if now is None or before is None else now - before

    @property
    def lifetime_grew(self) -> bool:
        previous = self._previous
        return bool(self._served.long_write and previous.write and not previous.long_write)


def _takes_a_position(segment: Segment) -> bool:
    return segment.kind == "tool_result" or (segment.role == "assistant" and segment.kind != "thinking")
