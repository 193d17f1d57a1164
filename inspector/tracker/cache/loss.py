"""Which tokens a conversation had sent before, and so which of them a read of some length loses."""

from collections.abc import Iterable

from inspector.tracker.cache.automatic_cache import system_first
from inspector.tracker.cache.result import CacheResult
from inspector.tracker.edits import Edit, unchanged_bytes
from inspector.tracker.prompt import ROOT, DigestMemo, Node

# Counts wobble by a few tokens at a marker, so a loss of up to a block of 128 and a little more shows nothing.
NEGLIGIBLE = 130
# Automatic caches serve in steps of up to this many tokens, so an append can lose as much.
NEGLIGIBLE_AUTOMATIC = 1024
# For the same wobble, a segment that ends this soon after the read was served.
_BOUNDARY_SLACK = 8

Spans = list[tuple[int, int]]


def sent_before(served: CacheResult, edits: tuple[Edit, ...], new: list[Node], memo: DigestMemo) -> Spans:
    """The stretches of an edited prompt, in tokens, that the previous request had sent too: all but its `new` text."""
    changed = {now: was for edit in edits for was, now in edit.changed_in_place()}
    moved = {edit.moved_text.into: edit.moved_text.size for edit in edits if edit.moved_text}
    stretches: Spans = []
    start = 0
    for node in new:
        kept_at_start = kept_at_end = 0
        if node in moved:
            kept_at_start = moved[node]
        elif node in changed:
            kept_at_start, kept_at_end = unchanged_bytes(changed[node].segment, node.segment, memo)
        if not stretches or (node.parent.offset + kept_at_start) > start:
            stretches.append((start, node.parent.offset + kept_at_start))
        start = node.offset - kept_at_end
    stretches.append((start, served.tip.offset))
    spans = in_tokens(served, stretches)
    # A head that is not logged comes before the first byte, and is taken to be the same.
    spans[0] = 0, spans[0][1]
    return spans


def in_tokens(served: CacheResult, stretches: Iterable[tuple[int, int]]) -> Spans:
    """Stretches of a prompt's bytes as stretches of its tokens."""
    tokens = served.token_map.at_each([offset for stretch in stretches for offset in stretch])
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
    rules, head = served.route.rules, served.request.head.tip
    slack = 1 if rules.kind == "local" else _BOUNDARY_SLACK
    offset = served.token_map.offset_of(served.read + slack)
    if not rules.system_first or offset >= head.offset:
        return served.tip.within(offset)
    last = ROOT
    for node in system_first(head):
        offset -= node.segment.size
        if offset < 0:
            break
        last = node
    return last
