"""What one file's records say besides the prompt: events that can explain a break, and what the session is doing."""

import re
from typing import Any

from inspector.logs.agents.claude_code.records import Payload, Row
from inspector.tracker.dialects import field
from inspector.tracker.prompt import Activity, AgentEvent, EventName, Json, Segment

_RESUME_HOOK = "SessionStart:resume"
# A resumed session closes an unanswered prompt with this reply.
_RESUME_REPLY = "No response requested."
_TOOL_HOOKS = ("PreToolUse", "PostToolUse")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write")
_INSTRUCTION_FILE = re.compile(rb'(?:CLAUDE(?:\.local)?|[/\\]memory[/\\][^"]{0,100})\.md"')
_ASKING_TOOLS = ("AskUserQuestion", "ExitPlanMode")
_EXIT_COMMANDS = (b"<command-name>/exit<", b"<command-name>/quit<")
# The agent has nothing to answer after these.
_LOCAL_TEXT = (b"<local-command-", b"<bash-", b"[Request interrupted by", b"Caveat: The messages below")


class FileEvents:
    """Is shown a file's own records in order, and none that it copies from another."""

    def __init__(self) -> None:
        self.activity: Activity = "waiting"
        self._since_call: dict[EventName, str] = {}
        self._at_turn_end: dict[EventName, str] = {}
        self._has_loaded_tool = False
        self._turn_thinks: bool | None = None
        self._prompt_thinks: bool | None = None

    def take(self) -> tuple[AgentEvent, ...]:
        """The events since the previous call."""
        if self._prompt_thinks != self._turn_thinks:
            if self._turn_thinks is not None:
                self.add("thinking_toggle")
            self._turn_thinks = self._prompt_thinks
        if not self._since_call:
            return ()
        events = tuple(AgentEvent(name, detail) for name, detail in self._since_call.items())
        self._since_call.clear()
        return events

    def add(self, name: EventName, detail: str = "") -> None:
        self._since_call[name] = detail

    def on_result(self, opening: bytes, content: Any) -> None:
        self.activity = "working"
        # A block that is not text is hashed as JSON, so few results need a closer look.
        if opening[:1] == b"{" and not self._has_loaded_tool and _loads_tool(content):
            self._has_loaded_tool = True
            self.add("first_tool_load")

    def on_user_text(self, row: Row, opening: bytes) -> None:
        self._prompt_thinks = row.thinkingMetadata is not None
        if row.isMeta or row.isCompactSummary:
            return
        self._since_call |= self._at_turn_end
        self._at_turn_end.clear()
        if opening.startswith(b"<task-notification>"):
            self.add("task_notification")
        if row.entrypoint == "claude-desktop":
            self.add("desktop_prompt")
        if opening.startswith(_EXIT_COMMANDS):
            self.activity = "ended"
        elif not opening.startswith(_LOCAL_TEXT):
            self.activity = "working"
        elif self.activity != "ended":
            self.activity = "waiting"

    def on_attachment(self, attachment: Json) -> None:
        kind = attachment.get("type")
        self.on_hook(attachment.get("hookName"))
        if kind == "hook_additional_context" and str(attachment.get("hookEvent")).startswith(_TOOL_HOOKS):
            self._at_turn_end["hook_context"] = str(attachment.get("hookName") or attachment["hookEvent"])
        elif kind == "deferred_tools_delta" and attachment.get("removedNames"):
            self.add("tools_removed")

    def on_hook(self, name: object) -> None:
        if name == _RESUME_HOOK:
            self.add("restart")

    def on_reply_line(self, last_block: Segment, stop_reason: str | None) -> None:
        if last_block.kind != "tool_use":
            goes_on = stop_reason in ("tool_use", "pause_turn") or last_block.kind == "thinking"
            self.activity = "working" if goes_on else "waiting"
            return
        self.activity = "waiting" if last_block.name in _ASKING_TOOLS else "working"
        edits_markdown = last_block.name in _EDITING_TOOLS and b'.md"' in last_block.opening
        if edits_markdown and _INSTRUCTION_FILE.search(last_block.opening):
            self._at_turn_end["instructions_edited"] = ""

    def on_local_reply(self, payload: Payload | None) -> None:
        """A reply that Claude Code wrote itself: an error, or the end of a turn that a resume found open."""
        content = payload and payload.content
        text = field(content[0], "text") if isinstance(content, list) and content else content
        self.add("restart" if text == _RESUME_REPLY else "api_error")
        self.activity = "waiting"


def _loads_tool(content: Any) -> bool:
    for block in content:
        result = field(block, "content")
        if isinstance(result, list) and any(field(each, "type") == "tool_reference" for each in result):
            return True
    return False
