"""What every agent's reader needs, written once."""

from inspector.logs.agents.common.calls import CompactionMarker, SeenCalls, ZeroWrites, http_status
from inspector.logs.agents.common.decoding import decode_or_link, opening_time
from inspector.logs.agents.common.gemini_parts import is_snapshot, message_of_parts
from inspector.logs.agents.common.messages import add_prompt, result_message, text_message
from inspector.logs.agents.common.segments import mark_injected, title_segment
from inspector.logs.agents.common.side_calls import side_call, side_thread
from inspector.logs.agents.common.thread_reader import Call, ThreadReader, ThreadState

__all__ = [
    "Call",
    "CompactionMarker",
    "SeenCalls",
    "ThreadReader",
    "ThreadState",
    "ZeroWrites",
    "add_prompt",
    "decode_or_link",
    "http_status",
    "is_snapshot",
    "mark_injected",
    "message_of_parts",
    "opening_time",
    "result_message",
    "side_call",
    "side_thread",
    "text_message",
    "title_segment",
]
