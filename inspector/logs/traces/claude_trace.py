"""The logs of claude-trace, which stamps the request and the response each as it begins."""

from inspector.logs.base import Format, Shows, rotated_header, times
from inspector.logs.traces.envelope import decode_envelope, holds_a_body
from inspector.logs.traces.reader import reader_of
from inspector.tracker.dialects import Exchange, field


def _exchange(data: bytes) -> Exchange | None:
    record = decode_envelope(data)
    if (call := record.sent_and_body()) is None:
        return None
    sent, body = call
    start = times.seconds(sent.timestamp or record.timestamp)
    answered = times.seconds(field(record.response, "timestamp"))
    return Exchange(
        body=body,
        response=record.answer(),
        url=sent.url or "",
        time=start,
        headers=sent.headers,
        first_byte=max(answered - start, 0) if answered and start else 0,
    )


FORMAT = Format(
    name="claude-trace",
    recognises=holds_a_body,
    reader=reader_of(_exchange),
    header=rotated_header(lambda record: record["request"].get("timestamp")),
    rotates=True,
    shows=Shows.REQUESTS,
)
