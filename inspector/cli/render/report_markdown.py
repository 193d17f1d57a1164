"""The report as Markdown, to share. It holds no prompt text but the names of tools."""

from collections.abc import Iterator, Sequence

from inspector.cli.render import words
from inspector.cli.shared import clipped, write
from inspector.tracker.reports import Finding, Summary, markdown_escaped, markdown_table, overview, sessions
from inspector.tracker.text import hit_rate_of, is_guessed, price_of, tokens

# A comment that anyone will read to its end.
_CAUSES_EXPLAINED = 5


def print_report_markdown(summaries: Sequence[Summary], scope: str, top: int | None) -> None:
    write("\n\n".join(filter(None, _paragraphs(summaries, scope, top or _CAUSES_EXPLAINED))) + "\n")


def _paragraphs(summaries: Sequence[Summary], scope: str, explained: int) -> Iterator[str]:
    whole = overview(summaries)
    totals = whole.totals
    yield f"**Prompt cache** in {_text(scope)}: {words.extent(whole, summaries, len(sessions(summaries)))}."
    yield "\n".join(f"- **Saves {advice.saving}:** {_text(advice.action)}. {advice.caveat}" for advice in whole.advice)
    hit_rate = f"{hit_rate_of(totals)} hit rate." if totals.prompt and not is_guessed(totals) else ""
    facts = [words.spending(totals), hit_rate, words.health(totals)]
    yield _text(" ".join(filter(None, [*facts, *words.caveats(totals, summaries)])))
    yield _table("Cause", whole.findings)
    yield "\n".join(_explanation(rank, finding) for rank, finding in enumerate(whole.findings[:explained], 1))
    yield _table("Nothing to fix", whole.quiet_findings)
    yield "\n".join(f"- {words.ledger_line(entry)}" for entry in whole.edits)


def _table(heading: str, findings: Sequence[Finding]) -> str:
    rows = [
        [_text(each.title), f"{each.count:,}", tokens(each.lost_tokens, each.lost_exactly), price_of(each)]
        for each in findings
    ]
    return markdown_table([heading, "Times", "Tokens", "Lost"], rows) if rows else ""


def _explanation(rank: int, finding: Finding) -> str:
    worst = finding.worst
    sentences = [worst.summary]
    if worst.suspects:
        sentences.append(f"Maybe: {'; '.join(worst.suspects)}.")
    fix = f" **Fix:** {_text(finding.fix)}" if finding.fix else ""
    return f"{rank}. {_text(' '.join(sentences))}{fix}"


def _text(sentence: str) -> str:
    return markdown_escaped(clipped(sentence))
