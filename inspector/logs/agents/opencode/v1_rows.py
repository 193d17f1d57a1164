"""The rows of OpenCode 1 as records: each message with its parts, in order of time.

An undo deletes its messages. Their calls were paid for, so they are rebuilt from the `event` table, and each is
followed, at the time of the undo, by a record of its removal. Those two kinds of record have negative keys.
"""

from contextlib import suppress
from typing import Any

import orjson
from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.logs.containers import Row, SessionRow, Transaction, decode_repairing

LAYOUT = {
    "session": "id parent_id directory title version time_created time_updated",
    "message": "id session_id time_created time_updated data",
    "part": "id message_id time_updated data",
}

# A message is updated after its turn with what it changed on disk, which is not sent. So only its parts count.
_MESSAGES = """
    SELECT time_created, id, rowid,
        (SELECT printf('%d %d', count(*), max(time_updated)) FROM part WHERE message_id = message.id)
    FROM message WHERE session_id = ? ORDER BY time_created, id
"""
_PROGRESS = """
    SELECT json_extract(data, '$.role'), json_extract(data, '$.time.completed') FROM message
    WHERE rowid = ? AND json_valid(data)
"""
_REMOVALS = """
    SELECT seq, id, json_extract(data, '$.messageID') FROM event
    WHERE aggregate_id = ? AND type = 'message.removed.1' AND json_valid(data)
"""
# The search starts after the last event that is older than the message.
_EVENTS_OF_MESSAGE = """
    SELECT CAST(data AS BLOB) FROM event
    WHERE aggregate_id = ?1 AND seq < ?2 AND instr(data, ?3) AND seq > coalesce(
        (SELECT seq FROM event WHERE aggregate_id = ?1 AND seq < ?2 AND id < 'evt_' || substr(?3, 5, 9)
         ORDER BY seq DESC LIMIT 1), -1)
    ORDER BY seq
"""
# An id holds the low 36 bits of its time in milliseconds, as nine hexadecimal digits.
_ID_TIME = slice(4, 13)
_ID_PERIOD = 2**36


class _Event(Struct):
    info: Raw = Raw(b"{}")
    part: Raw = Raw(b"{}")


class _Ids(Struct):
    id: str = ""
    messageID: str = ""


_event = Decoder(_Event).decode
_ids = Decoder(_Ids).decode


def rows(database: Transaction, session: SessionRow) -> list[Row]:
    messages = database.all(_MESSAGES, session.id)
    unfinished = _first_unfinished(database, [rowid for _, _, rowid, _ in messages])
    if undone := _undone(database, session):
        messages = sorted(messages + undone, key=lambda each: (each[0] if isinstance(each[0], int) else 0, each[1]))
    found = []
    for _, _, key, version in messages:
        if key == unfinished:
            break
        found.append(Row(key, version))
    return found


def record(database: Transaction, session: SessionRow, key: int) -> bytes | None:
    if key < 0:
        return _undone_record(database, session, key)
    row = database.first("SELECT id, CAST(data AS BLOB) FROM message WHERE rowid = ?", key)
    if row is None:
        return None
    message_id, message = row
    parts = database.all("SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id", message_id)
    return _joined(message_id, message, [part for (part,) in parts])


def _joined(message_id: str, message: bytes | Raw, parts: list[Any]) -> bytes:
    return b'{"id":%b,"message":%b,"parts":[%b]}' % (orjson.dumps(message_id), message, b",".join(parts))


def _first_unfinished(database: Transaction, rowids: list[int]) -> int | None:
    """The newest reply until it is complete, or else a last prompt, whose parts are inserted after it."""
    last_prompt = None
    for rowid in reversed(rowids):
        role, completed = database.first(_PROGRESS, rowid) or (None, None)
        if role == "assistant":
            return last_prompt if completed else rowid
        if role == "user" and rowid == rowids[-1]:
            last_prompt = rowid
    return last_prompt


def _undone(database: Transaction, session: SessionRow) -> list[tuple[int, str, int, None]]:
    """Two rows for each removed message, shaped as those of `_MESSAGES`: the message, and its removal."""
    found = []
    for seq, event_id, message_id in database.all(_REMOVALS, session.id) if "event" in database.tables else ():
        with suppress(ValueError, TypeError):
            found += [
                (_time_in(message_id, session), message_id, -2 * seq - 2, None),
                (_time_in(event_id, session), message_id, -2 * seq - 1, None),
            ]
    return found


def _time_in(identifier: str, session: SessionRow) -> int:
    earliest = int(session.modified * 1000) - _ID_PERIOD // 2
    return earliest + (int(identifier[_ID_TIME], 16) - earliest) % _ID_PERIOD


def _undone_record(database: Transaction, session: SessionRow, key: int) -> bytes | None:
    seq, is_message = divmod(-key - 1, 2)
    removal = database.first(_REMOVALS + " AND seq = ?", session.id, seq)
    if removal is None:
        return None
    message_id = removal[-1]
    if not is_message:
        return orjson.dumps({"id": message_id, "removed": True})
    message = None
    parts = {}
    for (data,) in database.all(_EVENTS_OF_MESSAGE, session.id, seq, message_id):
        event = decode_repairing(_event, data)
        if _ids(event.info).id == message_id:
            message = event.info
        elif (part := _ids(event.part)).messageID == message_id:
            parts[part.id] = event.part
    return None if message is None else _joined(message_id, message, [parts[each] for each in sorted(parts)])
