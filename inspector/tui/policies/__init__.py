"""What would have cost less: the table of policies, a chart of the selected one, and its replay request by request.

Every replay runs off the UI thread.
"""

from inspector.tui.policies.panes import PolicyChart, PolicyPane
from inspector.tui.policies.screen import PoliciesScreen

__all__ = ["PoliciesScreen", "PolicyChart", "PolicyPane"]
