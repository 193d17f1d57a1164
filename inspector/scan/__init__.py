"""Finds logs and reads each once, for the commands and for the screen's list.

One log never stops the others. The index is disposable, and holds no prompt text.
"""

from inspector.scan.catalog import Catalog, Files
from inspector.scan.file_tree import FileTree
from inspector.scan.index import Index
from inspector.scan.jobs import Job, LogResult, Task, why_failed
from inspector.scan.workers import Workers, cores

__all__ = ["Catalog", "FileTree", "Files", "Index", "Job", "LogResult", "Task", "Workers", "cores", "why_failed"]
