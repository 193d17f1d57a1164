"""Request bodies to segments, and usage to counts: one module an API."""

from inspector.tracker.dialects import anthropic, chat, converse, gemini, responses

# The first that recognises a body reads it. Chat comes last because it also reads plain Messages blocks.
DIALECTS = (gemini.DIALECT, responses.DIALECT, converse.DIALECT, anthropic.DIALECT, chat.DIALECT)
