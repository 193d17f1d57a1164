"""A widget of a few lines that takes no focus."""

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from inspector.tui.kit.spans import Line, length, strip
from inspector.tui.kit.themes import Background, inks


class StaticLines(Widget):
    """Its height comes from the stylesheet, so that new content never moves the panes around it."""

    ALLOW_SELECT = False
    paper: Background = "plain"

    def lines(self, width: int) -> list[Line]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        self._drawn = self.lines(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return strip(self._drawn[y] if y < len(self._drawn) else [], self.size.width, inks(self.app.theme, self.paper))


class KeyedDrawing(StaticLines):
    """Its keys are in the accent ink. A click on one, or on the words after it, presses it."""

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        line = self._drawn[y] if 0 <= y < len(self._drawn) else []
        keys = [text for index, (text, ink) in enumerate(line) if ink == "accent" and length(line[:index]) <= x]
        if keys and x < length(line):
            self.app.simulate_key(keys[-1])
