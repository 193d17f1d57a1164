"""Claude Code's session transcripts, with their subagents and forks.

A request is exact where an `api-request` record logs it, and is rebuilt from the tree of records elsewhere.
"""

from pathlib import Path

from inspector.logs.agents.claude_code.header import header, recognises
from inspector.logs.agents.claude_code.reader import TranscriptReader
from inspector.logs.agents.claude_code.segments import recall
from inspector.logs.agents.claude_code.threads import AGENT
from inspector.logs.base import Format, path_setting


def folders() -> list[Path]:
    if chosen := path_setting("CLAUDE_CONFIG_DIR"):
        return [chosen / "projects"]
    config = path_setting("XDG_CONFIG_HOME") or Path.home() / ".config"
    return [Path.home() / ".claude" / "projects", config / "claude" / "projects"]


FORMAT = Format(
    AGENT, recognises, TranscriptReader, header=header, recall=recall, folders=folders, seldom_needs_text=True
)
