"""Stored records to requests: one reader a format, recognised by content, over the container that holds it."""

from inspector.logs.containers import NotALog, Refused
from inspector.logs.folders import current_project, default_folders, in_project, recordings_folder
from inspector.logs.log import PROBLEMS_KEPT, Log
from inspector.logs.lookalikes import looks_like_a_log
from inspector.logs.registry import FORMATS, Stream, proxy_hints, streams_in
from inspector.logs.text_loader import load_text

__all__ = [
    "FORMATS",
    "PROBLEMS_KEPT",
    "Log",
    "NotALog",
    "Refused",
    "Stream",
    "current_project",
    "default_folders",
    "in_project",
    "load_text",
    "looks_like_a_log",
    "proxy_hints",
    "recordings_folder",
    "streams_in",
]
