"""The what-if screen: edit a copy of a request, and see what the cache makes of it."""

from asyncio import to_thread
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.tracker.prompt import Segment, valid_prefix
from inspector.tracker.text import duration
from inspector.tracker.verdicts import Tracker, Verdict
from inspector.tracker.whatif import ImpossibleEdit, Outcome, WhatIf
from inspector.tui.kit import COPY, KeyBar, Line
from inspector.tui.pages import ChainScreen, markdown_document
from inspector.tui.whatif.panes import EditKeys, EditList, OutcomePane, outcome_facts

# After this long, an edit says that it is being worked out.
_PATIENCE_SECONDS = 0.1
EDITS = [
    Binding("d", "edit('delete')", "delete", False, tooltip="Delete; a tool call and its result go together"),
    Binding("i", "edit('insert')", "insert", False, tooltip="Insert a short message, system block or tool before it"),
    Binding("r", "edit('rewrite')", "rewrite", False, tooltip="Change it by one character, at its end"),
    Binding("p", "edit('prune')", "prune", False, tooltip="Replace each tool result with a stub"),
    Binding("c", "edit('compact')", "compact to here", False, tooltip="Replace the messages up to here with a summary"),
    Binding("a", "append", "append", False, tooltip="Append a reply and a prompt"),
    Binding("t", "edit('move_tool')", "tool to last", False, tooltip="Move the tool to the end, or a marked one here"),
    Binding("m", "edit('move_marker')", "marker here", False, tooltip="Move the nearest marker here"),
    Binding("z", "wait(120)", "wait 2m", False, tooltip="Let 2 minutes pass"),
    Binding("Z", "wait(1800)", "30m", False, tooltip="Let 30 minutes pass"),
]


class _Selection(NamedTuple):
    first: int
    last: int
    cursor: int
    mark: int | None = None
    """The other end of a marked range."""


