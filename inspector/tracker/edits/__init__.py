"""What changed between two prompts.

An edit is found from hashes alone, and never from usage. Text is read only to say what kind of change it was.
"""

from inspector.tracker.edits.edit import Edit, EditKind, count_messages
from inspector.tracker.edits.find import COMPACTED_MESSAGES, Chain, find_edits, is_summary
from inspector.tracker.edits.head_stability import FirstHeads, HeadStability, HeadState, PackedStability
from inspector.tracker.edits.nature import Change, Nature, describe, nature_in_place, nature_of
from inspector.tracker.edits.stability import (
    DEFAULT_WINDOW,
    STRIP_LENGTH,
    ChangeRecord,
    PromptHashTracker,
    ToolChanges,
    ToolReport,
    ToolSchemaTracker,
)
from inspector.tracker.edits.texts import (
    PROBE_CHARACTERS,
    common_stretch,
    excerpts,
    overlap,
    unchanged_bytes,
    with_moved_text,
)
from inspector.tracker.edits.word_diff import Piece, word_diff

__all__ = [
    "COMPACTED_MESSAGES",
    "DEFAULT_WINDOW",
    "PROBE_CHARACTERS",
    "STRIP_LENGTH",
    "Chain",
    "Change",
    "ChangeRecord",
    "Edit",
    "EditKind",
    "FirstHeads",
    "HeadStability",
    "HeadState",
    "Nature",
    "PackedStability",
    "Piece",
    "PromptHashTracker",
    "ToolChanges",
    "ToolReport",
    "ToolSchemaTracker",
    "common_stretch",
    "count_messages",
    "describe",
    "excerpts",
    "find_edits",
    "is_summary",
    "nature_in_place",
    "nature_of",
    "overlap",
    "unchanged_bytes",
    "with_moved_text",
    "word_diff",
]
