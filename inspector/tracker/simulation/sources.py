"""Where the money went: each segment costs what every request that carried it paid for it, read or written."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.prompt import Node, Segment, source_of
from inspector.tracker.simulation.replay import Block, PromptSizes
from inspector.tracker.simulation.simulator import TrackedLog
from inspector.tracker.simulation.units import token_prices
from inspector.tracker.verdicts import Verdict

_NOT_LOGGED = "not logged"


class SegmentCost(Struct, gc=False):
    """One segment, over all the requests that carried it."""

    source: str
    segment: Segment | None
    """None for what the log does not show."""
    label: Segment | None
    """The call that a tool result answers."""
    conversation: str
    tokens: int = 0
    requests: int = 0
    last_request: int = 0
    """The number of the last that carried it."""
    carried: int = 0
    """Its tokens, once for each request."""
    computed: int = 0
    """Those of them that the cache did not serve."""
    usd: float = 0
    lost_usd: float = 0
    output_usd: float = 0
    """Of writing it, where it is part of a reply."""


class SourceCost(Struct, frozen=True):
    """The segments of one source, added up."""

    source: str
    requests: int
    tokens: int
    carried: int
    computed: int
    usd: float | None
    """None if no request has a price."""
    lost_usd: float
    output_usd: float
    segments: list[SegmentCost] = []
    """Costliest first. They hold text, and are left out of what is stored."""

    def __add__(self, other: "SourceCost") -> "SourceCost":
        return SourceCost(
            source=self.source,
            requests=self.requests + other.requests,
            tokens=self.tokens + other.tokens,
            carried=self.carried + other.carried,
            computed=self.computed + other.computed,
            usd=other.usd if self.usd is None else self.usd + (other.usd or 0),
            lost_usd=self.lost_usd + other.lost_usd,
            output_usd=self.output_usd + other.output_usd,
        )


class _Carried(Struct, gc=False):
    """A segment that is in the prompt at one size, with its conversation's running sums from when that began."""

    cost: SegmentCost
    tokens: int
    since_requests: int
    since_read_price: float


class _Conversation:
    """Every token pays at least for a read, which running sums charge at once to all. Only misses are walked."""

    def __init__(self, log: TrackedLog, conversation: str) -> None:
        self._id = conversation
        self._sizes = PromptSizes(log.memo)
        self._costs: dict[int | bytes, SegmentCost] = {}
        """By serial number or, in the head, by digest."""
        self._head: list[_Carried] = []
        self._history: list[_Carried] = []
        self._head_state: tuple[bytes, int] | None = None
        self._calls: dict[str, Segment] = {}
        self._present: Counter[str] = Counter()
        """The segments of each source that are in the prompt."""
        self.requests_by_source: Counter[str] = Counter()
        self._requests = self._number = 0
        self._read_price = 0.0
        self._reply_usd = 0.0

    def add(self, verdict: Verdict) -> None:
        served, sizes = verdict.served, self._sizes
        added, _ = sizes.add(verdict)
        head, start = served.request.head.tip, sizes.unchanged
        if self._head_state != (head.key, sizes.head_tokens):
            self._head_state = head.key, sizes.head_tokens
            self._replace_head(head)
        self._drop(self._history[start:])
        self._history[start:] = map(self._carry_block, sizes.blocks[start:], served.tip.after(head.depth + start))
        new = self._history[len(self._history) - len(added) :]
        self.requests_by_source.update(self._present.keys())
        self._charge_reply(new)
        self._reply_usd = verdict.output_usd or 0
        self._charge(verdict, len(new) if self._requests else 0)

    def costs(self) -> list[SegmentCost]:
        """Copies, as of the latest request."""
        self._close(self._head)
        self._close(self._history)
        last_reply = SegmentCost("assistant", None, None, self._id, output_usd=self._reply_usd)
        return [*map(replace, self._costs.values()), *([last_reply] if self._reply_usd else [])]

    def _charge(self, verdict: Verdict, appended: int) -> None:
        served, prompt = verdict.served, self._sizes.prompt
        prices = token_prices(served)
        read_price, extra = (prices.read, prices.missed - prices.read) if prices.unit == "usd" else (0.0, 0.0)
        self._requests += 1
        self._number = verdict.number
        self._read_price += read_price
        missed = left = max(prompt - served.read, 0)
        sent_before = []
        for index, each in enumerate(chain(reversed(self._history), reversed(self._head))):
            if left <= 0:
                break
            tokens = min(each.tokens, left)
            left -= tokens
            each.cost.computed += tokens
            each.cost.usd += tokens * extra
            if index >= appended:
                sent_before.append((each.cost, tokens))

        # A server's own tool loop is billed for more than the prompt, and may lose more.
        unlogged = (served.cost or 0) - prompt * read_price - missed * extra
        if served.prompt > prompt or unlogged > 1e-9:
            cost = self._cost_of(b"", _NOT_LOGGED, None)
            cost.usd += unlogged
            cost.carried += served.prompt - prompt
            cost.computed += served.prompt - served.read - missed
        if verdict.loss is not None and (lost_usd := verdict.lost_usd):
            shares = [share for share in sent_before if share[1]] or [(self._cost_of(b"", _NOT_LOGGED, None), 1)]
            whole = sum(tokens for _, tokens in shares)
            for cost, tokens in shares:
                cost.lost_usd += lost_usd * tokens / whole

    def _charge_reply(self, new: list[_Carried]) -> None:
        """The last request's output is what this one sends back."""
        if not self._reply_usd:
            return
        reply = [each for each in new if each.cost.segment is not None and each.cost.segment.role == "assistant"]
        if whole := sum(each.tokens for each in reply):
            for each in reply:
                each.cost.output_usd += self._reply_usd * each.tokens / whole
        else:
            self._cost_of(b"reply", "assistant", None).output_usd += self._reply_usd

    def _replace_head(self, tip: Node) -> None:
        self._drop(self._head)
        self._head, left = [], self._sizes.head_tokens
        nodes = tip.after(0)
        logged = min(round(tip.offset * self._sizes.tokens_per_byte), left)
        # Rounding alone can leave a token or two over.
        if left - logged > len(nodes):
            self._head.append(self._carry(self._cost_of(b"", _NOT_LOGGED, None), left - logged))
        else:
            logged = left
        for node in nodes:
            tokens = logged * node.offset // tip.offset - logged * node.parent.offset // tip.offset
            # A tool or a block that is edited in place stays one item.
            key = f"{node.segment.part} {node.segment.name or node.position}".encode()
            self._head.append(self._carry(self._cost_of(key, source_of(node), node.segment), tokens))

    def _carry_block(self, block: Block, node: Node) -> _Carried:
        cost = self._costs.get(block.serial)
        if cost is None:
            segment = block.segment
            cost = self._cost_of(block.serial, source_of(node), segment)
            if segment.kind == "tool_use":
                self._calls[segment.call] = segment
            elif segment.kind == "tool_result":
                cost.label = self._calls.get(segment.call)
        return self._carry(cost, block.tokens)

    def _cost_of(self, key: int | bytes, source: str, segment: Segment | None) -> SegmentCost:
        if key not in self._costs:
            self._costs[key] = SegmentCost(source, segment, None, self._id)
        return self._costs[key]

    def _carry(self, cost: SegmentCost, tokens: int) -> _Carried:
        cost.tokens = max(cost.tokens, tokens)
        self._present[cost.source] += 1
        return _Carried(cost, tokens, self._requests, self._read_price)

    def _drop(self, carried: list[_Carried]) -> None:
        if carried:
            self._close(carried)
            self._present -= Counter(each.cost.source for each in carried)

    def _close(self, carried: list[_Carried]) -> None:
        """Charge the reads since each was last charged."""
        for each in carried:
            cost, requests = each.cost, self._requests - each.since_requests
            cost.requests += requests
            cost.carried += each.tokens * requests
            cost.usd += each.tokens * (self._read_price - each.since_read_price)
            cost.last_request = self._number
            each.since_requests, each.since_read_price = self._requests, self._read_price


