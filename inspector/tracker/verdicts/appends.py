"""Requests that need no verdict."""

from msgspec import Struct

from inspector.tracker.cache import CacheResult


class Appends(Struct, frozen=True, gc=False):
    """Answered requests, one after another, that each only appended and read all that the one before had cached.

    They continue one of the `LATELY` answered requests before them, and have its model, head, settings, lifetime and
    rates. Each has reported counts and a time that is no earlier than the last, and none is a break.
    """

    conversation: str
    served: list[CacheResult]
