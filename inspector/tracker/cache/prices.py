"""What a model's tokens cost from the provider that served it, at the date of a request."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from inspector.price_list import DAY, Listing, Schedule, Tier, schedule_of
from inspector.tracker.cache.rules import Deployment, RuleBook, Rules, model_name
from inspector.tracker.prompt import Usage

# The tracker has no clock, so a request without a time gets the latest listed price: that of noon on 1 January 2100.
_LATEST = 4_102_488_000
# Claude from 4.5 on costs a tenth more when it is kept to one region. Bedrock's listed prices already include that.
_REGIONAL_MULTIPLE = 1.1
_REGIONAL_VERTEX = re.compile(r"^[\w-]+-aiplatform\.googleapis\.com|^aiplatform\.\w+\.rep\.googleapis\.com")
_BEFORE_REGIONAL_PRICES = re.compile(r"claude-(3|\w+-4(-1)?$)")
# The list has these under their makers, though most who run them do so themselves.
_ONLY_AS_WEIGHTS = re.compile(r"(openai/)?gpt-oss|(google/)?gemma")
# Gateways' lists often lack Claude's 1-hour rate, which is twice the input's on every model.
_CLAUDE_LONG_WRITE_MULTIPLE = 2.0


class Rates(Struct, frozen=True, gc=False):
    """Dollars a token."""

    plain: float
    read: float
    write: float
    long_write: float
    output: float | None = None

    def cost(self, prompt: int, read: int, write: int, long_write: int) -> float:
        plain = max(prompt - read - write, 0)
        return plain * self.plain + read * self.read + (write - long_write) * self.write + long_write * self.long_write

    def extra(self, lost: int, write: int, long_write: int) -> float:
        """What lost tokens cost beyond a read. They lie first after the boundary, so they are written first."""
        written = min(lost, write)
        return self.cost(lost, 0, written, min(written, long_write)) - lost * self.read


class Terms(NamedTuple):
    """The settings of a request that change its price. Empty is the standard one."""

    service_tier: str = ""
    speed: str = ""
    inference_geo: str = ""


_RatesBySize = list[tuple[int, Rates | None]]
"""Each with the prompt size above which it applies, largest first."""


class Prices:
    """One deployment's rates, by date and by the size of the prompt."""

    def __init__(self, book: RuleBook, deployment: Deployment, terms: Terms) -> None:
        self._book = book
        self._deployment = deployment
        self._terms = terms
        self._changes: list[float] = []
        self._periods: list[list[_RatesBySize]] = []

    def rates(self, time: float | None, prompt: int) -> Rates | None:
        """None for a model without a price."""
        if not self._periods:
            self._look_up()
        time = time or _LATEST
        day = self._periods[bisect_right(self._changes, time)]
        for above, rates in day[0] if len(day) == 1 else day[int(time) % DAY * len(day) // DAY]:
            if prompt > above:
                return rates
        return None

    def output_cost(self, usage: Usage | None, time: float | None) -> float | None:
        """Of the reply and of every extra pass's output. None without a count or a price."""
        if usage is None or usage.output is None:
            return None
        rates = self.rates(time, usage.prompt)
        if rates is None or rates.output is None:
            return None
        cost = usage.output * rates.output
        for model, each in usage.extra_passes:
            cost += self._of_model(model).output_cost(each, time) or 0
        return cost

    def extra_input_cost(self, usage: Usage, time: float | None) -> float:
        """Of the input of the passes that the usage's own counts leave out."""
        cost = 0.0
        for model, each in usage.extra_passes:
            if rates := self._of_model(model).rates(time, each.prompt):
                cost += rates.cost(each.prompt, each.read or 0, each.write or 0, each.long_write)
        return cost

    def _of_model(self, model: str) -> "Prices":
        if not model:
            return self
        return prices_of(self._book, self._deployment._replace(model=model), self._terms._replace(speed=""))

    def _look_up(self) -> None:
        rules = self._book.rules(*self._deployment)
        if rules.prices:
            self._periods = [[[(-1, Rates(*(price / 1e6 for price in rules.prices)))]]]
            return
        listings = _listings(self._deployment, rules)
        schedule = schedule_of(listings, self._terms.service_tier, self._terms.speed) if listings else None
        if schedule is None:
            self._periods = [[[]]]
            return
        multiple = self._tier_multiple(rules, schedule) * self._regional_multiple(rules)
        self._changes = schedule.changes
        self._periods = [
            [[(tier.above, _rates(tier, rules, multiple)) for tier in reversed(tiers)] for tiers in day]
            for day in schedule.periods
        ]

    def _tier_multiple(self, rules: Rules, schedule: Schedule) -> float:
        if schedule.has_service_tier:
            return 1
        multiples = {"priority": rules.priority_multiple, "flex": rules.flex_multiple}
        return multiples.get(self._terms.service_tier, 1)

    def _regional_multiple(self, rules: Rules) -> float:
        if rules.family != "claude" or _BEFORE_REGIONAL_PRICES.match(model_name(self._deployment.model)):
            return 1
        is_regional = self._terms.inference_geo or _REGIONAL_VERTEX.match(self._deployment.host)
        return _REGIONAL_MULTIPLE if is_regional else 1


@lru_cache(256)
def prices_of(book: RuleBook, deployment: Deployment, terms: Terms) -> Prices:
    return Prices(book, deployment, terms)


def _listings(deployment: Deployment, rules: Rules) -> tuple[Listing, ...]:
    """Where to look for a price, best first: with whoever served the model, then with its maker."""
    if rules.kind == "local":
        return ()
    model, host, _, provider = deployment
    if not (host or provider) and _ONLY_AS_WEIGHTS.match(model):
        return ()
    prefix, _, unprefixed = model.partition("/")
    listings = []
    if host:
        listings.append(Listing(model, url=f"https://{host}/"))
    elif provider:
        listings.append(Listing(model, provider))
    elif unprefixed:
        # LiteLLM and the like name the provider in front of the model.
        listings.append(Listing(unprefixed, prefix))
    # Anyone can host open weights at any price, so a maker's price holds elsewhere only where the rules say so.
    if rules.price_list or not (host or provider):
        listings += [Listing(name, rules.price_list or None) for name in (model, model_name(model))]
    return tuple(listings)


def _rates(tier: Tier, rules: Rules, multiple: float) -> Rates | None:
    plain = tier.plain
    if plain is None:
        return None
    read = plain if tier.read is None else tier.read
    write = plain if tier.write is None else tier.write
    if rules.long_write_multiple:
        long_write = plain * rules.long_write_multiple
    elif tier.long_write is not None:
        long_write = tier.long_write
    else:
        long_write = plain * _CLAUDE_LONG_WRITE_MULTIPLE if rules.family == "claude" else write
    output = None if tier.output is None else tier.output * multiple
    return Rates(plain * multiple, read * multiple, write * multiple, long_write * multiple, output)