class WhatIfScreen(ChainScreen):
    """Edits the last of `verdicts`, which are a log's. It opens with the segments in `prune` pruned."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *EDITS,
        Binding("v", "mark", "range", tooltip="Set or drop the mark at the start of a range"),
        Binding("u", "undo", "undo", tooltip="Undo the last edit"),
        Binding("s", "send", "send and go on", tooltip="Take the request as sent, and edit the one after it"),
        COPY,
        Binding("tab,shift+tab", "turn", show=False, tooltip="Turn between Chain, Cache and Tools"),
        Binding("escape,w,q", "leave", "back", key_display="esc", tooltip="Drop the mark, or go back"),
    ]
    LEGENDS = ("Words", "Chain", "Cache")

    def __init__(
        self, tracker: Tracker, verdicts: Sequence[Verdict], title: Line | None = None, prune: Sequence[Segment] = ()
    ) -> None:
        super().__init__(tracker.memo, "tab")
        self._tracker = tracker
        self._verdicts = list(verdicts)
        self._prune = prune
        self._cursors: list[int | None] = []
        self.preview: WhatIf | None = None
        self.edit_list = EditList(title or [("what if", "accent"), (f"  #{verdicts[-1].number}", "strong")])
        self.outcome_pane = OutcomePane()

    def compose(self) -> ComposeResult:
        yield from (self.edit_list, self.details, self.outcome_pane, EditKeys(EDITS), KeyBar())

    def on_mount(self) -> None:
        self.run_worker(self._replay())

    async def _replay(self) -> None:
        preview = await to_thread(WhatIf, self._tracker, self._verdicts)
        self._show(preview, len(preview.segments) - 1)
        wanted = {segment.digest for segment in self._prune}
        if chosen := [index for index, segment in enumerate(preview.segments) if segment.digest in wanted]:
            words = f"prune {_place(preview, chosen[0], chosen[-1])}"
            await self._apply(preview, lambda: preview.prune_each(chosen), words)
        self.preview = preview

    def markdown(self) -> str:
        if self.preview is None or not self.preview.edits:
            self.tell("Make an edit first.")
            return ""
        outcome = self.preview.outcome
        title = f"What if, on request #{self._verdicts[-1].number}: {', then '.join(self.edit_list.edits)}"
        return markdown_document(title, [outcome.verdict.summary], outcome_facts(outcome))

    def action_mark(self) -> None:
        self.details.chain.toggle_mark()

    def action_leave(self) -> None:
        if self.details.chain.has_mark:
            self.action_mark()
        else:
            self.dismiss()

    async def action_append(self) -> None:
        if self.preview is not None:
            await self._apply(self.preview, self.preview.append, "append")

    async def action_edit(self, name: str) -> None:
        if (preview := self.preview) is None:
            return
        if (selection := self._selection(preview)) is None:
            self.outcome_pane.tell("That segment is gone. Choose another, or undo with u.")
            return
        first, last, cursor, mark = selection
        place = _place(preview, first, last)
        # With a range marked, a tool or a marker goes from the mark to the cursor.
        tool, to = (cursor, -1) if mark is None else (mark, cursor)
        edits: dict[str, tuple[Callable[[], Outcome], str]] = {
            "delete": (lambda: preview.delete(first, last), f"delete {place}"),
            "insert": (lambda: preview.insert(first), f"insert before {_place(preview, first, first)}"),
            "rewrite": (lambda: preview.rewrite(first, last), f"rewrite {place}"),
            "prune": (lambda: preview.prune(first, last), f"prune {place}"),
            "compact": (lambda: preview.compact(last), f"compact to {_place(preview, last, last)}"),
            "move_tool": (lambda: preview.move_tool(tool, to), f"move {preview.segments[tool].name}"),
            "move_marker": (lambda: preview.move_marker(cursor, mark), f"marker on {_place(preview, cursor, cursor)}"),
        }
        await self._apply(preview, *edits[name], cursor if name.startswith("move") else None)

    async def action_wait(self, seconds: int) -> None:
        if (preview := self.preview) is not None:
            cursor = self.details.chain.segment_index
            await self._apply(preview, lambda: preview.wait(seconds), f"wait {duration(seconds)}", cursor)

    def action_undo(self) -> None:
        if self.preview is not None and self.preview.edits:
            self.preview.undo()
            self.edit_list.edits.pop()
            self._show(self.preview, self._cursors.pop())

    async def action_send(self) -> None:
        if self.preview is not None:
            await self._work_out(self.preview.send)
            self.edit_list.edits.append("sent")
            self._show(self.preview, self.details.chain.segment_index)

    def _selection(self, preview: WhatIf) -> _Selection | None:
        chain, tools = self.details.chain, self.details.tools
        if tools.has_focus and tools.record is not None:
            digest = tools.record.now.digest if tools.record.now else None
            indexes = (index for index, segment in enumerate(preview.segments) if segment.digest == digest)
            return next((_Selection(index, index, index) for index in indexes), None)
        if chain.selection is None:
            return None
        first, last = chain.selection
        cursor = first if chain.segment_index is None else chain.segment_index
        if not chain.has_mark:
            return _Selection(first, last, cursor)
        return _Selection(first, last, cursor, mark=first if cursor > first else last)

    async def _apply(self, preview: WhatIf, edit: Callable[[], Outcome], words: str, cursor: int | None = None) -> None:
        """With no `cursor`, it goes to the first segment that the edit changes."""
        before = preview.segments
        try:
            await self._work_out(edit)
        except ImpossibleEdit as refusal:
            self.outcome_pane.tell(str(refusal))
        else:
            self.edit_list.edits.append(words)
            self._cursors.append(self.details.chain.segment_index)
            self._show(preview, valid_prefix(before, preview.segments) if cursor is None else cursor)

    async def _work_out(self, edit: Callable[[], Outcome]) -> None:
        """On a thread, so that the screen is still drawn. Later keys wait, as they apply to the edited chain."""
        notice = self.outcome_pane.set_timer(_PATIENCE_SECONDS, lambda: self.outcome_pane.tell("Working it out…"))
        try:
            await to_thread(edit)
        finally:
            notice.stop()

    def _show(self, preview: WhatIf, cursor: int | None) -> None:
        outcome, chain = preview.outcome, self.details.chain
        self.details.show(outcome.verdict, preview.earlier, cursor)
        # Folds keep the divergence and the boundary in sight, but hide what there is to choose from.
        if chain.rows and (not outcome.verdict.edits or chain.rows[chain.cursor].folded):
            chain.unfold()
            chain.reveal()
        self.outcome_pane.show(outcome, is_edited=preview.edits > 0)
        self.edit_list.refresh()


def _place(preview: WhatIf, first: int, last: int) -> str:
    tip = preview.outcome.verdict.served.tip
    start, end = tip.up_to(first + 1).place, tip.up_to(last + 1).place
    return str(start) if start == end else f"{start} to {end}"
