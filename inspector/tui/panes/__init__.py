"""Widgets that draw the tracker's values. They compute none."""

from inspector.tui.panes.chain import ChainPane, DiffAsked
from inspector.tui.panes.chart import hit_chart
from inspector.tui.panes.conversations import ConversationsPane
from inspector.tui.panes.details import Details
from inspector.tui.panes.header import Header, health
from inspector.tui.panes.labels import diagnosis_of, home_relative, local_time, price_of, project_of, short, title_of
from inspector.tui.panes.requests import BAR, RequestsPane, bar
from inspector.tui.panes.sentence import Sentence, explained, quotes_provider
from inspector.tui.panes.timeline import OpenedLog, Timeline, next_stop
from inspector.tui.panes.welcome import Welcome

__all__ = [
    "BAR",
    "ChainPane",
    "ConversationsPane",
    "Details",
    "DiffAsked",
    "Header",
    "OpenedLog",
    "RequestsPane",
    "Sentence",
    "Timeline",
    "Welcome",
    "bar",
    "diagnosis_of",
    "explained",
    "health",
    "hit_chart",
    "home_relative",
    "local_time",
    "next_stop",
    "price_of",
    "project_of",
    "quotes_provider",
    "short",
    "title_of",
]
