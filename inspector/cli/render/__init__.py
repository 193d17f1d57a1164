"""The commands' output. It lays out the tracker's values and computes none."""

from inspector.cli.render.compare import comparison_markdown
from inspector.cli.render.groups import GroupTable
from inspector.cli.render.json_lines import print_json_lines
from inspector.cli.render.policies import print_policies
from inspector.cli.render.report import print_report
from inspector.cli.render.report_markdown import print_report_markdown

__all__ = [
    "GroupTable",
    "comparison_markdown",
    "print_json_lines",
    "print_policies",
    "print_report",
    "print_report_markdown",
]
