"""What a session would have cost under another policy, and what its segments and its own edits did cost.

Every replay goes through the one cache model. No policy sees the future, and a saving is one replay against another.
"""

from inspector.tracker.simulation.advice import Advice, Adviser, ranked
from inspector.tracker.simulation.ledger import Ledger, LedgerEntry, LedgerKind, by_kind, kind_of
from inspector.tracker.simulation.outlook import Outlook, outlook
from inspector.tracker.simulation.replay import AS_LOGGED, TERMS, Block, InvalidPolicy, Point, Policy
from inspector.tracker.simulation.results import Results
from inspector.tracker.simulation.settings import Setting
from inspector.tracker.simulation.simulator import Simulator, TrackedLog
from inspector.tracker.simulation.sources import SegmentCost, SourceCost, SourceCosts, cost_by_source, merged_sources
from inspector.tracker.simulation.table import PolicyRow, PolicyTable, policy_table
from inspector.tracker.simulation.units import Unit, amount
from inspector.tracker.simulation.verdicts import replayed_verdicts

__all__ = [
    "AS_LOGGED",
    "TERMS",
    "Advice",
    "Adviser",
    "Block",
    "InvalidPolicy",
    "Ledger",
    "LedgerEntry",
    "LedgerKind",
    "Outlook",
    "Point",
    "Policy",
    "PolicyRow",
    "PolicyTable",
    "Results",
    "SegmentCost",
    "Setting",
    "Simulator",
    "SourceCost",
    "SourceCosts",
    "TrackedLog",
    "Unit",
    "amount",
    "by_kind",
    "cost_by_source",
    "kind_of",
    "merged_sources",
    "outlook",
    "policy_table",
    "ranked",
    "replayed_verdicts",
]
