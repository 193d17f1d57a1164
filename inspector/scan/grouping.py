"""Which streams belong together as one log."""

from collections.abc import Iterable

from inspector.logs import Stream

Streams = tuple[Stream, ...]
"""The streams of one log, in reading order. The first one's id names the log."""


def reading_order(stream: Stream) -> tuple[tuple[float, ...], str]:
    return stream.header.order, stream.id


def group(streams: Iterable[Stream]) -> list[Streams]:
    """Join the streams of one format that share a name, directly or through others."""
    streams = list(streams)
    bearers: dict[tuple[str, str], list[Stream]] = {}
    for stream in streams:
        for name in stream.header.names:
            bearers.setdefault((stream.format, name), []).append(stream)
    logs = []
    placed = set()
    for stream in streams:
        members = []
        waiting = [stream]
        while waiting:
            member = waiting.pop()
            if member.id not in placed:
                placed.add(member.id)
                members.append(member)
                for name in member.header.names:
                    waiting += bearers.pop((member.format, name), ())
        if members:
            logs.append(tuple(sorted(members, key=reading_order)))
    return sorted(logs, key=lambda members: members[0].id)
