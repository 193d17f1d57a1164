"""A word-level diff of a segment's two forms, opened at the first change."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.edits import Piece, word_diff
from inspector.tracker.prompt import DigestMemo, Segment
from inspector.tracker.text import counted
from inspector.tui.kit import Line, PageContent, PageScreen, wrapped
from inspector.tui.panes import next_stop, short

_BLANKS = str.maketrans({" ": "·", "\t": "→", "\n": "↵\n", "\xa0": "⍽"})
_BRACKETS = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
_NATURES = {
    "whitespace": "Only whitespace changed: · is a space, → a tab, ↵ a line break",
    "key order": "Only the order of JSON keys changed",
    "clock": "A clock changed",
    "date": "A date changed",
    "id": "An id changed",
    "counter": "A number changed",
    "git status": "The git status changed",
}


class DiffScreen(PageScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "change(1)", "next change", key_display="n/N"),
        Binding("N", "change(-1)", show=False),
    ]
    context = 20_000
    """Characters kept at either end of a long stretch of text, changed or not."""

    def __init__(self, title: str, was: Segment | None, now: Segment | None, memo: DigestMemo) -> None:
        super().__init__(title)
        self._segments, self._memo = (was, now), memo

    @cached_property
    def _compared(self) -> tuple[str, list[Line]]:
        was, now = self._segments
        old, new = (self._memo.text(each) if each else None for each in self._segments)
        if (was and old is None) or (now and new is None):
            held = new if old is None else old
            gone = "The log does not hold this text" if held is None else "The log holds only this form of the text"
            return gone, list(_paragraphs([Piece("same", held or "")], self.context, False))
        if was is None or now is None:
            pieces = [Piece("same", old or new or "")]
            return "Deleted" if was else "New in this request", list(_paragraphs(pieces, self.context, False))
        pieces, nature = word_diff(old, new)
        what = "Unchanged" if was.digest == now.digest else "The text is the same, but not its role, kind or bytes"
        what = what if nature is None else _NATURES.get(nature, "The text changed")
        return what, list(_paragraphs(pieces, self.context, nature == "whitespace"))

    def headline(self) -> Line:
        digests = " → ".join(dict.fromkeys(short(each.digest) for each in self._segments if each))
        return [(self._compared[0], "strong"), (f"  digest {digests}", "dim")]

    def body(self, width: int) -> list[Line]:
        lines = [line for paragraph in self._compared[1] for line in wrapped(paragraph, width - 2)]
        return [[("Δ " if _has_change(line) else "  ", "warn"), *line] for line in lines]

    def write(self, width: int) -> PageContent:
        headline, lines = wrapped(self.headline(), width), self.body(width)
        stops = stops_of(lines)
        return PageContent(lines, stops, stops[0] if stops else 0, (*headline, []))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "change" or len(self.page.written.stops) > 1

    def action_change(self, direction: int) -> None:
        if (line := next_stop(self.page.written.stops, self.page.cursor, direction)) is not None:
            self.page.jump(line)


def stops_of(lines: list[Line]) -> tuple[int, ...]:
    return tuple(i for i, line in enumerate(lines) if _has_change(line) and not (i and _has_change(lines[i - 1])))


def _has_change(line: Line) -> bool:
    return any(ink in _BRACKETS for _, ink in line)


def _paragraphs(pieces: list[Piece], context: int, show_blanks: bool) -> Iterator[Line]:
    line: Line = []
    for text, ink in _spans(pieces, context, show_blanks):
        first, *rest = text.split("\n")
        line.append((first, ink))
        for part in rest:
            yield line
            line = [(part, ink)]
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
                spans.append(
                    (opening + (part.translate(_BLANKS) if show_blanks or part.isspace() else part) + closing, kind)
                )
    return spans
