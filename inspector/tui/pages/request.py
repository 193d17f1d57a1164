"""All that is known of one request: its sentence, its figures, the picture of its cache, and what its edit changed."""

from collections.abc import Sequence
from functools import cached_property

from inspector.tracker.prompt import DigestMemo
from inspector.tracker.text import counted, duration, money, price_of, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import ChainRow, chain_rows, read_and_predicted
from inspector.tui.kit import Line, PageContent, Span, clipped, plain, rule, wrapped
from inspector.tui.pages.diff import ChangesScreen, TextDiff, stops_of
from inspector.tui.pages.markdown import markdown_block, markdown_document
from inspector.tui.panes import (
    Timeline,
    diagnosis_of,
    explained,
    home_relative,
    local_time,
    name_of,
    notes_on,
    picture_lines,
    preview_of,
    quotes_provider,
)

# Short, so that the change is in sight together with the sentence.
_DIFF_CONTEXT = 140
_PICTURE_HEIGHT = 9
_MOST_LISTED = 200


class RequestScreen(ChangesScreen):
    """A segment that changed in place gets a diff. Segments that went or came, as in a compaction, are listed."""

    def __init__(self, verdict: Verdict, timeline: Timeline, memo: DigestMemo) -> None:
        super().__init__(f"Request #{verdict.number}")
        self._verdict = verdict
        self._earlier = timeline.earlier(timeline.row_of[verdict.number])
        self._ledger_entry = timeline.ledger.entry(verdict)
        self._memo = memo

    @cached_property
    def _rows(self) -> list[ChainRow]:
        return chain_rows(self._verdict)

    @cached_property
    def _diff(self) -> TextDiff | None:
        verdict, change = self._verdict, self._verdict.change
        if change is None:
            return None
        if not verdict.edits or verdict.edits[0].changed_in_place():
            return TextDiff.of(change.was, change.now, self._memo, _DIFF_CONTEXT)
        # What came is not the next form of what went, so their words are not interleaved.
        return TextDiff.of(None, change.now, self._memo) if change.now else None

    @cached_property
    def _went_and_came(self) -> list[Line]:
        went = [row for row in self._rows if row.kind == "deleted"]
        came = [row for row in self._rows if row.kind == "inserted"]
        return [*_listed("Went", went, ("− ", "bad")), *_listed("Came", came, ("+ ", "good"))]

    def write(self, width: int) -> PageContent:
        verdict = self._verdict
        lines = [*explained(verdict, self._ledger_entry, width), []]
        for name, fact in _facts(verdict).items():
            if fact:
                lines += wrapped([(fact, "text")], width, (f"{name:>9}  ", "dim"))
        if self._went_and_came or self._diff:
            lines += [[], rule([(f"the edit at {verdict.at}" if verdict.at else "what differs", "warn")], width)]
            lines += [clipped(line, width) for line in self._went_and_came]
        if self._diff:
            lines += [*wrapped(self._diff.headline, width), [], *self._diff.lines(width)]
        lines += [[], rule([("the cache", "accent")], width)]
        lines += picture_lines(verdict, self._rows, self._earlier, width, _PICTURE_HEIGHT)
        return PageContent(lines, stops_of(lines))

    def markdown(self) -> str:
        changes = [markdown_block(map(plain, self._went_and_came[:-1]))] if self._went_and_came else []
        if self._diff:
            changes.append(self._diff.markdown())
        return request_markdown(self._verdict, *changes)


def request_markdown(verdict: Verdict, *changes: str) -> str:
    notes = [plain(note) for _, note in notes_on(verdict, None)]
    facts = _facts(verdict)
    # Whoever it is pasted to has no use for a path on this machine.
    del facts["log"]
    return markdown_document(f"Request #{verdict.number}", [verdict.summary, *notes], facts, *changes)


def _listed(title: str, rows: Sequence[ChainRow], sign: Span) -> list[Line]:
    if not rows:
        return []
    total = tokens(sum(row.tokens for row in rows), exact=False)
    lines: list[Line] = [[(title, "strong"), (f"  {counted(len(rows), 'segment')}, {total} tokens", "dim")]]
    for row in rows[:_MOST_LISTED]:
        if node := row.now or row.was:
            size: Span = (f"{tokens(row.tokens, exact=False):>7} ", "dim")
            lines.append([sign, size, (name_of(node.segment), "text"), (f"  {preview_of(node.segment)}", "dim")])
    if len(rows) > _MOST_LISTED:
        lines.append([sign, (f"and {len(rows) - _MOST_LISTED:,} more, which the Chain pane lists", "dim")])
    return [*lines, []]


def _facts(verdict: Verdict) -> dict[str, str]:
    request, source = verdict.request, verdict.request.source
    idle = "" if verdict.idle is None else f", {duration(verdict.idle)} after the previous request"
    facts = {
        "sent": local_time(request.time, "%Y-%m-%d %H:%M:%S") + idle,
        "model": f"{request.model} at {request.host}" if request.host else request.model,
        "log": f"{home_relative(source.path)}:{source.line}" if source else "",
        "provider": diagnosis_of(request.diagnosis) if request.diagnosis and not quotes_provider(verdict) else "",
        "edits": ", ".join(f"{edit.kind} at {edit.at}" for edit in verdict.edits),
    }
    return facts if request.failed else facts | _figures(verdict)


def _figures(verdict: Verdict) -> dict[str, str]:
    usage = verdict.request.usage
    read, lost, new = verdict.bar
    exact = verdict.lost_exactly if lost else verdict.reported
    parts = f"{tokens(read, verdict.reported)} read, {tokens(lost, exact or not lost)} lost, {tokens(new, exact)} new"
    figures = {
        "prompt": f"{tokens(verdict.served.prompt, usage is not None)} tokens: {parts}",
        "boundary": read_and_predicted(verdict) + (f", up to {verdict.boundary}" if verdict.boundary else ""),
        "input": "unpriced"
        if verdict.cost_usd is None
        else f"{money(verdict.cost_usd, verdict.reported)} at API prices",
    }
    if lost and verdict.lost_usd:
        figures["input"] += f", of which {price_of(verdict)} was lost"
    elif lost and verdict.lost_seconds:
        figures["prefill"] = f"{price_of(verdict)} lost"
    if usage is not None and usage.output is not None:
        figures["output"] = f"{tokens(usage.output)} tokens, {money(verdict.output_usd)}"
    return figures
