"""What the report says in the same words as text and as Markdown. Logged text in them is not yet made visible."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from inspector.logs import load_text
from inspector.price_list import price_list_date
from inspector.tracker.prompt import PREVIEW_BYTES
from inspector.tracker.reports import Overview, Session, Summary, Totals
from inspector.tracker.simulation import LedgerEntry, amount
from inspector.tracker.text import counted, duration, health_of, health_words, money, price_of, tokens

_LONGEST_MODEL_NAME = 60


def extent(whole: Overview, summaries: Sequence[Summary], sessions: int) -> str:
    totals = whole.totals
    words = counted(totals.requests, "request")
    if totals.failed:
        words += f" ({totals.failed:,} failed)"
    words += f" in {counted(sessions, 'session')}"
    times = [time for each in summaries for time in (each.first_time, each.last_time) if time is not None]
    if not times:
        return words
    first, last = datetime.fromtimestamp(min(times)), datetime.fromtimestamp(max(times))
    if first.date() == last.date():
        return f"{words}, {first:%Y-%m-%d %H:%M} to {last:%H:%M}"
    return f"{words}, {first:%Y-%m-%d} to {last:%Y-%m-%d}"


def prices() -> str:
    return f"at API prices as of {price_list_date()}"


def spending(totals: Totals) -> str:
    """Empty where there is neither a price nor a time."""
    exact = not totals.estimated
    if totals.cost_usd is None:
        return f"{duration(totals.seconds, exact)} of prefill." if totals.seconds else ""
    output = "" if totals.output_usd is None else f" and {money(totals.output_usd)} for output"
    return f"{money(totals.cost_usd, exact)} for input{output}, {prices()}."


def health(totals: Totals) -> str:
    """The claim about breaks, with what they lost."""
    words = health_words(totals)
    state = health_of(totals)
    if state != "breaks":
        mark = "✓" if state == "healthy" else "·"
        return f"{mark} {words[0].upper()}{words[1:]}."
    lost = f"✕ {words} lost {tokens(totals.lost_tokens, totals.lost_exactly)} tokens"
    return f"{lost}: {price_of(totals)}." if totals.lost_usd or totals.lost_seconds else f"{lost}."


def caveats(totals: Totals, summaries: Sequence[Summary]) -> Iterator[str]:
    if totals.unpriced and not totals.seconds:
        yield f"{counted(totals.unpriced, 'request')} unpriced."
    if totals.estimated:
        yield f"{counted(totals.estimated, 'request')} predicted (~), having no cache counts."
    if assumed := sorted({each.model for each in summaries if each.rules_assumed and each.model}):
        others = f" and {counted(len(assumed) - 1, 'other model')}" if assumed[1:] else ""
        yield f"Cache rules assumed for {assumed[0][:_LONGEST_MODEL_NAME]}{others}."


def ledger_line(entry: LedgerEntry) -> str:
    have = "has" if entry.count == 1 else "have"
    outcome = "paid back" if entry.paid_back else "not paid back"
    cost, saved = amount(entry.cost, entry.unit), amount(entry.saved, entry.unit)
    return f"{counted(entry.count, entry.kind)} cost {cost} and {have} saved {saved} since: {outcome}."


def title_of(session: Session) -> str:
    segment = session.main.title
    if segment is not None and not segment.opening:
        # The index holds no text.
        segment = replace(segment, opening=(load_text(segment) or "").encode()[:PREVIEW_BYTES])
    return (segment and segment.preview) or session.main.conversation
