"""All that is known of one request, with the diff of its edit."""

from inspector.tracker.prompt import DigestMemo
from inspector.tracker.reports import boundary_label
from inspector.tracker.text import duration, money, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Line, PageContent, rule, wrapped
from inspector.tui.panes import diagnosis_of, explained, home_relative, local_time, price_of, quotes_provider
from inspector.tui.screens.diff import DiffScreen, stops_of


class RequestScreen(DiffScreen):
    # Short, so that the change is in sight together with the sentence.
    context = 140

    def __init__(self, verdict: Verdict, memo: DigestMemo) -> None:
        was, now = (verdict.change.was, verdict.change.now) if verdict.change else (None, None)
        super().__init__(f"Request #{verdict.number}", was, now, memo)
        self._verdict, self._has_diff = verdict, bool(was or now)

    def write(self, width: int) -> PageContent:
        lines = [*explained(self._verdict, width), []]
        for name, fact in _facts(self._verdict).items():
            lines += wrapped([(fact, "text")], width, (f"{name:>9}  ", "dim")) if fact else []
        if self._has_diff:
            title: Line = [(f"the edit at {self._verdict.at}", "warn")]
            lines += [[], rule(title, width), *wrapped(self.headline(), width), [], *self.body(width)]
        return PageContent(lines, stops_of(lines))


def _facts(verdict: Verdict) -> dict[str, str]:
    request, source = verdict.request, verdict.request.source
    idle = "" if verdict.idle is None else f", {duration(verdict.idle)} after the previous request"
    facts = {
        "sent": local_time(request.time, "%Y-%m-%d %H:%M:%S") + idle,
        "model": request.model + f" at {request.host}" * bool(request.host),
        "log": f"{home_relative(source.path)}:{source.line}" if source else "",
        "provider": diagnosis_of(request.diagnosis) if request.diagnosis and not quotes_provider(verdict) else "",
        "edits": ", ".join(f"{edit.kind} at {edit.at}" for edit in verdict.edits),
    }
    if request.failed:
        return facts
    read, lost, new = verdict.bar
    exact = verdict.lost_exactly if lost else verdict.reported
    parts = f"{tokens(read, verdict.reported)} read, {tokens(lost, exact or not lost)} lost, {tokens(new, exact)} new"
    after = f", after {verdict.boundary}" if verdict.boundary else ""
    cost = money(verdict.cost_usd) + " at API prices" * (verdict.cost_usd is not None)
    if verdict.loss and verdict.lost_usd:
        cost += f", of which {money(verdict.lost_usd)} was lost"
    return facts | {
        "prompt": f"{tokens(verdict.served.prompt, request.usage is not None)} tokens: {parts}",
        "boundary": boundary_label(verdict).partition(": ")[2] + after,
        "input": cost,
        "prefill": f"{price_of(verdict)} lost" if lost and verdict.lost_seconds and not verdict.lost_usd else "",
    }
