"""Reach a user who is looking elsewhere: the terminal's title and its notifications."""

from textual.app import App

from inspector.tracker.text import visible

_LONGEST_TEXT = 120
_SAVE_TITLE = "\x1b[22;0t"
_RESTORE_TITLE = "\x1b[23;0t"


class TerminalNotices:
    """Text is made visible first, so that none of it can end a sequence or start another."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._title = ""

    def set_title(self, title: str) -> None:
        """An empty title gives the terminal its own back."""
        if title == self._title:
            return
        if not self._title:
            self._write(_SAVE_TITLE)
        self._write(f"\x1b]2;{_safe(title)}\x07")
        if not title:
            self._write(_RESTORE_TITLE)
        self._title = title

    def notify(self, text: str) -> None:
        """With the bell, which is all that some terminals and multiplexers pass on."""
        self._write(f"\x1b]9;{self._app.title}: {_safe(text)}\x07")
        self._app.bell()

    def _write(self, sequence: str) -> None:
        # Textual has no call for these, and its driver is the only safe way to the terminal.
        if self._app._driver is not None:
            self._app._driver.write(sequence)


def _safe(text: str) -> str:
    return visible(text[:_LONGEST_TEXT])
