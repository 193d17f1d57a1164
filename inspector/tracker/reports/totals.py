"""Requests added up."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.verdicts import Verdict


class Totals(Struct, gc=False, array_like=True):
    """Token and money sums leave failed requests out. What was lost is counted at breaks only."""

    requests: int = 0
    failed: int = 0
    estimated: int = 0
    """Requests without reported cache counts, for which the prediction stands in."""
    guessed: int = 0
    """Those of them to a model of no known family, which may have no cache at all."""
    unpriced: int = 0
    compared: int = 0
    """Requests that are evidence of how the cache fares."""
    missed_by_chance: int = 0
    """Those of them that read nothing of a shared prefix, and are no break."""
    check_failures: int = 0
    prompt: int = 0
    read: int = 0
    write: int = 0
    output: int = 0
    breaks: int = 0
    lost_tokens: int = 0
    lost_estimated: int = 0
    """Breaks whose lost tokens are an estimate."""
    priced_usd: float = 0
    priced_lost_usd: float = 0
    priced_output_usd: float = 0
    seconds: float = 0
    lost_seconds: float = 0
    """These two are prefill time, where a local server reports it."""

    @staticmethod
    def sum(parts: Iterable["Totals"]) -> "Totals":
        return Totals(*map(sum, zip(*map(astuple, parts), strict=True)))

    def __add__(self, other: "Totals") -> "Totals":
        return Totals.sum((self, other))

    def count(self, verdict: Verdict) -> None:
        """Add a request that is no longer pending. Its loss is counted apart, as it may be another conversation's."""
        served = verdict.served
        self.requests += 1
        if served.request.failed:
            self.failed += 1
            return
        usage, cost = served.request.usage, served.cost
        self.prompt += served.prompt
        self.read += served.read
        self.write += served.write
        self.compared += verdict.compared
        self.missed_by_chance += verdict.missed_by_chance
        if verdict.edits or verdict.loss is not None:
            self.check_failures += verdict.fails_check
        if cost is None:
            self.unpriced += 1
        else:
            self.priced_usd += cost
        if usage is None or usage.read is None:
            self.estimated += 1
            self.guessed += verdict.is_guessed
        if usage is not None:
            self.seconds += usage.prefill_seconds or 0
            if usage.output:
                self.output += usage.output
                self.priced_output_usd += served.output_cost or 0

    def count_appends(self, run: list[CacheResult]) -> None:
        """As `count`, for some of the requests of one `Appends`. They have the same rates, so they are priced once."""
        prompt = read = write = long_write = output = 0
        for served in run:
            prompt += served.prompt
            read += served.read
            write += served.write
            long_write += served.long_write
            output += (served.request.usage and served.request.usage.output) or 0
        self.requests += len(run)
        self.compared += len(run)
        self.prompt += prompt
        self.read += read
        self.write += write
        self.output += output
        rates = run[0].route.prices.rates(run[0].request.time, run[0].prompt)
        if rates is None:
            self.unpriced += len(run)
        else:
            self.priced_usd += rates.cost(prompt, read, write, long_write)
            self.priced_output_usd += output * (rates.output or 0)

    def count_loss(self, verdict: Verdict) -> None:
        self.breaks += verdict.counts_as_break
        self.lost_tokens += verdict.lost_tokens
        self.lost_estimated += not verdict.lost_exactly
        self.priced_lost_usd += verdict.lost_usd or 0
        self.lost_seconds += verdict.lost_seconds or 0

    @property
    def hit_rate(self) -> float | None:
        return self.read / self.prompt if self.prompt else None

    @property
    def computed(self) -> int:
        return self.prompt - self.read

    @property
    def cost_usd(self) -> float | None:
        """Of the priced requests' input; None if there are none."""
        return self.priced_usd if self.priced_usd or self.requests > self.failed + self.unpriced else None

    @property
    def output_usd(self) -> float | None:
        """None also where the log counts no output."""
        return self.priced_output_usd or None

    @property
    def total_usd(self) -> float | None:
        """Input and output together."""
        return None if self.cost_usd is None else self.priced_usd + self.priced_output_usd

    @property
    def lost_usd(self) -> float | None:
        return None if self.cost_usd is None and not self.priced_lost_usd else self.priced_lost_usd

    @property
    def lost_exactly(self) -> bool:
        return not self.lost_estimated
