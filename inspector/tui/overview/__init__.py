"""Every session at once: the list that the watcher keeps up, its alerts, the top line, and the overview screen.

An event costs only the logs that it names, and a tick only the sessions that are active.
"""

from inspector.tui.overview.alerts import Alert, Alerts
from inspector.tui.overview.arrangement import Arrangement
from inspector.tui.overview.screen import OverviewScreen
from inspector.tui.overview.sessions import ListedSession, SessionList, Target
from inspector.tui.overview.top_line import Status, TopLine, spent

__all__ = [
    "Alert",
    "Alerts",
    "Arrangement",
    "ListedSession",
    "OverviewScreen",
    "SessionList",
    "Status",
    "Target",
    "TopLine",
    "spent",
]
