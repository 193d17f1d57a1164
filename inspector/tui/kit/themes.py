"""The two themes, and the named styles in which everything is drawn."""

from functools import cache
from typing import Literal

from rich.style import Style
from textual.theme import Theme

ShadedStyle = Literal["removed", "added", "badge", "in_front", "read_block", "lost_block", "new_block"]
TextStyle = Literal["text", "strong", "dim", "faint", "accent", "good", "warn", "bad", "alarm", ShadedStyle]
Background = Literal["plain", "cursor", "resting", "marked"]

THEMES = {
    "dark": Theme(
        "dark",
        dark=True,
        foreground="#d3d9e3",
        background="#12151c",
        surface="#1c212c",
        panel="#1c212c",
        primary="#7db0f5",
        accent="#7db0f5",
        success="#66c29a",
        warning="#e3b665",
        error="#f2797f",
        variables={
            "dim": "#8791a3",
            "faint": "#3d4556",
            "cursor": "#25324a",
            "resting": "#1c212c",
            "marked": "#3a3320",
            "removed": "#4a2229",
            "added": "#193d2e",
            "read_block": "#23573f",
            "lost_block": "#6e2d36",
            "new_block": "#333b4b",
        },
    ),
    "light": Theme(
        "light",
        dark=False,
        foreground="#252b36",
        background="#fbfaf7",
        surface="#efeee9",
        panel="#efeee9",
        primary="#1d5fc2",
        accent="#1d5fc2",
        success="#1a7a52",
        warning="#935f00",
        error="#c22f3d",
        variables={
            "dim": "#636c7c",
            "faint": "#c2c6cd",
            "cursor": "#dce8fa",
            "resting": "#efeee9",
            "marked": "#f7ebc6",
            "removed": "#fbdcdd",
            "added": "#d2f0dd",
            "read_block": "#b4e2c6",
            "lost_block": "#f6bfc2",
            "new_block": "#dcdee3",
        },
    ),
}


@cache
def styles_of(theme_name: str, background: Background = "plain") -> dict[TextStyle, Style]:
    theme = THEMES[theme_name]
    shades = theme.variables
    styles: dict[TextStyle, Style] = {
        "text": Style(color=theme.foreground),
        "strong": Style(color=theme.foreground, bold=True),
        "dim": Style(color=shades["dim"]),
        "faint": Style(color=shades["faint"]),
        "accent": Style(color=theme.accent, bold=True),
        "good": Style(color=theme.success),
        "warn": Style(color=theme.warning),
        "bad": Style(color=theme.error),
        "alarm": Style(color=theme.error, bold=True),
        "removed": Style(color=theme.error, bgcolor=shades["removed"]),
        "added": Style(color=theme.success, bgcolor=shades["added"], bold=True),
        "badge": Style(color=theme.background, bgcolor=theme.warning, bold=True),
        "in_front": Style(color=theme.accent, bgcolor=shades["faint"]),
        "read_block": Style(color=theme.foreground, bgcolor=shades["read_block"]),
        "lost_block": Style(color=theme.foreground, bgcolor=shades["lost_block"]),
        "new_block": Style(color=theme.foreground, bgcolor=shades["new_block"]),
    }
    base = Style(bgcolor=shades.get(background, theme.background))
    return {name: base + style for name, style in styles.items()}
