"""For a conversation that is still going: whether compacting now would pay, and what resuming costs once it is cold."""

from math import ceil

from msgspec import Struct

from inspector.tracker.cache import CacheResult, size_of
from inspector.tracker.simulation.replay import DEFAULT_SUMMARY
from inspector.tracker.text import counted, money

# Few sessions go on for longer than this after any given request.
_LONGEST_PAYBACK = 100


class Outlook(Struct, frozen=True, gc=False, array_like=True):
    """Estimates in dollars, as of one request."""

    compact_usd: float
    """The summarising call while the cache is warm, and the first write of its summary."""
    saving_usd: float
    """On each later request."""
    resume_usd: float
    """The next request, once the cache has expired."""
    resume_compacted_usd: float
    """The same after a compaction, without the compaction's own cost."""
    expires_at: float | None

    @property
    def payback(self) -> int | None:
        """The requests after which compacting now has paid for itself, or None if that is not to be expected."""
        if self.saving_usd <= 0 or self.compact_usd > self.saving_usd * _LONGEST_PAYBACK:
            return None
        return ceil(self.compact_usd / self.saving_usd)

    def sentence(self, now: float) -> str:
        resume = money(self.resume_usd, exact=False)
        if self.expires_at is not None and self.expires_at <= now:
            return f"The cache is cold, so resuming costs {resume}."
        if self.payback is None:
            return f"Compacting now would not pay. Once the cache is cold, resuming costs {resume}."
        words = (
            f"Compacting now costs {money(self.compact_usd, exact=False)} and pays back after "
            f"{counted(self.payback, 'request')}. Once the cache is cold, resuming costs {resume}"
        )
        if self.compact_usd + self.resume_compacted_usd < self.resume_usd:
            return f"{words}, so compact before a long pause."
        return f"{words}."


def outlook(served: CacheResult, summary: int = DEFAULT_SUMMARY) -> Outlook | None:
    """After a conversation's latest request. None for a model without a price."""
    prompt, time = size_of(served), served.request.time
    compacted = min(served.token_map.at(served.request.head.tip.offset) + summary, prompt)
    rates = served.route.prices.rates(time, prompt)
    later_rates = rates if compacted == prompt else served.route.prices.rates(time, compacted)
    if rates is None or later_rates is None:
        return None
    rules, is_cached = served.route.rules, bool(served.read or served.write or served.route.rules.kind != "marker")
    write = rates.plain
    if rules.kind == "marker" and is_cached:
        write = rates.long_write if (served.lifetime or 0) > (rules.lifetime or 0) else rates.write
    read, later_read = (rates.read, later_rates.read) if is_cached else (rates.plain, later_rates.plain)
    return Outlook(
        compact_usd=prompt * read + summary * ((rates.output or rates.plain) + write - read),
        saving_usd=prompt * read - compacted * later_read,
        resume_usd=prompt * write,
        resume_compacted_usd=compacted * write,
        expires_at=served.expires_at,
    )
