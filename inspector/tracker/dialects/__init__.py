"""Request bodies to segments, and usage to counts, for every API.

Only bytes that were not seen before are decoded. A count that is not reported is None, and never zero.
"""

from inspector.tracker.dialects.apis import AnthropicUsage, anthropic, chat, is_hosted_call, responses
from inspector.tracker.dialects.body import Body, Dialect, Layout, count, field, pieces
from inspector.tracker.dialects.parser import BodyParser, Exchange, settings_of
from inspector.tracker.dialects.sdk_objects import body_of, response_of, sent_body, strict_json
from inspector.tracker.dialects.streams import assemble, assemble_events

__all__ = [
    "AnthropicUsage",
    "Body",
    "BodyParser",
    "Dialect",
    "Exchange",
    "Layout",
    "anthropic",
    "assemble",
    "assemble_events",
    "body_of",
    "chat",
    "count",
    "field",
    "is_hosted_call",
    "pieces",
    "response_of",
    "responses",
    "sent_body",
    "settings_of",
    "strict_json",
]
