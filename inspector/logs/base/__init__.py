"""What a log format implements, and the pieces that every format needs."""

from inspector.logs.base.api import (
    UUID,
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
    read_repairing,
)

__all__ = [
    "UUID",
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
    "read_repairing",
]
