"""Finds logs, follows them, and keeps the index."""
