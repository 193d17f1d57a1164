"""What a log format implements, and the pieces that every format needs."""

from inspector.logs.base.api import UUID, Format, Header, Problem, Record

__all__ = ["UUID", "Format", "Header", "Problem", "Record"]
