"""One log that is tracked in this process, because it is open or growing.

Only what is added to it is read. Whatever order its files arrive in, it ends as a fresh reading would.
"""

from inspector.watch.following.followed_log import FollowedLog
from inspector.watch.following.tracked_log import TrackedLog

__all__ = ["FollowedLog", "TrackedLog"]
