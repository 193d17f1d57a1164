"""Segments that a transcript has and a request has not: titles, and text known to be the agent's own."""

from re import Pattern

from msgspec.structs import replace

from inspector.tracker.prompt import DigestMemo, Message, Segment


def title_segment(memo: DigestMemo, text: object) -> Segment | None:
    """For `Thread.title`; None if there is no text."""
    return memo.segment("messages", "user", "title", str(text).encode()) if text else None


def mark_injected(message: Message, opening: Pattern[bytes] | None = None, attachment: str = "") -> Message:
    """Keep text that the agent put in the user's role from passing for a prompt. No digest changes.

    With `opening`, only text that matches it is the agent's. `attachment` is its kind, where the log names one.
    """
    segments = tuple(
        replace(segment, boilerplate=True, name=attachment) if _is_injected(segment, opening) else segment
        for segment in message.segments
    )
    return message if segments == message.segments else replace(message, segments=segments)


def _is_injected(segment: Segment, opening: Pattern[bytes] | None) -> bool:
    if segment.role != "user" or segment.kind != "text":
        return False
    return opening is None or opening.match(segment.opening) is not None
