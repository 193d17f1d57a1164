"""Lessons on prompt caching, in the real panes."""
