"""What a session would have cost under another policy, and what its segments and its own edits did cost.

Every replay goes through the one cache model. No policy sees the future, and a saving is one replay against another.
"""

from inspector.tracker.simulation.ledger import Ledger, LedgerEntry, LedgerKind, by_kind, kind_of
from inspector.tracker.simulation.units import Unit, amount

__all__ = ["Ledger", "LedgerEntry", "LedgerKind", "Unit", "amount", "by_kind", "kind_of"]
