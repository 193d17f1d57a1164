"""Bytes to requests: one reader a format, recognised by content."""

from inspector.logs.folders import current_project, default_folders, in_project, recordings_folder
from inspector.logs.log import PROBLEMS_KEPT, Log
from inspector.logs.registry import LogFile, NotALog, identify
from inspector.logs.text_loader import load_text

__all__ = [
    "PROBLEMS_KEPT",
    "Log",
    "LogFile",
    "NotALog",
    "current_project",
    "default_folders",
    "identify",
    "in_project",
    "load_text",
    "recordings_folder",
]
