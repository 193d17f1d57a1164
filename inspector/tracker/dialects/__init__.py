"""Request bodies to segments, and usage to counts: one module an API.

Only bytes that were not seen before are decoded. A count that is not reported is None, and never zero.
"""

from inspector.tracker.dialects.anthropic_usage import AnthropicUsage
from inspector.tracker.dialects.body import Body, count, field
from inspector.tracker.dialects.parser import BodyParser, Exchange, settings_of
from inspector.tracker.dialects.replies import reply_text
from inspector.tracker.dialects.responses import is_hosted_call
from inspector.tracker.dialects.streams import assemble, assemble_events

__all__ = [
    "AnthropicUsage",
    "Body",
    "BodyParser",
    "Exchange",
    "assemble",
    "assemble_events",
    "count",
    "field",
    "is_hosted_call",
    "reply_text",
    "settings_of",
]
