"""The summary: prompt size and cost over time, advice, causes ranked by cost, and the ledger of edits."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.reports import (
    Advice,
    Finding,
    Occurrence,
    Overview,
    Session,
    Summariser,
    Totals,
    overview,
    weight,
)
from inspector.tracker.simulation import LedgerEntry, amount
from inspector.tracker.text import counted, duration, money, price_of, tokens
from inspector.tui.kit import Line, PageContent, PageScreen, blank, fitted, joined, length, rule, spread, wrapped
from inspector.tui.panes import OpenedSession, health, size_and_cost_chart, style_of

_SHARE_CELLS = 10
# The bar of shares needs this much width.
_SHARES_FROM = 70
_KEYED_FINDINGS = 9
_MOST_EDITS = 50
# Longer lines are hard to read.
_WIDEST = 130


class SummaryScreen(PageScreen):
    """Of the open session or of all. `go_to` leaves it for a break."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(n + 1), f"go({n})", "go to its worst", n == 0, key_display="1-9")
            for n in range(_KEYED_FINDINGS)
        ),
        Binding("a", "scope", "all or this session"),
        Binding("s", "dismiss", show=False),
    ]

    def __init__(
        self, session: OpenedSession, sessions: Sequence[Session], of_all: bool, go_to: Callable[[Occurrence], None]
    ) -> None:
        super().__init__("Summary")
        self._session = session
        self._verdicts = session.verdicts()
        self._edits = session.log.ledger.entries(session.conversation)
        self._sessions = sessions
        self._of_all = of_all
        self._go_to = go_to
        self._findings: list[Finding] = []

    @cached_property
    def _own(self) -> Overview:
        summariser = Summariser(self._session.log.tracker)
        for verdict in self._verdicts:
            summariser.add(verdict)
        return overview(summariser.summaries(advise=True))

    def write(self, width: int) -> PageContent:
        width, of_all = min(width, _WIDEST), self._of_all
        view = overview([member for each in self._sessions for member in each.members]) if of_all else self._own
        title = f"All {counted(len(self._sessions), 'session')}" if of_all else self._session.title
        lines = [[], fitted([(title, "strong")], width), *_totals(view.totals, width)]
        if not of_all:
            own = [verdict for verdict in self._verdicts if verdict.conversation == self._session.conversation]
            lines += _section("Prompt size and cost over time", size_and_cost_chart(own, width), width)
        advice = [line for each in view.advice for line in _advice(each, width)]
        lines += _section("What would have cost less, measured by replay", advice, width)
        self._findings = findings = [*view.findings, *view.quiet_findings]
        ranked = [_finding(rank, finding, max(findings, key=weight), width) for rank, finding in enumerate(findings, 1)]
        loud, quiet = ranked[: len(view.findings)], ranked[len(view.findings) :]
        lines += _section("Causes, by cost", [line for each in loud for line in each], width)
        lines += _section("Nothing to fix", [line for each in quiet for line in each], width)
        if of_all:
            edits = [_edit(f"{entry.count:,}×", entry) for entry in view.edits]
        else:
            edits = [_edit(f"#{number}", entry) for number, entry in self._edits[-_MOST_EDITS:]]
        return PageContent(lines + _section("Edits that shortened the history", edits, width))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "go":
            return parameters[0] in range(len(self._findings))
        return action != "scope" or len(self._sessions) > 1

    def action_scope(self) -> None:
        self._of_all = not self._of_all
        self.rewrite()

    def action_go(self, rank: int) -> None:
        self._go_to(self._findings[rank].worst)


def _section(title: str, lines: list[Line], width: int) -> list[Line]:
    return [[], rule([(title, "accent")], width), *lines] if lines else []


def _totals(totals: Totals, width: int) -> list[Line]:
    exact = not totals.estimated
    requests = counted(totals.requests, "request")
    facts = [
        f"{requests} ({totals.failed} failed)" if totals.failed else requests,
        f"{tokens(totals.read, exact)} of {tokens(totals.prompt, exact)} tokens read",
    ]
    if totals.seconds:
        facts.append(f"{duration(totals.seconds)} of prefill")
    if totals.cost_usd is not None:
        output = f" and {money(totals.output_usd)} of output" if totals.output_usd else ""
        facts.append(f"{money(totals.cost_usd, exact)} of input{output} at API prices")
    if totals.unpriced:
        facts.append(f"{totals.unpriced:,} unpriced")
    return [*wrapped(joined(health(totals)), width), *wrapped([(" · ".join(facts), "dim")], width)]


def _share_bar(finding: Finding, costliest: Finding) -> str:
    """By money if the costliest has a price, and otherwise by tokens."""
    size, largest = next(((a, b) for a, b in zip(weight(finding), weight(costliest), strict=True) if b), (0, 1))
    return "■" * min(max(round(_SHARE_CELLS * size / largest), 1), _SHARE_CELLS)


def _finding(rank: int, finding: Finding, costliest: Finding, width: int) -> list[Line]:
    style = "dim" if finding.is_quiet else style_of(finding)
    lead: Line = [(f"{rank:>2}", "accent"), (f" {price_of(finding):>7} ", style)]
    if width >= _SHARES_FROM:
        lead.append((f"{_share_bar(finding, costliest):{_SHARE_CELLS}} ", "dim" if finding.is_quiet else "bad"))
    indent = length(lead)
    title: Line = [(finding.title, "text" if finding.is_quiet else "strong")]
    if finding.paid_back:
        title.append((", and it paid back", "good"))
    lost = tokens(finding.lost_tokens, finding.lost_exactly)
    count: Line = [(f"{counted(finding.count, 'time')}, {lost} tokens, worst at #{finding.worst.number}", "dim")]
    if indent + length(title) + length(count) + 2 <= width:
        lines = [[*lead, *spread(title, count, width - indent)]]
    else:
        first, *rest = wrapped(title, width, blank(indent))
        lines = [[*lead, *first[1:]], *rest, *wrapped(count, width, blank(indent))]
    if finding.fix and not finding.is_quiet:
        lines += wrapped([(finding.fix, "text")], width, ("→ ".rjust(indent + 2), "good"))
    return lines


def _advice(advice: Advice, width: int) -> list[Line]:
    words: Line = [(f"{advice.action}. ", "strong"), (f"It would have saved {advice.saving}.", "good")]
    return [*wrapped(words, width, (" → ", "good")), *wrapped([(advice.caveat, "dim")], width, blank(3))]


def _edit(label: str, entry: LedgerEntry) -> Line:
    figures = (
        f"cost {amount(entry.cost, entry.unit):>7}, saved {amount(entry.saved, entry.unit):>7}"
        f" by freeing {tokens(entry.freed_tokens, exact=False)} tokens"
    )
    outcome: Line = [("✓ paid back", "good")] if entry.paid_back else [("  not yet  ", "warn")]
    return [(f"{label:>6} ", "dim"), (f"{entry.kind:11}", "strong"), *outcome, (f"  {figures}", "text")]
