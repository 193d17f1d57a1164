"""Verdicts added up, or laid out as rows.

Nothing here holds prompt text beyond the names of tools, so a result can be stored or shared.
"""

from inspector.tracker.reports.advice import Advice
from inspector.tracker.reports.chain_rows import ChainRow, boundary_label, chain_rows, folded
from inspector.tracker.reports.comparison import Comparison, Figure, Measure, Run, Unit, compare
from inspector.tracker.reports.gate import GATED_CAUSES, GATED_EDITS, Violation, violations
from inspector.tracker.reports.json_row import row
from inspector.tracker.reports.summary import (
    Finding,
    Occurrence,
    Overview,
    Summariser,
    Summary,
    Totals,
    over_time,
    overview,
    token_totals,
    weight,
)

__all__ = [
    "GATED_CAUSES",
    "GATED_EDITS",
    "Advice",
    "ChainRow",
    "Comparison",
    "Figure",
    "Finding",
    "Measure",
    "Occurrence",
    "Overview",
    "Run",
    "Summariser",
    "Summary",
    "Totals",
    "Unit",
    "Violation",
    "boundary_label",
    "chain_rows",
    "compare",
    "folded",
    "over_time",
    "overview",
    "row",
    "token_totals",
    "violations",
    "weight",
]
