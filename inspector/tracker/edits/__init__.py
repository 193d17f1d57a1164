"""What changed between two prompts.

An edit is found from hashes alone, and never from usage. Text is read only to say what kind of change it was.
"""

from inspector.tracker.edits.find import Edit, EditKind, count_messages, find_edits, is_summary
from inspector.tracker.edits.nature import Change, Nature, describe, excerpts, overlap, unchanged_bytes
from inspector.tracker.edits.stability import (
    DEFAULT_WINDOW,
    STRIP_LENGTH,
    ChangeRecord,
    PromptHashTracker,
    ToolChanges,
    ToolReport,
    ToolSchemaTracker,
)
from inspector.tracker.edits.word_diff import Piece, word_diff

__all__ = [
    "DEFAULT_WINDOW",
    "STRIP_LENGTH",
    "Change",
    "ChangeRecord",
    "Edit",
    "EditKind",
    "Nature",
    "Piece",
    "PromptHashTracker",
    "ToolChanges",
    "ToolReport",
    "ToolSchemaTracker",
    "count_messages",
    "describe",
    "excerpts",
    "find_edits",
    "is_summary",
    "overlap",
    "unchanged_bytes",
    "word_diff",
]