class SourceCosts:
    """Takes a log's verdicts in order. Its sources add up to the cost of the input."""

    def __init__(self, log: TrackedLog) -> None:
        self._log = log
        self._conversations: dict[str, _Conversation] = {}
        self._is_priced = False

    def add(self, verdict: Verdict) -> None:
        if not verdict.request.answered:
            return
        if verdict.conversation not in self._conversations:
            self._conversations[verdict.conversation] = _Conversation(self._log, verdict.conversation)
        self._conversations[verdict.conversation].add(verdict)
        self._is_priced = self._is_priced or verdict.cost_usd is not None

    def result(self, with_segments: bool = False) -> list[SourceCost]:
        """Costliest first."""
        segments: defaultdict[str, list[SegmentCost]] = defaultdict(list)
        requests: Counter[str] = Counter()
        for conversation in self._conversations.values():
            requests.update(conversation.requests_by_source)
            for cost in conversation.costs():
                segments[cost.source].append(cost)
        return merged_sources(
            SourceCost(
                source=source,
                requests=requests[source],
                tokens=sum(cost.tokens for cost in costs),
                carried=sum(cost.carried for cost in costs),
                computed=sum(cost.computed for cost in costs),
                usd=sum(cost.usd for cost in costs) if self._is_priced else None,
                lost_usd=sum(cost.lost_usd for cost in costs),
                output_usd=sum(cost.output_usd for cost in costs),
                segments=sorted(filter(lambda cost: cost.carried, costs), key=_weight) if with_segments else [],
            )
            for source, costs in segments.items()
        )


def merged_sources(costs: Iterable[SourceCost]) -> list[SourceCost]:
    """One for each source, the costliest first."""
    sums: dict[str, SourceCost] = {}
    for cost in costs:
        sums[cost.source] = sums[cost.source] + cost if cost.source in sums else cost
    return sorted(sums.values(), key=_weight)


def cost_by_source(log: TrackedLog, verdicts: Iterable[Verdict]) -> list[SourceCost]:
    """With the single segments of each."""
    costs = SourceCosts(log)
    for verdict in verdicts:
        costs.add(verdict)
    return costs.result(with_segments=True)


def _weight(cost: SourceCost | SegmentCost) -> tuple[float, int, int]:
    return -(cost.usd or 0), -cost.computed, -cost.carried
