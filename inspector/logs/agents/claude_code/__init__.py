"""Claude Code's session transcripts, with their subagents and forks."""

from inspector.logs.agents.claude_code.header import header, recognises
from inspector.logs.agents.claude_code.reader import TranscriptReader
from inspector.logs.agents.claude_code.segments import recall
from inspector.logs.agents.claude_code.threads import AGENT
from inspector.logs.base import Format

FORMAT = Format(AGENT, recognises, TranscriptReader, header, recall)
