"""Write request logs: from Python with `LogWriter`, or through the proxy in `inspector.record.proxy`."""

from inspector.record.log_file import make_folder
from inspector.record.writer import LogWriter

__all__ = ["LogWriter", "make_folder"]
