"""The summary: hit rate over time, causes ranked by cost, and advice."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.tracker.reports import (
    Advice,
    Finding,
    Occurrence,
    Overview,
    Summariser,
    Summary,
    Totals,
    overview,
    weight,
)
from inspector.tracker.text import counted, duration, money, tokens
from inspector.tui.kit import Line, PageContent, PageScreen, fitted, joined, length, rule, spread, wrapped
from inspector.tui.panes import OpenedLog, health, hit_chart, price_of

SHARE_CELLS = 10
KEYED_FINDINGS = 9
# Longer lines are hard to read.
WIDEST = 130


class SummaryScreen(PageScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n + 1), f"go({n})", "go to its worst", n == 0, key_display="1-9") for n in range(KEYED_FINDINGS)),
        Binding("a", "scope", "all or this conversation"),
        Binding("s", "dismiss", show=False),
    ]

    def __init__(
        self,
        log: OpenedLog,
        conversation: str,
        title: str,
        listed: Sequence[Summary],
        go_to: Callable[[Occurrence], None],
    ) -> None:
        super().__init__("Summary")
        self._tracker, self._verdicts = log.tracker, list(log.verdicts)
        self._conversation, self._heading = conversation, title
        self._listed, self._go_to = listed, go_to
        self._everything = False
        self._findings: list[Finding] = []

    @cached_property
    def _own(self) -> Overview:
        summariser = Summariser(self._tracker)
        for verdict in self._verdicts:
            summariser.add(verdict)
        return overview([summariser.summary(self._conversation, advise=True)])

    def write(self, width: int) -> PageContent:
        width, everything = min(width, WIDEST), self._everything
        view = overview(self._listed) if everything else self._own
        title = f"All {counted(view.conversations, 'conversation')}" if everything else self._heading
        lines = [[], fitted([(title, "strong")], width), *_totals(view.totals, width)]
        own = [each for each in self._verdicts if each.conversation == self._conversation]
        if not everything and (chart := hit_chart(own, width)):
            lines += [*_section("Hit rate over time", width), *chart]
        lines += _section("Causes, by cost", width)
        for rank, finding in enumerate(view.findings, 1):
            lines += _finding(rank, finding, view.findings[0], width)
        if not view.findings:
            lines.append([("   Nothing was lost that matters.", "dim")])
        if view.advice:
            lines += _section("Advice, measured by replay", width)
            lines += [line for advice in view.advice for line in _advice(advice, width)]
        self._findings = view.findings
        return PageContent(lines)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "go":
            return parameters[0] in range(len(self._findings))
        return action != "scope" or len(self._listed) > 1

    def action_scope(self) -> None:
        self._everything = not self._everything
        self.rewrite()

    def action_go(self, rank: int) -> None:
        self.dismiss()
        self._go_to(self._findings[rank].worst)


def _section(title: str, width: int) -> list[Line]:
    return [[], rule([(title, "accent")], width)]


def _totals(totals: Totals, width: int) -> list[Line]:
    exact = not totals.estimated
    facts = [
        counted(totals.requests, "request") + f" ({totals.failed} failed)" * bool(totals.failed),
        f"{tokens(totals.read, exact)} of {tokens(totals.prompt, exact)} tokens read",
        f"{duration(totals.seconds)} of prefill" * bool(totals.seconds),
        "unpriced" if totals.cost_usd is None else f"{money(totals.cost_usd)} of input at API prices",
        f"{totals.unpriced} unpriced" * bool(totals.unpriced and totals.cost_usd is not None),
    ]
    return [*wrapped(joined(health(totals)), width), *wrapped([(" · ".join(filter(None, facts)), "dim")], width)]


def _finding(rank: int, finding: Finding, costliest: Finding, width: int) -> list[Line]:
    size, largest = next(((a, b) for a, b in zip(weight(finding), weight(costliest), strict=True) if b), (0, 1))
    share = "■" * min(max(round(SHARE_CELLS * size / largest), 1), SHARE_CELLS)
    lead = f"{rank:>2} {price_of(finding):>7} " + f"{share:{SHARE_CELLS}} " * (width >= 70) + " "
    count = f"{counted(finding.count, 'time')}, {tokens(finding.lost_tokens, finding.exact)} tokens"
    count += f", worst at #{finding.worst.number}"
    title: Line = [(finding.title, "strong")]
    rest: list[Line]
    if len(lead) + length(title) + len(count) + 2 <= width:
        first, rest = spread(title, [(count, "dim")], width - len(lead)), []
    else:
        (_, *first), *rest = wrapped(title, width, (lead, "bad"))
        rest += wrapped([(count, "dim")], width, (" " * len(lead), "text"))
    fix = wrapped([(finding.fix, "text")], width, ("→ ".rjust(len(lead) + 2), "good")) if finding.fix else []
    return [[(f"{rank:>2}", "accent"), (lead[2:], "bad"), *first], *rest, *fix]


def _advice(advice: Advice, width: int) -> list[Line]:
    action = wrapped(
        [(f"{advice.action}. ", "strong"), (f"It would have saved {advice.saving}.", "good")], width, (" → ", "good")
    )
    return [*action, *wrapped([(advice.caveat, "dim")], width, ("   ", "text"))]
