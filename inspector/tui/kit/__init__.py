"""The drawing toolkit: themes, styled text, lists and pages. It knows no verdict.

Long lists draw only their visible rows.
"""

from inspector.tui.kit.base_app import BaseApp
from inspector.tui.kit.find import FindScreen
from inspector.tui.kit.keybar import KeyBar
from inspector.tui.kit.page import PageContent, PageScreen
from inspector.tui.kit.row_list import RowList
from inspector.tui.kit.spans import Line, Span, clipped, fitted, joined, length, rule, spread, wrapped
from inspector.tui.kit.static_lines import KeyedDrawing, StaticLines
from inspector.tui.kit.table import Column, Table, table
from inspector.tui.kit.themes import Background, TextStyle

__all__ = [
    "Background",
    "BaseApp",
    "Column",
    "FindScreen",
    "KeyBar",
    "KeyedDrawing",
    "Line",
    "PageContent",
    "PageScreen",
    "RowList",
    "Span",
    "StaticLines",
    "Table",
    "TextStyle",
    "clipped",
    "fitted",
    "joined",
    "length",
    "rule",
    "spread",
    "table",
    "wrapped",
]
