"""Whether the screen moves on with the agent, or stays where the user is."""

from collections.abc import Callable

from inspector.tui.status import Target


class Following:
    """`hold` keeps a conversation open or, given None, lets the most recently active one open by itself."""

    def __init__(self, hold: Callable[[Target | None], None]) -> None:
        self._hold = hold
        self._held: Target | None = None
        self._chosen: Target | None = None
        self.tail = True
        """Whether each new request is selected."""
        self.awaited: Target | None = None
        """A request to be selected once it has been read."""

    @property
    def is_free(self) -> bool:
        return self._held is None

    def moved(self, within: Target, to_tail: bool) -> None:
        self.tail = to_tail
        self.awaited = None
        self._keep(self._chosen or (None if to_tail else within))

    def choose(self, target: Target | None) -> None:
        """None follows the agent again."""
        self._chosen = target and target._replace(number=None)
        self.awaited = target if target and target.number else None
        self.tail = self.awaited is None
        self._keep(self._chosen)

    def switched_to(self, target: Target) -> None:
        """The watcher opens another conversation than the one held only when that one is gone."""
        if self._held is not None and self._held.conversation != target.conversation:
            self.choose(None)

    def _keep(self, target: Target | None) -> None:
        if target != self._held:
            self._held = target
            self._hold(target)
