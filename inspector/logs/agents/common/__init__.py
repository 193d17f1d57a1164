"""What every agent's reader needs, written once."""

from inspector.logs.agents.common.calls import CompactionMarker, SeenCalls, ZeroWrites, http_status
from inspector.logs.agents.common.decoding import decode_or_link, opening_time
from inspector.logs.agents.common.segments import mark_injected, title_segment
from inspector.logs.agents.common.side_calls import side_call, side_thread

__all__ = [
    "CompactionMarker",
    "SeenCalls",
    "ZeroWrites",
    "decode_or_link",
    "http_status",
    "mark_injected",
    "opening_time",
    "side_call",
    "side_thread",
    "title_segment",
]
