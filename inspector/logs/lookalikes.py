"""Files that are no log, though they may have been meant as one."""

import re

from inspector.logs.containers import BUFFER, UNREADABLE, open_log, records_of

_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
_REQUEST_FIELD = re.compile(rb'"(messages|input|contents|message|payload)\\?"\s*:')
_CALL_FIELD = re.compile(rb'"(request|model|sessionId)\\?"\s*:')


def looks_like_a_log(path: str) -> bool:
    """JSON Lines that stayed empty or are garbled, or any JSON with requests in a form that is not read."""
    name = _JSON_NAME.search(path)
    if name is None:
        return False
    try:
        with open_log(path) as file:
            opening = file.read(2 * BUFFER).lstrip()
    except UNREADABLE:
        return True
    if name[1].lower() != "json" and _is_garbled(opening.partition(b"\n")[0]):
        return True
    # Without its NUL bytes, UTF-16 reads as ASCII.
    opening = opening.replace(b"\0", b"")
    return bool(_REQUEST_FIELD.search(opening) and _CALL_FIELD.search(opening))


def _is_garbled(line: bytes) -> bool:
    is_cut_here = len(line) > BUFFER
    return not line.startswith(b"{") if is_cut_here else not records_of(line)
