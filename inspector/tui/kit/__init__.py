"""The drawing toolkit: themes, styled text, lists and pages. It knows no verdict.

Long lists draw only their visible rows.
"""

from inspector.tui.kit.base_app import BaseApp
from inspector.tui.kit.find import FindScreen
from inspector.tui.kit.keybar import KeyBar
from inspector.tui.kit.page import PageScreen, Written
from inspector.tui.kit.row_list import Rows
from inspector.tui.kit.spans import Line, Span, clipped, fitted, joined, length, rule, spread, wrapped
from inspector.tui.kit.static_lines import Drawing, KeyedDrawing
from inspector.tui.kit.table import Column, Table, table
from inspector.tui.kit.themes import Ink, Paper

__all__ = [
    "BaseApp",
    "Column",
    "Drawing",
    "FindScreen",
    "Ink",
    "KeyBar",
    "KeyedDrawing",
    "Line",
    "PageScreen",
    "Paper",
    "Rows",
    "Span",
    "Table",
    "Written",
    "clipped",
    "fitted",
    "joined",
    "length",
    "rule",
    "spread",
    "table",
    "wrapped",
]
