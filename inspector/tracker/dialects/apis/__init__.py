"""One module an API: how its bodies are laid out, and how it reports usage."""

from inspector.tracker.dialects.apis import anthropic, chat, converse, gemini, responses
from inspector.tracker.dialects.apis.anthropic_usage import AnthropicUsage
from inspector.tracker.dialects.apis.responses import is_hosted_call

# The first that recognises a body reads it. Chat comes last because it also reads plain Messages blocks.
DIALECTS = (gemini.DIALECT, responses.DIALECT, converse.DIALECT, anthropic.DIALECT, chat.DIALECT)

__all__ = ["DIALECTS", "AnthropicUsage", "anthropic", "chat", "is_hosted_call", "responses"]
