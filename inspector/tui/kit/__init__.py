"""The drawing toolkit: themes, styled text, lists, charts and pages. It knows no verdict.

Long lists draw only their visible rows.
"""

from inspector.tui.kit.base_app import BaseApp
from inspector.tui.kit.base_screen import BACK, COPY, BaseScreen
from inspector.tui.kit.cells import Cells
from inspector.tui.kit.chart import draw_column, horizontal_bar, sparkline
from inspector.tui.kit.find import TypingScreen
from inspector.tui.kit.keybar import KeyBar
from inspector.tui.kit.page import PageContent, PageScreen
from inspector.tui.kit.row_list import ChoiceList, RowList
from inspector.tui.kit.spans import (
    Line,
    Span,
    as_many_as_fit,
    blank,
    clipped,
    fitted,
    joined,
    length,
    paragraphs_within,
    plain,
    rule,
    spread,
    wrapped,
)
from inspector.tui.kit.static_lines import ClickableKeys, LiveLines, StaticLines
from inspector.tui.kit.table import Column, Table, table
from inspector.tui.kit.terminal import TerminalNotices
from inspector.tui.kit.themes import Background, TextStyle
from inspector.tui.kit.titles import set_title

__all__ = [
    "BACK",
    "COPY",
    "Background",
    "BaseApp",
    "BaseScreen",
    "Cells",
    "ChoiceList",
    "ClickableKeys",
    "Column",
    "KeyBar",
    "Line",
    "LiveLines",
    "PageContent",
    "PageScreen",
    "RowList",
    "Span",
    "StaticLines",
    "Table",
    "TerminalNotices",
    "TextStyle",
    "TypingScreen",
    "as_many_as_fit",
    "blank",
    "clipped",
    "draw_column",
    "fitted",
    "horizontal_bar",
    "joined",
    "length",
    "paragraphs_within",
    "plain",
    "rule",
    "set_title",
    "sparkline",
    "spread",
    "table",
    "wrapped",
]
