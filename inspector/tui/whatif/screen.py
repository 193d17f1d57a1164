"""The what-if screen: edit a copy of a request, and see what the cache makes of it."""

from asyncio import to_thread
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.tracker.prompt import valid_prefix
from inspector.tracker.text import duration
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import ImpossibleEdit, Outcome, WhatIf
from inspector.tui.kit import KeyBar, Line
from inspector.tui.panes import Details, DiffAsked
from inspector.tui.screens import DiffScreen
from inspector.tui.whatif.panes import EditKeys, Ledger, Trail

PATIENCE = 0.1
"""Seconds after which an edit says that it is being worked out."""
EDITS = [
    Binding("d", "edit('delete')", "delete", show=False),
    Binding("i", "edit('insert')", "insert", show=False),
    Binding("r", "edit('rewrite')", "rewrite", show=False),
    Binding("p", "edit('prune')", "prune", show=False),
    Binding("c", "edit('compact')", "compact to here", show=False),
    Binding("a", "edit('append')", "append", show=False),
    Binding("t", "edit('move_tool')", "tool to last", show=False),
    Binding("m", "edit('move_marker')", "marker here", show=False),
    Binding("z", "wait(120)", "wait 2m", show=False),
    Binding("Z", "wait(1800)", "30m", show=False),
]


class ChainScreen(Screen[None]):
    """A screen around the Chain and Tools panes of a request that was never sent."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab,shift+tab", "turn", show=False)]

    def __init__(self, tracker: Tracker) -> None:
        super().__init__()
        self.tracker, self.details = tracker, Details("tab")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or self.details.is_attached

    def action_turn(self) -> None:
        details = self.details
        details.turn_to(pane := details.tools if details.chain.has_focus and details.tools.can_focus else details.chain)
        pane.focus()

    def on_diff_asked(self, message: DiffAsked) -> None:
        message.stop()
        self.app.push_screen(DiffScreen(message.title, message.was, message.now, self.tracker.memo))


class WhatIfScreen(ChainScreen):
    """`verdicts` are the log's, up to the request to edit."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *EDITS,
        Binding("v", "mark", "range"),
        Binding("u", "undo", "undo"),
        Binding("s", "send", "send and go on"),
        Binding("escape,w,q", "leave", "back", key_display="esc"),
    ]

    def __init__(self, tracker: Tracker, verdicts: Sequence[Verdict], title: Line | None = None) -> None:
        super().__init__(tracker)
        self._verdicts = list(verdicts)
        self.preview: WhatIf | None = None
        self.trail = Trail(title or [("what if", "accent"), (f"  #{verdicts[-1].number}", "strong")])
        self.ledger = Ledger()
        self._cursors: list[int | None] = []

    def compose(self) -> ComposeResult:
        yield from (self.trail, self.details, self.ledger, EditKeys(EDITS), KeyBar())

    def on_mount(self) -> None:
        self.run_worker(self._replay())

    async def _replay(self) -> None:
        self.preview = await to_thread(WhatIf, self.tracker, self._verdicts)
        self._show(self.preview, len(self.preview.segments) - 1)

    def action_mark(self) -> None:
        self.details.chain.toggle_mark()

    def action_leave(self) -> None:
        if self.details.chain.has_mark:
            self.action_mark()
        else:
            self.dismiss()

    async def action_edit(self, edit: str) -> None:
        if (preview := self.preview) is None:
            return
        if edit == "append":
            await self._apply(preview, preview.append, "append")
        elif (chosen := self._chosen(preview)) is None:
            self.ledger.tell("That segment is gone. Choose another, or undo with u.")
        else:
            first, last, here = chosen
            # With a range marked, a tool or a marker goes from the mark to the cursor.
            mark = (first if here > first else last) if self.details.chain.has_mark else None
            nodes = preview.outcome.verdict.served.tip.after(0)
            place = f"{nodes[first].place}" + f" to {nodes[last].place}" * (nodes[first].place != nodes[last].place)
            tool, to = (here, -1) if mark is None else (mark, here)
            edits: dict[str, tuple[Callable[[], Outcome], str]] = {
                "delete": (lambda: preview.delete(first, last), f"delete {place}"),
                "insert": (lambda: preview.insert(first), f"insert before {nodes[first].place}"),
                "rewrite": (lambda: preview.rewrite(first, last), f"rewrite {place}"),
                "prune": (lambda: preview.prune(first, last), f"prune {place}"),
                "compact": (lambda: preview.compact(last), f"compact to {nodes[last].place}"),
                "move_tool": (lambda: preview.move_tool(tool, to), f"move {nodes[tool].segment.name}"),
                "move_marker": (lambda: preview.move_marker(here, mark), f"marker on {nodes[here].place}"),
            }
            await self._apply(preview, *edits[edit], here if edit.startswith("move") else None)

    async def action_wait(self, seconds: int) -> None:
        if (preview := self.preview) is not None:
            here = self.details.chain.segment_index
            await self._apply(preview, lambda: preview.wait(seconds), f"wait {duration(seconds)}", here)

    def action_undo(self) -> None:
        if self.preview is not None and self.preview.edits:
            self.preview.undo()
            self.trail.edits.pop()
            self._show(self.preview, self._cursors.pop())

    async def action_send(self) -> None:
        if self.preview is not None:
            await self._work_out(self.preview.send)
            self.trail.edits.append("sent")
            self._show(self.preview, self.details.chain.segment_index)

    def _chosen(self, preview: WhatIf) -> tuple[int, int, int] | None:
        """The first and last segment selected, and the one under the cursor."""
        chain, tools = self.details.chain, self.details.tools
        if tools.has_focus and tools.track is not None:
            digests = [segment.digest for segment in preview.segments]
            here = digests.index(tools.track.now.digest) if tools.track.now else None
            return None if here is None else (here, here, here)
        if (selection := chain.selection) is None:
            return None
        return *selection, selection[0] if chain.segment_index is None else chain.segment_index

    async def _apply(self, preview: WhatIf, edit: Callable[[], Outcome], words: str, cursor: int | None = None) -> None:
        """With no `cursor`, it goes to the first segment that the edit changes."""
        before = preview.segments
        try:
            await self._work_out(edit)
        except ImpossibleEdit as refusal:
            self.ledger.tell(str(refusal))
        else:
            self.trail.edits.append(words)
            self._cursors.append(self.details.chain.segment_index)
            self._show(preview, valid_prefix(before, preview.segments) if cursor is None else cursor)

    async def _work_out(self, edit: Callable[[], Outcome]) -> None:
        """On a thread, so that the screen is still drawn. Later keys wait, as they apply to the edited chain."""
        notice = self.ledger.set_timer(PATIENCE, lambda: self.ledger.tell("Working it out…"))
        try:
            await to_thread(edit)
        finally:
            notice.stop()

    def _show(self, preview: WhatIf, cursor: int | None) -> None:
        outcome, chain = preview.outcome, self.details.chain
        self.details.show(outcome.verdict, cursor)
        # Folds keep the divergence and the boundary in sight, but hide what there is to choose from.
        if chain.rows and (not outcome.verdict.edits or chain.rows[chain.cursor].folded):
            chain.unfold()
            chain.arrive()
        self.ledger.show(outcome, edited=preview.edits > 0)
        self.trail.refresh()
