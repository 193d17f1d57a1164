"""A widget of a few lines that takes no focus."""

from collections.abc import Sequence

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from inspector.tui.kit.spans import Line, length, strip
from inspector.tui.kit.themes import Background


class StaticLines(Widget):
    """Draws what `lines` gives. Its height comes from the stylesheet, so that new content moves no other pane."""

    ALLOW_SELECT = False
    shade: Background = "plain"
    _drawn: Sequence[Line] = ()
    _drawn_width = 0
    _is_new_frame = True

    def lines(self, width: int) -> list[Line]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual calls this for every frame, and `render_line` only if the widget has to be repainted.
        self._is_new_frame = True
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._is_new_frame:
            self._is_new_frame = False
            self._drawn_width = self.size.width
            self._drawn = self.lines(self._drawn_width)
        line = self._drawn[y] if y < len(self._drawn) else []
        return strip(line, self._drawn_width, self.app.theme, self.shade)


class LiveLines(StaticLines):
    """Lines that depend on the clock. `redraw` repaints them only on a change, so an idle screen stays idle."""

    _latest: Sequence[Line] = ()

    def redraw(self) -> None:
        if self.is_attached and self.screen.is_current and (lines := self.lines(self.size.width)) != self._latest:
            self._latest = lines
            self.refresh()


class ClickableKeys(StaticLines):
    """Lines whose keys are in the accent style. A click on one, or on the words after it, presses it."""

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        line = self._drawn[y] if 0 <= y < len(self._drawn) else []
        keys = [text for index, (text, style) in enumerate(line) if style == "accent" and length(line[:index]) <= x]
        if keys and x < length(line):
            self.app.simulate_key(keys[-1])
