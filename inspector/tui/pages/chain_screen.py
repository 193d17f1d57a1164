"""What the screens with a Chain pane share."""

from inspector.tracker.prompt import DigestMemo
from inspector.tui.pages.diff import DiffScreen
from inspector.tui.pages.help import HelpedScreen
from inspector.tui.panes import Details, DiffAsked


class ChainScreen(HelpedScreen):
    """A screen with the Chain, Cache and Tools panes, from which diffs are opened."""

    def __init__(self, memo: DigestMemo, turn_key: str) -> None:
        super().__init__()
        self.memo = memo
        """Gives the text of a segment."""
        self.details = Details(turn_key)

    def action_turn(self) -> None:
        self.details.turn()

    def on_diff_asked(self, message: DiffAsked) -> None:
        message.stop()
        self.app.push_screen(DiffScreen(message.title, message.was, message.now, self.memo))
