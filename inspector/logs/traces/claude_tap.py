"""The logs of claude-tap, which stamps a record when its response ends."""

from inspector.logs.base import Format, Record, Shows, rotated_header, times
from inspector.logs.traces.envelope import decode_envelope, holds_a_body
from inspector.logs.traces.reader import reader_of
from inspector.tracker.dialects import Exchange


def _exchange(data: bytes) -> Exchange | None:
    record = decode_envelope(data)
    if (call := record.sent_and_body()) is None:
        return None
    sent, body = call
    end = times.seconds(record.timestamp)
    return Exchange(
        body=body,
        response=record.answer(),
        url=sent.url or (record.upstream_base_url or "").rstrip("/") + (sent.path or ""),
        time=None if end is None else end - max(record.duration_ms or 0, 0) / 1000,
        headers=sent.headers,
    )


def _recognises(record: Record) -> bool:
    return holds_a_body(record) and ("path" in record["request"] or "duration_ms" in record)


FORMAT = Format(
    name="claude-tap",
    recognises=_recognises,
    reader=reader_of(_exchange),
    header=rotated_header(lambda record: record.get("timestamp")),
    rotates=True,
    shows=Shows.REQUESTS,
)
