"""A user's mistake, which ends in a message and not in a traceback."""


class UsageError(Exception):
    """A bad call, or nothing readable. The exit status is 2."""
