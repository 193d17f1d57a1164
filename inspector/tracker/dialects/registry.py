"""The table of APIs."""

from inspector.tracker.dialects import anthropic, chat, converse, gemini, responses

# The first that recognises a body reads it. Chat comes last because it also reads plain Messages blocks.
DIALECTS = (gemini.DIALECT, responses.DIALECT, converse.DIALECT, anthropic.DIALECT, chat.DIALECT)
