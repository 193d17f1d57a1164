"""Which tokens a conversation had sent before, and so which of them a read of some length loses."""

from inspector.tracker.cache.automatic_cache import system_first
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.edits import Edit, unchanged_bytes
from inspector.tracker.prompt import ROOT, DigestMemo, Node

# Counts wobble by a few tokens at a marker, and a segment that ends within them was served.
_BOUNDARY_SLACK = 8

Spans = list[tuple[int, int]]


def sent_before(served: CacheResult, previous: CacheResult, edits: tuple[Edit, ...], memo: DigestMemo) -> Spans:
    """The stretches of this prompt, in tokens, that the previous request had sent too."""
    if not edits:
        return [(0, min(size_of(previous), size_of(served)))]
    known = {node.segment.digest for node in previous.tip.after(served.shared.depth)}
    changed = {new: old for edit in edits for old, new in edit.changed_in_place()}
    bounds = [-1, served.shared.offset]
    for node in served.tip.after(served.shared.depth):
        start, end = node.parent.offset, node.offset
        if node.segment.digest in known:
            if bounds[-1] == start:
                bounds[-1] = end
            else:
                bounds += start, end
        elif node in changed:
            same = unchanged_bytes(changed[node].segment, node.segment, memo)
            bounds += start, start + same.start, end - same.end, end
    tokens = [0, *served.token_map.at_each(bounds[1:])]
    return list(zip(tokens[::2], tokens[1::2], strict=True))


def size_of(served: CacheResult) -> int:
    """The prompt's tokens, also where usage adds up several passes over it."""
    usage = served.request.usage
    return min(served.token_map.at(served.tip.offset), served.prompt) if usage and usage.summed else served.prompt


def lost_beyond(read: int, spans: Spans) -> int:
    lost = 0
    for start, end in spans:
        if end > read:
            lost += end - max(start, read)
    return lost


def boundary_of(served: CacheResult) -> Node | None:
    """The last segment that the cache served whole. The root stands for a read that ends before the first."""
    if not served.read:
        return None
    if served.predicted_node is not None and served.as_predicted:
        return served.predicted_node
    slack = 1 if served.route.rules.kind == "local" else _BOUNDARY_SLACK
    offset, head = served.token_map.offset_of(served.read + slack), served.request.head.tip
    if served.route.rules.system_first and offset < head.offset:
        last = ROOT
        for node in system_first(head):
            offset -= node.segment.size
            last = node if offset >= 0 else last
        return last
    return served.tip.within(offset)
