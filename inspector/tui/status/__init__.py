"""What the app knows of every session: the list that the watcher keeps up, its alerts, and the top line.

An event costs only the logs that it names, and a tick only the sessions that are active.
"""

from inspector.tui.status.alerts import Alert, Alerts
from inspector.tui.status.sessions import ListedSession, SessionList, Share, Target, cost_key
from inspector.tui.status.top_line import Status, TopLine, spent

__all__ = [
    "Alert",
    "Alerts",
    "ListedSession",
    "SessionList",
    "Share",
    "Status",
    "Target",
    "TopLine",
    "cost_key",
    "spent",
]
