"""Whether two requests look like the work of one agent, or of one session."""

from inspector.tracker.prompt import Head, Node, Request, Segment

# A block that changed in place still opens alike and is within a fifth of its size, or else keeps nearly its size.
_OPENING_BYTES = 12
_SIZE_TOLERANCE = 0.2
_NEARLY_THE_SAME_SIZE = 0.01


def own_words(request: Request, tip: Node) -> list[Segment]:
    """The messages' segments, without the text that agents repeat everywhere."""
    return [node.segment for node in tip.after(request.head.tip.depth) if not node.segment.boilerplate]


def has_reply(segments: list[Segment]) -> bool:
    return any(segment.role == "assistant" for segment in segments)


def same_session(before: Request, now: Request) -> bool:
    """True unless both name a session, and not the same one."""
    return not before.session or not now.session or before.session == now.session


def similar_heads(old: Head, new: Head) -> bool:
    """Mostly the same tools and system prompt."""
    if old.tip.key == new.tip.key:
        return True
    return mostly_alike([node.segment for node in old.tip.after(0)], [node.segment for node in new.tip.after(0)])


def mostly_alike(old: list[Segment], new: list[Segment]) -> bool:
    """Whether over half of the bytes are in blocks that both have, perhaps edited."""
    if not old or not new:
        return not old and not new
    sizes = {_name(segment): segment.size for segment in old}
    unnamed = [segment.size for segment in old if not segment.name]
    alike = 0
    for segment in new:
        opens_alike = abs(sizes.get(_name(segment), 0) - segment.size) < segment.size * _SIZE_TOLERANCE
        if opens_alike or any(nearly_the_same_size(size, segment.size) for size in unnamed):
            alike += segment.size
    return 2 * alike > max(sum(segment.size for segment in side) for side in (old, new))


def nearly_the_same_size(old: int, new: int) -> bool:
    return abs(old - new) <= old * _NEARLY_THE_SAME_SIZE


def _name(segment: Segment) -> str | bytes:
    return segment.name or segment.opening[:_OPENING_BYTES]
