"""A prompt to scale, with the entries that its conversation had stored before it. Every position is in tokens."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from inspector.tracker.cache import CacheResult, earliest_reached, size_of
from inspector.tracker.prompt import Node, Segment
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views.chain_rows import ChainRow

EntryState = Literal["read", "alive", "expired", "differs", "out of reach", "missed", "other cache"]
"""`missed` could have been read and was not. `other cache` was stored under another model or other settings."""

# Older requests' entries are left out, so that a key costs the same in a long conversation.
EARLIER_REQUESTS = 60
_NEW_KINDS = ("inserted", "appended")


class Block(NamedTuple):
    """One segment, or a run of segments that are each too small to draw."""

    start: int
    end: int
    first: Segment | None
    """None for a part that is not logged."""
    segments: int
    sent_before: bool


class StoredEntry(NamedTuple):
    """A prefix that the cache held."""

    tokens: int
    state: EntryState


class Reach(NamedTuple):
    """A marker, and how far back it finds an entry."""

    start: int
    marker: int


class CachePicture(NamedTuple):
    """What one request found in the cache."""

    scale: int
    """The longest of the prompt and the entries."""
    blocks: list[Block]
    boundary: int
    divergence: int | None
    markers: list[Reach]
    entries: list[StoredEntry]
    """The one that says most about this request comes first."""


def cache_picture(
    verdict: Verdict, rows: Sequence[ChainRow], earlier: Sequence[CacheResult], most_blocks: int
) -> CachePicture:
    """`rows` are the verdict's chain, and `earlier` its conversation's answered requests, oldest first."""
    served = verdict.served
    at = served.token_map.at
    prompt = max(size_of(served), at(served.tip.offset), 1)
    reaches = [(earliest_reached(node, served.route.rules), node) for node, _ in served.markers]
    if served.route.rules.kind == "marker":
        # A fork's first request follows one of another conversation.
        recent = earlier[-EARLIER_REQUESTS:] or list(filter(None, [verdict.previous]))
        entries = _marker_entries(verdict, recent, reaches)
    else:
        entries = _automatic_entries(verdict)
    if served.read and all(entry.state != "read" for entry in entries):
        entries.append(StoredEntry(served.read, "read"))
    return CachePicture(
        scale=max([prompt, *(entry.tokens for entry in entries)]),
        blocks=_blocks(verdict, rows, prompt / most_blocks),
        boundary=min(served.read, prompt),
        divergence=at(served.shared.offset) if verdict.edits else None,
        markers=[Reach(at(start.offset), at(node.offset)) for start, node in reaches if served.request.markers_logged],
        entries=_most_telling_first(entries),
    )


def _blocks(verdict: Verdict, rows: Sequence[ChainRow], smallest: float) -> list[Block]:
    # A first request has no chain to be compared with, so what it lost is taken to follow what it read.
    shared = verdict.served.read + verdict.lost_tokens if verdict.previous is None else 0
    blocks: list[Block] = []
    start = end = count = 0
    first: Segment | None = None
    kind: tuple[object, bool] = None, False
    for row in rows:
        if row.now is None and row.kind != "unlogged":
            continue
        segment = row.now.segment if row.now else None
        sent_before = row.kind not in _NEW_KINDS or end < shared
        # Small segments of one part are drawn as one block, and a large one is of a kind of its own.
        row_kind = (segment.part if segment and row.tokens < smallest else end, sent_before)
        if row_kind != kind:
            if count:
                blocks.append(Block(start, end, first, count, sent_before=kind[1]))
            start, count, first, kind = end, 0, segment, row_kind
        end += row.tokens
        count += 1
    if count:
        blocks.append(Block(start, end, first, count, sent_before=kind[1]))
    return blocks


class _Use(NamedTuple):
    """An entry, with the request that last wrote or read it."""

    node: Node
    lifetime: int
    by: CacheResult


def _last_uses(earlier: Sequence[CacheResult]) -> Iterator[_Use]:
    uses: dict[bytes, _Use] = {}
    for served in earlier:
        if served.read and served.predicted_node and served.predicted_node.key in uses:
            uses[served.predicted_node.key] = uses[served.predicted_node.key]._replace(by=served)
        if served.read or served.write:
            uses.update((node.key, _Use(node, lifetime, served)) for node, lifetime in served.markers)
    return iter(uses.values())


def _marker_entries(
    verdict: Verdict, earlier: Sequence[CacheResult], reaches: list[tuple[Node, Node]]
) -> list[StoredEntry]:
    entries = []
    for use in _last_uses(earlier):
        tokens = use.by.token_map.at(use.node.offset)
        state = _state(use, verdict, reaches)
        if state == "read":
            entries.append(StoredEntry(verdict.served.read, state))
        elif tokens >= use.by.route.rules.minimum:
            entries.append(StoredEntry(tokens, state))
    return entries


def _state(use: _Use, verdict: Verdict, reaches: list[tuple[Node, Node]]) -> EntryState:
    served, node = verdict.served, use.node
    if served.tip.up_to(node.depth).key != node.key:
        return "differs"
    if served.as_predicted and served.read and served.predicted_node and served.predicted_node.key == node.key:
        return "read"
    if use.by.route.entries[node.segment.part] is not served.route.entries[node.segment.part]:
        return "other cache"
    if _outlived(use.by, served, use.lifetime):
        return "expired"
    if served.token_map.at(node.offset) <= served.read:
        return "alive"
    in_reach = any(start.depth <= node.depth <= marker.depth for start, marker in reaches)
    return "missed" if in_reach or not served.request.markers_logged else "out of reach"


def _outlived(then: CacheResult, now: CacheResult, lifetime: int) -> bool:
    if then.request.time is None or now.request.time is None:
        return False
    return now.request.time - max(then.request.time, now.request.warmed_at or 0) > lifetime


def _automatic_entries(verdict: Verdict) -> list[StoredEntry]:
    """Such a cache holds the previous prompt, and serves any prefix of it."""
    if verdict.previous is None or verdict.cause == "too_short":
        return []
    state: EntryState = "missed" if verdict.loss else "read"
    if verdict.cause == "expired":
        state = "expired"
    elif verdict.cause in ("model", "settings"):
        state = "other cache"
    elif verdict.edits:
        state = "differs"
    return [StoredEntry(size_of(verdict.previous), state)]


def _most_telling_first(entries: list[StoredEntry]) -> list[StoredEntry]:
    """The one read, then the longest in each other state, then the rest from the longest."""
    by_length = sorted(entries, key=lambda entry: (entry.state != "read", -entry.tokens))
    longest: dict[EntryState, StoredEntry] = {}
    for entry in by_length:
        longest.setdefault(entry.state, entry)
    return sorted(by_length, key=lambda entry: entry is not longest[entry.state] or entry.state == "alive")
