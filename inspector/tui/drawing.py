"""A widget of a few lines that takes no focus."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from inspector.tui.lines import Line, strip
from inspector.tui.themes import Paper, inks


class Drawing(Widget):
    """Its height comes from the stylesheet, so that new content never moves the panes around it."""

    ALLOW_SELECT = False
    paper: Paper = "plain"

    def lines(self, width: int) -> list[Line]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        self._drawn = self.lines(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return strip(self._drawn[y] if y < len(self._drawn) else [], self.size.width, inks(self.app.theme, self.paper))
