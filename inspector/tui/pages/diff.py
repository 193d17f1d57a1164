"""A word-level diff of a segment's two forms, opened at the first change."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType

from inspector.tracker.edits import Piece, word_diff
from inspector.tracker.prompt import DigestMemo, Segment
from inspector.tracker.reports import markdown_escaped
from inspector.tracker.text import counted
from inspector.tracker.verdicts import nature_words
from inspector.tui.kit import COPY, Line, PageContent, PageScreen, plain, wrapped
from inspector.tui.pages.markdown import markdown_block, markdown_document
from inspector.tui.panes import next_stop, short

_BLANKS = str.maketrans({" ": "·", "\t": "→", "\n": "↵\n", "\xa0": "⍽"})
_BRACKETS = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
_BLANKS_LEGEND = "· is a space, → a tab, ↵ a line break"
# Characters kept at either end of a long stretch of text, changed or not.
_CONTEXT = 20_000
_SIGN_WIDTH = 2


class TextDiff(NamedTuple):
    """Two forms of a segment, compared word by word."""

    headline: Line
    paragraphs: list[Line]

    @classmethod
    def of(cls, was: Segment | None, now: Segment | None, memo: DigestMemo, context: int = _CONTEXT) -> "TextDiff":
        """It may read the log."""
        old = memo.text(was) if was else None
        new = memo.text(now) if now else None
        pieces, nature = [Piece("same", old or new or "")], None
        if (was and old is None) or (now and new is None):
            what = "The log holds only this form of the text" if old or new else "The log does not hold this text"
        elif was is None or now is None:
            what = "Deleted" if was else "New in this request"
        elif was.digest == now.digest:
            what = "Unchanged"
        else:
            pieces, nature = word_diff(old, new)
            what = nature_words(nature) if nature else "The text is the same, but not its role, kind or bytes"
        if nature == "whitespace":
            what += f": {_BLANKS_LEGEND}"
        digests = " → ".join(dict.fromkeys(short(each.digest) for each in (was, now) if each))
        paragraphs = list(_paragraphs(pieces, context, show_blanks=nature == "whitespace"))
        return cls([(what, "strong"), (f"  digest {digests}", "dim")], paragraphs)

    def lines(self, width: int) -> list[Line]:
        lines = [line for paragraph in self.paragraphs for line in wrapped(paragraph, width - _SIGN_WIDTH)]
        return [[("Δ " if _has_change(line) else "  ", "warn"), *line] for line in lines]

    def markdown(self) -> str:
        return f"{markdown_escaped(plain(self.headline))}\n\n{markdown_block(map(plain, self.paragraphs))}"


class ChangesScreen(PageScreen):
    """A page whose changes can be stepped through, and copied."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "change(1)", "next change", key_display="n/N"),
        Binding("N", "change(-1)", show=False),
        COPY,
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "change" or len(self.page.content.stops) > 1

    def action_change(self, direction: int) -> None:
        if (line := next_stop(self.page.content.stops, self.page.cursor, direction)) is not None:
            self.page.jump(line)


class DiffScreen(ChangesScreen):
    """One segment's text, with what changed in it."""

    def __init__(self, title: str, was: Segment | None, now: Segment | None, memo: DigestMemo) -> None:
        super().__init__(title)
        self._subject = title
        self._segments = was, now
        self._memo = memo

    @cached_property
    def _diff(self) -> TextDiff:
        return TextDiff.of(*self._segments, self._memo)

    def write(self, width: int) -> PageContent:
        lines = self._diff.lines(width)
        stops = stops_of(lines)
        heading = (*wrapped(self._diff.headline, width), [])
        return PageContent(lines, stops, stops[0] if stops else 0, heading)

    def markdown(self) -> str:
        return markdown_document(self._subject, [], {}, self._diff.markdown())


def stops_of(lines: list[Line]) -> tuple[int, ...]:
    return tuple(i for i, line in enumerate(lines) if _has_change(line) and not (i and _has_change(lines[i - 1])))


def _has_change(line: Line) -> bool:
    return any(style in _BRACKETS for _, style in line)


def _paragraphs(pieces: list[Piece], context: int, show_blanks: bool) -> Iterator[Line]:
    line: Line = []
    for text, style in _spans(pieces, context, show_blanks):
        first, *rest = text.split("\n")
        line.append((first, style))
        for part in rest:
            yield line
            line = [(part, style)]
    yield line


def _spans(pieces: list[Piece], context: int, show_blanks: bool) -> Line:
    spans: Line = []
    for kind, text in pieces:
        parts = (text[:context], text[-context:]) if len(text) > 3 * context else (text,)
        for number, part in enumerate(parts):
            if number:
                spans.append((f"\n⋯ {counted(len(text) - 2 * context, 'character')} not shown\n", "dim"))
            if kind == "same":
                spans.append((part.replace("\t", "    "), "text"))
            else:
                opening, closing = _BRACKETS[kind]
                shown = part.translate(_BLANKS) if show_blanks or part.isspace() else part
                spans.append((f"{opening}{shown}{closing}", kind))
    return spans
