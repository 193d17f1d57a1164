"""The two themes, and the inks in which everything is drawn."""

from functools import cache
from typing import Literal

from rich.style import Style
from textual.theme import Theme

TextStyle = Literal["text", "strong", "dim", "faint", "accent", "good", "warn", "bad", "alarm", "removed", "added"]
Background = Literal["plain", "cursor", "resting", "marked"]


def _theme(name: str, text: str, paper: str, accent: str, good: str, warn: str, bad: str, **shades: str) -> Theme:
    return Theme(
        name,
        primary=accent,
        accent=accent,
        success=good,
        warning=warn,
        error=bad,
        foreground=text,
        background=paper,
        surface=shades["resting"],
        panel=shades["resting"],
        dark=name == "dark",
        variables=shades,
    )


THEMES = {
    "dark": _theme(
        "dark",
        text="#d3d9e3",
        paper="#12151c",
        accent="#7db0f5",
        good="#66c29a",
        warn="#e3b665",
        bad="#f2797f",
        dim="#8791a3",
        faint="#3d4556",
        cursor="#25324a",
        resting="#1c212c",
        marked="#3a3320",
        removed="#4a2229",
        added="#193d2e",
    ),
    "light": _theme(
        "light",
        text="#252b36",
        paper="#fbfaf7",
        accent="#1d5fc2",
        good="#1a7a52",
        warn="#935f00",
        bad="#c22f3d",
        dim="#636c7c",
        faint="#c2c6cd",
        cursor="#dce8fa",
        resting="#efeee9",
        marked="#f7ebc6",
        removed="#fbdcdd",
        added="#d2f0dd",
    ),
}


@cache
def inks(theme_name: str, paper: Background = "plain") -> dict[TextStyle, Style]:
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
    }
    ground = Style(bgcolor=shades.get(paper, theme.background))
    return {ink: ground + style for ink, style in styles.items()}
