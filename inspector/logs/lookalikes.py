"""Files that are no log, though they may have been meant as one."""

import re
from pathlib import Path

from inspector.logs.base import rotation_of
from inspector.logs.containers import BUFFER, COMPRESSED, HEAD_BYTES, UNREADABLE, Document, open_log, records_of
from inspector.logs.registry import FORMATS

_JSON_NAME = re.compile(rf"\.(jsonl?|ndjson|har)({'|'.join(COMPRESSED)})?$", re.IGNORECASE)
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
    if _is_known_document(path, opening[:HEAD_BYTES]) or (not opening and _was_just_rotated(path)):
        return False
    if name[1].lower() in ("jsonl", "ndjson") and _is_garbled(opening.partition(b"\n")[0]):
        return True
    # Without its NUL bytes, UTF-16 reads as ASCII.
    opening = opening.replace(b"\0", b"")
    return bool(_REQUEST_FIELD.search(opening) and _CALL_FIELD.search(opening))


def _is_garbled(line: bytes) -> bool:
    is_cut_here = len(line) > BUFFER
    return not line.startswith(b"{") if is_cut_here else not records_of(line)


def _is_known_document(path: str, head: bytes) -> bool:
    """It was read and holds no model call, as a cassette of calls to another service does."""
    containers = (container for each in FORMATS.values() for container in each.containers)
    return any(isinstance(container, Document) and container.parts(path, head) for container in containers)


def _was_just_rotated(path: str) -> bool:
    others = (str(other) for other in Path(path).parent.iterdir() if str(other) != path)
    return any(path in rotation_of(other).names for other in others)
