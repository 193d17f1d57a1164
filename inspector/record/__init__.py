"""Write request logs: from Python with `LogWriter`, or through the proxy in `inspector.record.proxy`."""

from inspector.record.writer import LogWriter

__all__ = ["LogWriter"]
