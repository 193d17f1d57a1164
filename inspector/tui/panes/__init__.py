"""Widgets that draw the tracker's values, for several screens. They compute none."""

from inspector.tui.panes.chain import ChainPane, DiffAsked
from inspector.tui.panes.chart import AXIS_WIDTH, ChartGrid, Columns, size_and_cost_chart
from inspector.tui.panes.details import Details
from inspector.tui.panes.health import cost_of, health, lost_of, time_left
from inspector.tui.panes.labels import (
    diagnosis_of,
    ends_of,
    home_relative,
    local_time,
    name_of,
    preview_of,
    short,
    style_of,
)
from inspector.tui.panes.opened_log import OpenedLog, OpenedSession
from inspector.tui.panes.picture import ENTRY_SIGNS, picture_lines
from inspector.tui.panes.requests import BAR, RequestsPane, bar
from inspector.tui.panes.sentence import Sentence, explained, notes_on, quotes_provider
from inspector.tui.panes.timeline import Timeline, next_stop

__all__ = [
    "AXIS_WIDTH",
    "BAR",
    "ENTRY_SIGNS",
    "ChainPane",
    "ChartGrid",
    "Columns",
    "Details",
    "DiffAsked",
    "OpenedLog",
    "OpenedSession",
    "RequestsPane",
    "Sentence",
    "Timeline",
    "bar",
    "cost_of",
    "diagnosis_of",
    "ends_of",
    "explained",
    "health",
    "home_relative",
    "local_time",
    "lost_of",
    "name_of",
    "next_stop",
    "notes_on",
    "picture_lines",
    "preview_of",
    "quotes_provider",
    "short",
    "size_and_cost_chart",
    "style_of",
    "time_left",
]
