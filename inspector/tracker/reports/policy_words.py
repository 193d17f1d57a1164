"""A table of policies in words, the same for the terminal, the screen and Markdown."""

from collections.abc import Iterator

from inspector.tracker.reports.markdown import markdown_escaped, markdown_table
from inspector.tracker.simulation import PolicyRow, PolicyTable, amount
from inspector.tracker.text import counted, percent, tokens

POLICY_HEADINGS = ("cost", "saved", "edits", "peak", "kept")
_UNIT_WORDS = {
    "usd": "at API prices, of the input and of the calls that a policy adds",
    "seconds": "in seconds of prefill, without the time to write summaries",
    "tokens": "in tokens computed, as the model has no price",
}


def policy_cells(table: PolicyTable, row: PolicyRow) -> list[str]:
    """Under `POLICY_HEADINGS`. They are empty for a policy that could not be judged."""
    if row.unjudged:
        return [""] * len(POLICY_HEADINGS)
    saved = "" if row is table.logged else table.amount(row.saved)
    peak = tokens(row.peak_prompt) if row.peak_prompt < 10_000 else f"{row.peak_prompt / 1000:,.0f}k"
    return [table.amount(row.cost), saved, f"{row.edits:,}", peak, percent(row.context_kept)]


def policy_heading(table: PolicyTable) -> str:
    requests = counted(table.results.billed.requests, "request")
    logged = "billed" if table.unit == "usd" else "logged"
    billed, replayed = amount(table.billed, table.unit, exact=True), amount(table.logged.cost, table.unit)
    return f"{requests} in {counted(table.sessions, 'session')}: {logged} {billed}, replayed {replayed}"


def recommendation(table: PolicyTable) -> list[str]:
    """Sentences: what to do and what it saves, then each agent's setting."""
    row = table.recommended
    if row is None:
        return [_why_none(table)]
    saving = f"{amount(row.saved, table.unit)} ({percent(1 - row.share)})"
    kept = f"keeps {percent(row.context_kept)} of the context" if row.policy.forgets else "forgets nothing"
    settings = (f"{setting.sentence}." for setting in row.settings)
    return [f"{row.policy.description}. It would have saved {saving}, and {kept}.", *settings]


def _why_none(table: PolicyTable) -> str:
    if not table.tried:
        return "No policy would have changed anything: these sessions are short, and have no long pauses."
    if all(row.unjudged for row in table.tried):
        return "These logs cannot tell what that would have cost."
    if table.useful:
        return f"{table.agent} has no known setting for any policy here that would have saved much."
    return "No policy here would have saved enough to recommend."


def policy_notes(table: PolicyTable) -> Iterator[str]:
    yield f"Costs are estimates {_UNIT_WORDS[table.unit]}."
    if table.unit == "usd" and (unpriced := table.results.billed.unpriced):
        yield f"They leave out {counted(unpriced, 'request')} without a price."
    if any(row.policy.forgets for row in table.tried):
        yield '"Kept" is the share of the context. Less may make an agent worse, which no replay can see.'


def policy_markdown(table: PolicyTable) -> str:
    rows = [[table.logged.name, *policy_cells(table, table.logged)]]
    for title, group in table.groups:
        rows.append([f"*{title}*", *[""] * len(POLICY_HEADINGS)])
        for row in group:
            name = markdown_escaped(row.name)
            if row.unjudged:
                name += f" (not judged: {row.unjudged})"
            rows.append([f"**{name}**" if row is table.recommended else name, *policy_cells(table, row)])
    paragraphs = [
        f"**What would have cost less.** {policy_heading(table)}.",
        markdown_table(["policy", *POLICY_HEADINGS], rows),
        markdown_escaped(" ".join(recommendation(table))),
        " ".join(policy_notes(table)),
    ]
    return "\n\n".join(paragraphs) + "\n"
