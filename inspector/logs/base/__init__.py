"""What a log format implements, and the pieces that every format needs."""

from inspector.logs.base.api import (
    UUID,
    Closes,
    Format,
    Header,
    HoldsBack,
    KnowsSessions,
    Problem,
    ProxyHint,
    Reader,
    Record,
    Shows,
    path_setting,
    read_repaired,
)
from inspector.logs.base.rotation import rotated_header, rotation_of

__all__ = [
    "UUID",
    "Closes",
    "Format",
    "Header",
    "HoldsBack",
    "KnowsSessions",
    "Problem",
    "ProxyHint",
    "Reader",
    "Record",
    "Shows",
    "path_setting",
    "read_repaired",
    "rotated_header",
    "rotation_of",
]
