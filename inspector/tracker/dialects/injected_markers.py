"""LiteLLM's `cache_control_injection_points`: markers that it adds to a request after the caller has built it."""

from collections.abc import Sequence

from msgspec.structs import replace

from inspector.tracker.prompt import Json, Marker, Message, lifetime


def inject_markers(
    points: Sequence[Json], tools: list[Message], system: list[Message], messages: list[Message], first_position: int
) -> None:
    """Mark the parsed pieces in place. `first_position` is how many of `system` are in the body's `messages`."""
    system_places = [(system, index) for index in range(len(system))]
    message_places = [(messages, index) for index in range(len(messages))]
    indexed = system_places[:first_position] + message_places
    for point in points:
        if point.get("location") == "tool_config":
            places = [(tools, len(tools) - 1)] if tools else []
        elif point.get("index") is not None:
            index = int(point["index"])
            places = [indexed[index]] if -len(indexed) <= index < len(indexed) else []
        else:
            places = [place for place in system_places + message_places if _role(*place) == point.get("role")]
        for pieces, index in places:
            piece = pieces[index]
            if not piece.markers:
                pieces[index] = replace(piece, markers=(Marker(len(piece.segments), lifetime(point.get("control"))),))


def _role(pieces: list[Message], index: int) -> str | None:
    segments = pieces[index].segments
    return segments[0].role if segments else None
