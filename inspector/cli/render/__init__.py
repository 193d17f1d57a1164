"""The commands' text output. It lays out the tracker's values and computes none."""

from inspector.cli.render.compare import markdown
from inspector.cli.render.report import print_report

__all__ = ["markdown", "print_report"]
