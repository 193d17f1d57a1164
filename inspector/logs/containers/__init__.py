"""Storage to records. A container knows how bytes are kept, and nothing of what they mean.

Files are opened read-only, and none stays open between two reads.
"""

from inspector.logs.containers.api import HEAD_BYTES, Container, Cursor, NotALog, Part, Refused, Report, StoredRecord
from inspector.logs.containers.codings import CODINGS, LARGEST_BODY, UndecodableBody, decompress
from inspector.logs.containers.document import Document
from inspector.logs.containers.files import (
    BUFFER,
    COMPRESSED,
    UNREADABLE,
    FileState,
    main_file,
    open_log,
    why_unreadable,
    zstd,
)
from inspector.logs.containers.json_document import OBJECT_START, JsonDocument
from inspector.logs.containers.jsonl import JSON_LINES
from inspector.logs.containers.lines import LINE_LIMIT, records_of
from inspector.logs.containers.repair import BAD_RECORD, NOT_STRICT, decode_repairing, repaired, why_bad
from inspector.logs.containers.sqlite import Database, Mark, Row, SessionRow, missing_from, unpacked
from inspector.logs.containers.sqlite_access import Transaction, database_version
from inspector.logs.containers.yaml_document import BINARY, YamlDocument

__all__ = [
    "BAD_RECORD",
    "BINARY",
    "BUFFER",
    "CODINGS",
    "COMPRESSED",
    "HEAD_BYTES",
    "JSON_LINES",
    "LARGEST_BODY",
    "LINE_LIMIT",
    "NOT_STRICT",
    "OBJECT_START",
    "UNREADABLE",
    "Container",
    "Cursor",
    "Database",
    "Document",
    "FileState",
    "JsonDocument",
    "Mark",
    "NotALog",
    "Part",
    "Refused",
    "Report",
    "Row",
    "SessionRow",
    "StoredRecord",
    "Transaction",
    "UndecodableBody",
    "YamlDocument",
    "database_version",
    "decode_repairing",
    "decompress",
    "main_file",
    "missing_from",
    "open_log",
    "records_of",
    "repaired",
    "unpacked",
    "why_bad",
    "why_unreadable",
    "zstd",
]
