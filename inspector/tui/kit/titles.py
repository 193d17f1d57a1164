"""The title in a pane's top border."""

from textual.content import Content
from textual.widget import Widget


def set_title(pane: Widget, title: Content) -> None:
    """Setting a title repaints the pane, so one that is there already is left alone."""
    if title and not pane.styles.border_left[0]:
        # Textual sets a title off with spaces only between two corners.
        title = Content.assemble(" ", title, " ")
    if pane.border_title != title.markup:
        pane.border_title = title
