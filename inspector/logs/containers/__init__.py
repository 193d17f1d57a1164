"""Storage to records. A container knows how bytes are kept, and nothing of what they mean.

Files are opened read-only.
"""

from inspector.logs.containers.cursor import Cursor
from inspector.logs.containers.lines import (
    BAD_LINE,
    BUFFER,
    COMPRESSED,
    LINE_LIMIT,
    UNREADABLE,
    open_log,
    records_of,
    repaired,
    values_of,
    why_bad,
    why_unreadable,
)

__all__ = [
    "BAD_LINE",
    "BUFFER",
    "COMPRESSED",
    "LINE_LIMIT",
    "UNREADABLE",
    "Cursor",
    "open_log",
    "records_of",
    "repaired",
    "values_of",
    "why_bad",
    "why_unreadable",
]
