"""The report that people read."""

import os
import time
from collections.abc import Iterator, Sequence
from functools import cache

from rich.cells import cell_len
from rich.text import Text

from inspector.cli.render import words
from inspector.cli.render.page import Page, fitted
from inspector.cli.shared import clipped, short_path
from inspector.logs import load_text
from inspector.tracker.edits import excerpts, overlap
from inspector.tracker.reports import Advice, Finding, Occurrence, Summary, overview, sessions
from inspector.tracker.text import bar_cells, health_of, hit_rate_of, is_guessed, money, price_of, tokens, visible

_BAR_WIDTH = 30
# The least and the most of each list that are shown without --top.
_CAUSES_LISTED = 3, 8
_ADVICE_GIVEN = 1, 3
_QUIET_LISTED = 3
_LABEL_WIDTH = 10
_HEALTH_STYLES = {"breaks": "bold red", "healthy": "bold green"}


def print_report(summaries: Sequence[Summary], scope: str, top: int | None) -> None:
    page = Page()
    page.print(_Report(summaries, scope, page).lines(top))


class _Report:
    def __init__(self, summaries: Sequence[Summary], scope: str, page: Page) -> None:
        self._summaries = summaries
        self._scope = scope
        self._page = page
        self._whole = overview(summaries)
        self._sessions = sessions(summaries)
        # Finding what fits lays the page out several times, and an explanation fetches text from the log.
        self._explanation = cache(self._explain)

    def lines(self, top: int | None) -> list[Text]:
        findings, advice = self._whole.findings, self._whole.advice
        if top is not None:
            return self._laid_out(top, len(findings), len(advice))

        def fits(explained: int, listed: int, advised: int) -> bool:
            return len(self._laid_out(explained, listed, advised)) <= self._page.height

        # The worst cause is always explained, and the best advice given; the rest takes what room there is.
        explained, listed, advised = 1, min(len(findings), _CAUSES_LISTED[0]), _ADVICE_GIVEN[0]
        while advised < min(len(advice), _ADVICE_GIVEN[1]) and fits(explained, listed, advised + 1):
            advised += 1
        while listed < min(len(findings), _CAUSES_LISTED[1]) and fits(explained, listed + 1, advised):
            listed += 1
        while explained < listed and fits(explained + 1, listed, advised):
            explained += 1
        return self._laid_out(explained, listed, advised)

    def _laid_out(self, explained: int, listed: int, advised: int) -> list[Text]:
        sections = [
            self._heading(),
            self._advice(self._whole.advice[:advised]),
            self._totals(),
            self._causes(explained, listed),
            self._nothing_to_fix(),
            self._ledger(),
            self._live_session(),
        ]
        lines: list[Text] = []
        for section in filter(None, map(list, sections)):
            lines += [Text(), *section]
        return lines[1:]

    def _heading(self) -> Iterator[Text]:
        yield from self._page.wrapped(Text.assemble(("Prompt cache", "bold"), f" in {visible(self._scope)}"))
        yield from self._page.wrapped(Text(words.extent(self._whole, self._summaries, len(self._sessions)), "dim"))

    def _advice(self, advice: Sequence[Advice]) -> Iterator[Text]:
        if advice:
            yield Text.assemble(("What would have cost less", "bold"), (", by replay; simulate shows more", "dim"))
        for each in advice:
            action = visible(clipped(each.action))
            text = Text.assemble((f"Saves {each.saving}: ", "bold green"), f"{action}. ", (each.caveat, "dim"))
            yield from self._page.hung(Text(" → ", "green"), text)

    def _totals(self) -> Iterator[Text]:
        totals, wrapped = self._whole.totals, self._page.wrapped
        if is_guessed(totals):
            could = f"{tokens(totals.read, exact=False)} of {tokens(totals.prompt, exact=False)} tokens"
            yield from wrapped(Text.assemble(("Hit rate unknown", "bold"), f": a cache could have read {could}."))
        elif totals.prompt:
            exact = not totals.estimated
            read = f": {tokens(totals.read, exact)} of {tokens(totals.prompt, exact)} tokens read"
            yield from wrapped(Text.assemble(self._bar(), (f"  {hit_rate_of(totals)} hit rate", "bold"), read))
        if spending := words.spending(totals):
            yield from wrapped(Text(spending))
        yield from wrapped(Text(words.health(totals), _HEALTH_STYLES.get(health_of(totals), "bold yellow")))
        if caveats := " ".join(words.caveats(totals, self._summaries)):
            yield from wrapped(Text(visible(caveats), "dim"))

    def _bar(self) -> Text:
        totals = self._whole.totals
        read, lost = bar_cells([totals.read, totals.lost_tokens], totals.prompt, _BAR_WIDTH)
        return Text.assemble(("█" * read, "green"), ("▒" * lost, "red"), ("░" * (_BAR_WIDTH - read - lost), "dim"))

    def _causes(self, explained: int, listed: int) -> Iterator[Text]:
        findings = self._whole.findings
        if findings:
            yield self._columns(Text("Causes, costliest first", "bold"), ("times", "tokens", "lost"), "dim")
        for rank, finding in enumerate(findings[:listed], 1):
            yield self._finding(f"{rank:>2} ", finding, "bold" if rank <= explained else "")
            if rank <= explained:
                yield from self._explanation(rank - 1)
                if rank < listed:
                    yield Text()
        if more := len(findings) - listed:
            yield Text(f"   and {more} more; --top {len(findings)} explains them all", "dim")

    def _nothing_to_fix(self) -> Iterator[Text]:
        quiet = self._whole.quiet_findings
        if quiet:
            yield Text("Nothing to fix", "bold")
        for finding in quiet[:_QUIET_LISTED]:
            line = self._finding("   ", finding, "")
            line.stylize("dim")
            yield line
        if more := len(quiet[_QUIET_LISTED:]):
            yield Text(f"   and {more} more", "dim")

    def _ledger(self) -> Iterator[Text]:
        for entry in self._whole.edits:
            mark = Text("✓ ", "green") if entry.paid_back else Text("· ", "dim")
            yield from self._page.hung(mark, Text(words.ledger_line(entry)))

    def _live_session(self) -> Iterator[Text]:
        """The newest one, while there is still a choice to make."""
        if not self._sessions:
            return
        session, now = self._sessions[0], time.time()
        ahead = session.latest.outlook
        if ahead is None or (session.last_time or 0) > now or session.state(now) == "ended":
            return
        title = Text.assemble(("Still open: ", "bold"), visible(words.title_of(session)))
        title.truncate(self._page.width, overflow="ellipsis")
        yield title
        yield from self._page.hung(Text("   "), Text(ahead.sentence(now)))

    def _finding(self, lead: str, finding: Finding, style: str) -> Text:
        title = visible(clipped(finding.title))
        if finding.paid_back:
            title += " (paid back)"
        price = price_of(finding) if finding.lost_usd is not None or finding.lost_seconds else money(None)
        cells = f"{finding.count:,}", tokens(finding.lost_tokens, finding.lost_exactly), price
        return self._columns(Text.assemble((lead, "dim"), (title, style)), cells)

    def _columns(self, title: Text, cells: tuple[str, str, str], style: str = "") -> Text:
        figures = " {:>6} {:>8} {:>10}".format(*cells)
        return Text.assemble(fitted(title, self._page.width - len(figures)), (figures, style))

    def _explain(self, index: int) -> list[Text]:
        finding, hung = self._whole.findings[index], self._page.hung
        worst = finding.worst
        lines = list(self._place(worst, "worst" if finding.count > 1 else "at"))
        lines += hung(_label("why"), Text(visible(clipped(worst.summary))))
        # The rest of an edit's break is listed as unexplained, and the edit's texts do not bear on that.
        if finding.cause != "unexplained":
            lines += self._excerpts(worst)
        if worst.suspects:
            lines += hung(_label("maybe"), Text(visible(clipped("; ".join(worst.suspects)))))
        if finding.fix:
            lines += hung(_label("fix"), Text(visible(finding.fix), "green"))
        return lines

    def _place(self, worst: Occurrence, label: str) -> Iterator[Text]:
        room = self._page.width - _LABEL_WIDTH
        if worst.source is not None:
            place = _shortened(f"{visible(short_path(worst.source.path))}:{worst.source.line}", room)
            yield _label(label) + Text(place, "cyan")
        for session in self._sessions if len(self._sessions) > 1 else ():
            if any(member.conversation == worst.conversation for member in session.members):
                title = Text(visible(words.title_of(session)))
                title.truncate(room, overflow="ellipsis")
                yield _label("in") + title
                return

    def _excerpts(self, worst: Occurrence) -> Iterator[Text]:
        was, now = ((segment and load_text(segment)) or "" for segment in (worst.was, worst.now))
        room = self._page.width - _LABEL_WIDTH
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


def _label(word: str) -> Text:
    return Text.assemble((f"   {word}".ljust(_LABEL_WIDTH), "dim"))


def _shortened(place: str, room: int) -> str:
    """Leading folders give way; the file's name and the line never do."""
    rest = place
    while cell_len(place) > room and os.sep in rest:
        rest = rest.partition(os.sep)[2]
        place = f"…{os.sep}{rest}"
    return place
