"""Whether the screen moves on with the agent, or stays where the user is."""

from collections.abc import Callable


class Following:
    def __init__(self, hold: Callable[[str | None], None]) -> None:
        """`hold` keeps a conversation open or, given None, lets the most recently active one open by itself."""
        self._hold = hold
        self._held: str | None = None
        self.tail = True
        """Whether each new request is selected."""
        self.chosen: str | None = None
        """The conversation that the user asked for."""
        self.awaited: tuple[str, int] | None = None
        """A conversation and a request's number, to be selected once it has been read."""

    @property
    def is_free(self) -> bool:
        return self._held is None

    def moved(self, conversation: str, to_tail: bool) -> None:
        self.tail, self.awaited = to_tail, None
        self._keep(self.chosen or (None if to_tail else conversation))

    def choose(self, conversation: str | None, number: int | None = None) -> None:
        """None follows the agent again."""
        self.chosen, self.tail = conversation, number is None
        self.awaited = (conversation, number) if conversation and number else None
        self._keep(conversation)

    def switched_to(self, conversation: str) -> None:
        """The watcher opens another conversation than the one held only when that one is gone."""
        if self._held not in (None, conversation):
            self.choose(None)

    def _keep(self, conversation: str | None) -> None:
        if conversation != self._held:
            self._held = conversation
            self._hold(conversation)
