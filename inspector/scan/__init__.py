"""Finds logs and reads each once, for the commands and for the screen's list.

A call counts once, however many logs hold it. One log never stops the others. The index is disposable, and holds no
prompt text.
"""

from inspector.scan.batch import read_all
from inspector.scan.catalog import Catalog
from inspector.scan.file_tree import FileTree
from inspector.scan.grouping import Streams, reading_order
from inspector.scan.index import Index
from inspector.scan.jobs import Job, Kind, LogResult, Task, jobs_for
from inspector.scan.price_store import remember_prices
from inspector.scan.running import run, why_failed, with_activity
from inspector.scan.time_share import TimeShare
from inspector.scan.workers import Workers, cores

__all__ = [
    "Catalog",
    "FileTree",
    "Index",
    "Job",
    "Kind",
    "LogResult",
    "Streams",
    "Task",
    "TimeShare",
    "Workers",
    "cores",
    "jobs_for",
    "read_all",
    "reading_order",
    "remember_prices",
    "run",
    "why_failed",
    "with_activity",
]
