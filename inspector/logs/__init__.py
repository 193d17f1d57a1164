"""Bytes to requests: one reader a format, recognised by content."""
