"""Where a segment came from, in the words of `report --by source`."""

from inspector.tracker.prompt.chain import Node

# A result follows its call within one turn. The limit keeps a result whose call is gone from walking the whole chain.
_CALL_WITHIN = 200


def source_of(node: Node) -> str:
    """`tools`, `system`, `not logged`, `user`, `assistant`, `thinking`, `call:X`, `result:X` or `attachment:X`."""
    segment = node.segment
    if segment.kind == "unlogged":
        return "not logged"
    if segment.part != "messages":
        return segment.part
    if segment.kind == "thinking":
        return "thinking"
    if segment.kind == "tool_use":
        return f"call:{segment.name}"
    if segment.kind == "tool_result":
        return f"result:{segment.name or _tool_called(node) or 'unknown'}"
    if segment.role == "assistant":
        return "assistant"
    if segment.kind == "attachment" or (segment.boilerplate and segment.kind == "text" and segment.name):
        return f"attachment:{segment.name}"
    if segment.kind not in ("text", "compaction"):
        return f"attachment:{segment.kind}"
    return "user" if segment.role == "user" else "system"


def _tool_called(result: Node) -> str:
    node, limit = result.parent, max(result.depth - _CALL_WITHIN, 0)
    while node.depth > limit:
        if node.segment.kind == "tool_use" and node.segment.call == result.segment.call:
            return node.segment.name
        node = node.parent
    return ""
