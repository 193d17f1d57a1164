"""Pages of text that open over another screen: a request, a diff, the summary, the problems and the help."""

from inspector.tui.pages.chain_screen import ChainScreen
from inspector.tui.pages.diff import DiffScreen
from inspector.tui.pages.help import HelpedScreen
from inspector.tui.pages.markdown import markdown_document
from inspector.tui.pages.problems import ProblemsScreen, in_brief
from inspector.tui.pages.request import RequestScreen
from inspector.tui.pages.requests_screen import REQUEST_KEYS, RequestsScreen
from inspector.tui.pages.summary import SummaryScreen

__all__ = [
    "REQUEST_KEYS",
    "ChainScreen",
    "DiffScreen",
    "HelpedScreen",
    "ProblemsScreen",
    "RequestScreen",
    "RequestsScreen",
    "SummaryScreen",
    "in_brief",
    "markdown_document",
]
