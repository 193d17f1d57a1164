"""The pieces that a prompt is made of."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

Part = Literal["tools", "system", "messages"]

# Content that changes how the whole prompt is rendered, wherever it stands.
IMAGES = 1
CITATIONS = 2


class Place(NamedTuple):
    """A position in a request's own `tools`, `system` or `messages` array."""

    part: Part
    position: int
    name: str | None = None

    def __str__(self) -> str:
        return f"{self.part}[{self.position}]" + (f" ({self.name})" if self.name else "")


class Origin(Struct, frozen=True, order=True, array_like=True, gc=False):
    """The log line that a segment came from. The tracker only hands it back."""

    path: str
    offset: int


class Segment(Struct, frozen=True, gc=False, array_like=True):
    """One tool definition, system block or content block, without its text."""

    digest: bytes
    part: Part
    role: str
    kind: str
    """`tool`, `text`, `thinking`, `tool_use`, `tool_result`, `image`, `compaction`, `unlogged`, or the block's type."""
    name: str
    """The tool that is defined or called."""
    size: int
    """Bytes that the model reads as text."""
    opening: bytes
    boilerplate: bool
    """Text that agents repeat, such as a reminder. It pairs no requests and is no survivor."""
    origin: Origin | None = None
    call: str = ""
    """The id that ties a tool call to its result."""

    @property
    def preview(self) -> str:
        return " ".join(self.opening.decode(errors="ignore").split())

    def without_text(self) -> "Segment":
        """Fit to be stored: the digest and the origin still find the text in its log."""
        return replace(self, opening=b"")

    @property
    def is_prompt(self) -> bool:
        """Whether a person typed it, as far as a log can tell."""
        return self.role == "user" and self.kind == "text" and not self.boilerplate


class Marker(NamedTuple):
    """A cache marker that closes the first `count_before` segments of its message or history."""

    count_before: int
    lifetime: int = 0
    """Seconds, or 0 for the provider's default."""


class Message(Struct, frozen=True, gc=False, cache_hash=True, array_like=True):
    """One element of a request's `tools`, `system` or `messages` array."""

    segments: tuple[Segment, ...]
    markers: tuple[Marker, ...] = ()
    features: int = 0
    plain: bool = False
    """Sent as a string and not as a list of blocks."""
    resets: bool = False
    """The provider ignores the messages before this one."""
    billing: str = ""
    """Claude Code's billing block, which is not content where it comes first."""
