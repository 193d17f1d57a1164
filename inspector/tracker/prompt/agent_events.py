"""What an agent's own records say happened between two of its calls."""

from typing import NamedTuple


class AgentEvent(NamedTuple):
    """Something that the agent logged and that is no part of the prompt, such as a restart."""

    name: str
    detail: str = ""
