"""Rebuild each call's context from the `parentUuid` links between records, one record at a time.

A context keeps the very history that its call was given, so a call that descends from it can only be an append.
"""

from inspector.logs.agents.claude_code.tree.context import Context, FileThread
from inspector.logs.agents.claude_code.tree.record_tree import RecordTree

__all__ = ["Context", "FileThread", "RecordTree"]
