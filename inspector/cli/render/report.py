"""The report that people read. Colour only underlines what the words and shapes already say."""

import os
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from inspector.cli.shared import clipped, short_path, write
from inspector.logs import load_text
from inspector.tracker.edits import excerpts, overlap
from inspector.tracker.reports import Advice, Finding, Occurrence, Summary, overview
from inspector.tracker.text import counted, duration, money, percent, tokens, visible

_WIDTHS = 50, 100
_PAGE = 80, 40
"""The size of a screen, when the output does not go to one."""
_LEAST_HEIGHT = 24
_BAR_WIDTH = 30
_ADVICE_SHOWN = 3
_CAUSES_LISTED = 8
_HANG = 10
"""The column at which the text after a label starts."""


def print_report(summaries: Sequence[Summary], scope: str, top: int | None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    width, height = console.size if sys.stdout.isatty() else _PAGE
    report = Report(summaries, console, min(max(width, _WIDTHS[0]), _WIDTHS[1]))
    # A line is left for the shell's prompt.
    lines = report.lines(scope, top, max(height, _LEAST_HEIGHT) - 1)
    with console.capture() as captured:
        console.print(Text("\n").join(lines), soft_wrap=True)
    write(captured.get())


class Report:
    def __init__(self, summaries: Sequence[Summary], console: Console, width: int) -> None:
        self._summaries, self._console, self._width = summaries, console, width
        self._whole = overview(summaries)
        self._totals = self._whole.totals
        self._explanations: dict[str, list[Text]] = {}
        self._exact = not self._totals.estimated

    def lines(self, scope: str, top: int | None, height: int) -> list[Text]:
        head, findings, advice = list(self._head(scope)), self._whole.findings, self._whole.advice
        if top is not None:
            return head + self._causes(top, len(findings)) + self._advice(advice)
        # The worst cause is always explained, and the best advice given; the rest takes what room there is.
        explained, listed, advised = 1, min(len(findings), 3), 1

        def page(explained: int, listed: int, advised: int) -> list[Text]:
            return head + self._causes(explained, listed) + self._advice(advice[:advised])

        while listed < min(len(findings), _CAUSES_LISTED) and len(page(explained, listed + 1, advised)) <= height:
            listed += 1
        while advised < min(len(advice), _ADVICE_SHOWN) and len(page(explained, listed, advised + 1)) <= height:
            advised += 1
        while explained < listed and len(page(explained + 1, listed, advised)) <= height:
            explained += 1
        return page(explained, listed, advised)

    def _head(self, scope: str) -> Iterator[Text]:
        totals, about = self._totals, "~" * (not self._exact)
        yield from self._wrapped(Text.assemble(("Prompt cache", "bold"), f" in {visible(scope)}"))
        failed = f" ({totals.failed:,} failed)" if totals.failed else ""
        size = f"{counted(totals.requests, 'request')}{failed} in {counted(self._whole.conversations, 'conversation')}"
        yield from self._wrapped(Text(size + _period(self._summaries), "dim"))
        yield Text()
        read = f"{tokens(totals.read, self._exact)} of {tokens(totals.prompt, self._exact)} tokens read"
        rate = Text.assemble((f"{about}{percent(totals.hit_rate)} hit rate", "bold"), f": {read}")
        yield from self._wrapped(Text.assemble(self._bar(), "  ", rate))
        yield from self._wrapped(self._losses())
        if caveats := ". ".join(self._caveats()):
            yield from self._wrapped(Text(f"{caveats}.", "dim"))

    def _bar(self) -> Text:
        totals = self._totals
        read, lost = (round(_BAR_WIDTH * part / (totals.prompt or 1)) for part in (totals.read, totals.lost_tokens))
        lost = min(max(lost, totals.lost_tokens > 0), _BAR_WIDTH)
        read = min(read, _BAR_WIDTH - lost)
        return Text.assemble(("█" * read, "green"), ("▒" * lost, "red"), ("░" * (_BAR_WIDTH - read - lost), "dim"))

    def _losses(self) -> Text:
        totals, findings = self._totals, self._whole.findings
        whole = self._price(totals.cost_usd, totals.seconds, self._exact)
        of_what = "of prefill" if totals.cost_usd is None else "for input, at API prices"
        is_measured = totals.cost_usd is not None or totals.seconds
        if not findings:
            return Text.assemble(("✓ No breaks.", "bold green"), f" {whole} {of_what}." if is_measured else "")
        exact = not totals.lost_estimated
        breaks = Text(
            f"✕ {counted(totals.breaks, 'break')} lost {tokens(totals.lost_tokens, exact)} tokens", "bold red"
        )
        if not is_measured:
            return breaks
        lost = self._price(totals.lost_usd, totals.lost_seconds, exact)
        return Text.assemble(breaks, ": ", (lost, "bold"), f" of {whole} {of_what}.")

    def _caveats(self) -> Iterator[str]:
        totals = self._totals
        if totals.unpriced:
            yield f"{counted(totals.unpriced, 'request')} unpriced"
        if totals.estimated:
            yield f"{counted(totals.estimated, 'request')} predicted (~), having no cache counts"
        if assumed := sorted({each.model for each in self._summaries if each.rules_assumed and each.model}):
            others = f" and {counted(len(assumed) - 1, 'other model')}" if assumed[1:] else ""
            yield f"Cache rules assumed for {visible(assumed[0][:60])}{others}"

    def _causes(self, explained: int, listed: int) -> list[Text]:
        findings = self._whole.findings
        if not findings:
            return []
        lines = [Text(), self._columns(Text("Causes, costliest first", "bold"), "times", "tokens", "lost", "dim")]
        for rank, finding in enumerate(findings[:listed], 1):
            exact = finding.exact
            title = Text.assemble(
                (f"{rank:>2} ", "dim"), (visible(clipped(finding.title)), "bold" * (rank <= explained))
            )
            price = self._price(finding.lost_usd, finding.lost_seconds, exact)
            lines.append(self._columns(title, f"{finding.count:,}", tokens(finding.lost_tokens, exact), price))
            if rank <= explained:
                if finding.title not in self._explanations:
                    self._explanations[finding.title] = list(self._explanation(finding))
                lines += self._explanations[finding.title]
                lines += [Text()] * (rank < listed)
        if more := len(findings) - listed:
            lines.append(Text(f"   and {more} more; --top {len(findings)} explains them all", "dim"))
        return lines

    def _explanation(self, finding: Finding) -> Iterator[Text]:
        worst = finding.worst
        if worst.source is not None:
            place = _fitted(f"{visible(short_path(worst.source.path))}:{worst.source.line}", self._width - _HANG)
            yield _label("worst" if finding.count > 1 else "at") + Text(place, "cyan")
        yield from self._labelled("why", Text(visible(clipped(worst.summary))))
        # The rest of an edit's break is listed as unexplained, and the edit's texts do not bear on that.
        if finding.cause == "edit":
            yield from self._excerpts(worst)
        if worst.suspects:
            yield from self._labelled("maybe", Text(visible(clipped("; ".join(worst.suspects)))))
        if finding.fix:
            yield from self._labelled("fix", Text(visible(finding.fix), "green"))

    def _excerpts(self, worst: Occurrence) -> Iterator[Text]:
        was, now = ((segment and load_text(segment)) or "" for segment in (worst.was, worst.now))
        room = self._width - _HANG
        shown = excerpts(was, now, room - 2) if was and now else (was[: room + 1], now[: room + 1])
        is_spacing = "".join(shown[0].split()) == "".join(shown[1].split())
        old, new = (visible(each.replace(" ", "·") if is_spacing else each) for each in shown)
        same = overlap(old, new)
        for label, excerpt, colour in (("was", old, "red"), ("now", new, "green")):
            if excerpt:
                text = Text(excerpt)
                text.stylize(colour, same.start, len(excerpt) - same.end)
                text.truncate(room, overflow="ellipsis")
                yield _label(label) + text

    def _advice(self, advice: Sequence[Advice]) -> list[Text]:
        if not advice:
            return []
        lines = [Text(), Text.assemble(("Advice", "bold"), (", measured by replaying the requests with it", "dim"))]
        for each in advice:
            action = visible(clipped(each.action))
            said = Text.assemble((f"Saves {each.saving}: ", "bold green"), f"{action}. ", (each.caveat, "dim"))
            lines += self._hung(Text(" → "), said)
        return lines

    def _price(self, dollars: float | None, seconds: float | None, exact: bool) -> str:
        if dollars is None and not seconds:
            return money(None)
        return duration(seconds or 0, exact) if dollars is None else money(dollars, exact)

    def _columns(self, title: Text, times: str, lost: str, price: str, style: str = "") -> Text:
        figures = f" {times:>6} {lost:>8} {price:>10}"
        title.truncate(self._width - len(figures), overflow="ellipsis", pad=True)
        return Text.assemble(title, (figures, style))

    def _labelled(self, label: str, text: Text) -> list[Text]:
        return self._hung(_label(label), text)

    def _hung(self, lead: Text, text: Text) -> list[Text]:
        first, *rest = self._wrapped(text, len(lead))
        return [Text.assemble(lead, first), *(Text.assemble(" " * len(lead), line) for line in rest)]

    def _wrapped(self, text: Text, indent: int = 0) -> list[Text]:
        lines = list(text.wrap(self._console, self._width - indent))
        for line in lines:
            line.rstrip()
        return lines


def _label(word: str) -> Text:
    return Text.assemble((f"   {word}".ljust(_HANG), "dim"))


def _fitted(place: str, room: int) -> str:
    """Leading folders give way; the file's name and the line never do."""
    rest = place
    while cell_len(place) > room and os.sep in rest:
        rest = rest.partition(os.sep)[2]
        place = f"…{os.sep}{rest}"
    return place


def _period(summaries: Sequence[Summary]) -> str:
    times = [time for each in summaries for time in (each.first_time, each.last_time) if time is not None]
    if not times:
        return ""
    first, last = (datetime.fromtimestamp(time) for time in (min(times), max(times)))
    if first.date() == last.date():
        return f", {first:%Y-%m-%d %H:%M} to {last:%H:%M}"
    return f", {first:%Y-%m-%d} to {last:%Y-%m-%d}"
