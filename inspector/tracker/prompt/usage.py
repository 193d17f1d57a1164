"""What a provider reports about a call."""

from typing import NamedTuple

from msgspec import Struct


class Usage(Struct, frozen=True, gc=False):
    """What the provider reported. None is "not reported", which is not zero."""

    prompt: int
    """The whole prompt, cached tokens included."""
    read: int | None = None
    write: int | None = None
    long_write: int = 0
    """The part of `write` with the longer lifetime."""
    summed: bool = False
    """The counts add up several passes of a server-side tool loop, so they measure no prefix."""
    prefill_seconds: float | None = None
    output: int | None = None
    """The reply's tokens, reasoning included."""
    extra_passes: tuple[tuple[str, "Usage"], ...] = ()
    """Passes that are billed beside these counts, such as an advisor's, each with its model if that is another."""
    lifetimes_reported: bool = True
    """If not, `long_write` is unknown, and the request's markers must tell."""


class Diagnosis(NamedTuple):
    """The provider's own reason for a miss."""

    reason: str
    tokens: int | None = None
