"""One model call, as every API and log format is turned into it."""

from typing import Literal

from msgspec import Struct

from inspector.tracker.prompt.agent_events import AgentEvent
from inspector.tracker.prompt.head import Head
from inspector.tracker.prompt.history import History
from inspector.tracker.prompt.segments import Segment
from inspector.tracker.prompt.usage import Diagnosis, Usage

Settings = tuple[tuple[str, str], ...]


class Source(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Where in a log a request was recorded."""

    path: str
    line: int


class Thread(Struct, frozen=True, gc=False):
    """A conversation that the log itself names."""

    id: str
    agent: str = ""
    project: str = ""
    title: Segment | None = None
    """A segment, so that its text can be fetched from the log like any other."""
    parent: str | None = None
    """The thread whose subagent or side call this is."""
    forked_from: str | None = None
    """The thread whose latest request this one's first follows."""
    version: str = ""
    """Of the agent's program, where the log names it."""


class Request(Struct, frozen=True, eq=False, gc=False):
    """One model call: what was sent, when and by whom, and what the provider reported."""

    head: Head
    history: History
    model: str = ""
    time: float | None = None
    """Its start, in epoch seconds."""
    usage: Usage | None = None
    id: str | None = None
    """The response's."""
    source: Source | None = None
    thread: Thread | None = None
    """None leaves the tracker to tell the conversation from the content."""
    markers_logged: bool = True
    """If not, the head and the last segment are taken to be marked."""
    settings: Settings = ()
    """Sorted pairs, such as `("effort", "high")`."""
    status: int | None = None
    pending: bool = False
    """Sent and not yet answered. A later request with the same `source` replaces it."""
    host: str = ""
    provider: str = ""
    """As the log names it, or the host that a gateway chose."""
    session: str = ""
    subagent_id: str = ""
    """An id that sets a subagent apart within its session."""
    cache_key: str = ""
    follows: str | None = None
    """The response that a request with only new messages continues."""
    automatic_marker: int | None = None
    """The lifetime of a request-level marker; 0 for the default."""
    markers: tuple[tuple[int, int], ...] = ()
    """Markers logged apart from the content: how many segments each closes, head included, and its lifetime."""
    recorded_edit: Literal["compaction", "rewrite"] | None = None
    """What the log says happened since the previous request."""
    warmed_at: float | None = None
    """When a keep-alive call last refreshed this conversation's cache."""
    first_byte: float = 0
    """Seconds until the response began, from when its entries can be read."""
    diagnosis: Diagnosis | None = None
    local: bool = False
    """The response shows a local inference server."""
    errored: bool = False
    """The response is an error with no usage, whatever its status."""
    rebuilt_by: str = ""
    """How a reader rebuilt it. Two methods spell one history differently, so their chains are not compared."""
    events: tuple[AgentEvent, ...] = ()
    """What the agent recorded since the previous request."""
    takes_markers: bool = False
    """Its API caches only up to markers, whatever the model."""
    asks_for_summary: bool = False
    """It was sent to an endpoint that compacts a history."""
    reply: str = ""
    """The response's text, where it called no tool. It is how a summary is followed into the next request."""

    @property
    def failed(self) -> bool:
        return self.errored or (self.status is not None and self.status >= 400)

    @property
    def answered(self) -> bool:
        """Whether it writes to the cache and becomes its conversation's previous request."""
        return not (self.pending or self.failed)
