"""What every agent's reader needs, written once."""

from inspector.logs.agents.common.calls import CompactionMarker, SeenCalls, ZeroWrites
from inspector.logs.agents.common.decoding import decode_or_link
from inspector.logs.agents.common.segments import mark_injected, title_segment
from inspector.logs.agents.common.side_calls import side_call, side_thread

__all__ = [
    "CompactionMarker",
    "SeenCalls",
    "ZeroWrites",
    "decode_or_link",
    "mark_injected",
    "side_call",
    "side_thread",
    "title_segment",
]
