"""What an agent's own records say happened between two of its calls, and since the last."""

from typing import Literal, NamedTuple

EventName = Literal[
    "restart",  # A new process took the session up.
    "first_tool_load",  # The conversation's first deferred tool was loaded.
    "hook_context",  # A turn ended in which a tool hook had added text. The detail is the hook's name.
    "thinking_toggle",  # This turn's prompt has thinking settings and the last one had none, or the reverse.
    "task_notification",
    "desktop_prompt",  # A prompt was typed in the desktop app.
    "tools_removed",  # Deferred tools were withdrawn.
    "api_error",
    "instructions_edited",  # A turn ended in which the agent edited its instructions or memory.
    "turn_settings",  # The sandbox, approvals or the like changed.
    "mode_changed",  # As from planning to building. The detail is the new mode.
    "tools_changed",  # The logged size of the tool definitions changed.
    "session_copied",  # A rewind or a fork gave the session a new id.
    "subagent_announced",  # This turn passes on the result of a subagent.
]

Activity = Literal["working", "waiting", "ended"]
"""What a session is doing, as of its last record. `waiting` is for the user."""


class AgentEvent(NamedTuple):
    """Something that the agent logged and that is no part of the prompt, such as a restart."""

    name: EventName
    detail: str = ""
