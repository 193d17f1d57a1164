"""Formats that hold whole requests, as they were sent."""
