"""Agents' own transcripts, one module or folder an agent. Each rebuilds the requests from what its agent logged.

What a transcript does not hold is passed on as not logged, and never as unchanged.
"""
