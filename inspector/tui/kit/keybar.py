"""The bottom line: the keys that work here, as many as fit."""

from textual import events
from textual.binding import Binding

from inspector.tui.kit.spans import Line, joined, length
from inspector.tui.kit.static_lines import StaticLines

_GAP = "  "
# Whoever is lost needs these, so they stay when others give way.
_LAST = ("question_mark", "escape", "q")


class KeyBar(StaticLines):
    """Shows each binding with `show=True`, the app's first. A click on one presses it."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _shown_bindings(self) -> list[Binding]:
        active = self.screen.active_bindings
        # A key that a pane binds too keeps the place and the words that the screen gave it.
        declared = [each for each in Binding.make_bindings(self.screen.BINDINGS) if each.key in active]
        of_app = [each.binding for each in active.values() if each.node is self.app]
        bindings = [*of_app, *declared, *(each.binding for each in active.values())]
        by_action: dict[str, Binding] = {}
        for binding in sorted(bindings, key=lambda each: _LAST.index(each.key) if each.key in _LAST else -1):
            if binding.show and active[binding.key].binding.action == binding.action:
                by_action.setdefault(binding.action, binding)
        return list(by_action.values())

    def _hints(self, width: int) -> list[tuple[Binding, Line]]:
        hints: list[tuple[Binding, Line]] = [
            (binding, [(self.app.get_key_display(binding), "accent"), (f" {binding.description}", "dim")])
            for binding in self._shown_bindings()
        ]
        spare = [hint for hint in hints if hint[0].key not in _LAST]
        while spare and length(joined((line for _, line in hints), _GAP)) > width:
            hints.remove(spare.pop())
        return hints

    def lines(self, width: int) -> list[Line]:
        return [joined((line for _, line in self._hints(width)), _GAP)]

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        for binding, line in self._hints(self.size.width):
            if 0 <= x < length(line):
                self.app.simulate_key(binding.key)
            x -= length(line) + len(_GAP)
