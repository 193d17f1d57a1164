"""Verdicts added up, or laid out as rows.

Nothing here holds prompt text beyond the names of tools and a session's title, which `without_text` drops,
so a result can be stored or shared.
"""

from inspector.tracker.reports.comparison import ColdRun, Comparison, Figure, Measure, Run, Unit, compare
from inspector.tracker.reports.findings import Finding, Occurrence, weight
from inspector.tracker.reports.gate import Budget, CheckResult, Violation, check, violations
from inspector.tracker.reports.groups import Group, Grouping, Session, grouped, sessions, source_groups
from inspector.tracker.reports.json_row import row
from inspector.tracker.reports.markdown import markdown_code, markdown_escaped, markdown_table
from inspector.tracker.reports.policy_words import (
    POLICY_HEADINGS,
    policy_cells,
    policy_heading,
    policy_markdown,
    policy_notes,
    recommendation,
)
from inspector.tracker.reports.summariser import Summariser
from inspector.tracker.reports.summary import Latest, Overview, Period, Summary, overview
from inspector.tracker.reports.totals import Totals
from inspector.tracker.simulation import Advice

__all__ = [
    "POLICY_HEADINGS",
    "Advice",
    "Budget",
    "CheckResult",
    "ColdRun",
    "Comparison",
    "Figure",
    "Finding",
    "Group",
    "Grouping",
    "Latest",
    "Measure",
    "Occurrence",
    "Overview",
    "Period",
    "Run",
    "Session",
    "Summariser",
    "Summary",
    "Totals",
    "Unit",
    "Violation",
    "check",
    "compare",
    "grouped",
    "markdown_code",
    "markdown_escaped",
    "markdown_table",
    "overview",
    "policy_cells",
    "policy_heading",
    "policy_markdown",
    "policy_notes",
    "recommendation",
    "row",
    "sessions",
    "source_groups",
    "violations",
    "weight",
]
