"""Claude Code's session transcripts, with their subagents and forks."""

from inspector.logs.claude_code.content import recall
from inspector.logs.claude_code.header import header, recognises
from inspector.logs.claude_code.reader import TranscriptReader
from inspector.logs.claude_code.threads import AGENT
from inspector.logs.reader import Format

FORMAT = Format(AGENT, recognises, TranscriptReader, header, recall)
