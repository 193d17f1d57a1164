"""What a previewed edit costs, and when it pays back."""

from math import ceil, inf
from typing import NamedTuple

from inspector.tracker.text import counted, money, tokens
from inspector.tracker.verdicts import Verdict


class Outcome(NamedTuple):
    verdict: Verdict
    """Of the edited request. It is a prediction."""
    extra_usd: float | None
    """What it costs beyond the unedited request, sent at the same time. Below zero, it is cheaper at once."""
    lost_anyway: bool
    """The unedited request would have been a break too."""
    saving_tokens: int
    """How much shorter each later request is."""
    spared_tokens: int
    """How many fewer of each later request's tokens miss the cache."""
    saving_usd: float | None
    """On each later request."""
    changing: tuple[str, ...]
    """The tools, or the system prompt, that are taken to go on changing with every request."""

    @property
    def payback(self) -> float | None:
        """Later requests until the edit has paid for itself: infinite for never, None for an unpriced model."""
        if self.extra_usd is None or self.saving_usd is None:
            return None
        if self.saving_usd <= 0:
            return 0 if self.extra_usd < 0 == self.saving_usd else inf
        return max(ceil(self.extra_usd / self.saving_usd), 0)

    @property
    def now(self) -> str:
        verdict = self.verdict
        again = "computed again" if verdict.served.route.rules.kind == "local" else "paid again"
        if not verdict.lost_tokens or not (verdict.loss or verdict.edits):
            return f"nothing {again}"
        price = "" if verdict.lost_usd is None else f" ({money(verdict.lost_usd, exact=False)})"
        return f"{tokens(verdict.lost_tokens, False)} tokens {again}{price}"

    @property
    def later(self) -> str:
        """What each later request does."""
        shorter, spared, usd = self.saving_tokens, self.spared_tokens, self.saving_usd
        effects = []
        if shorter:
            effects.append(f"is {tokens(abs(shorter), False)} tokens {'shorter' if shorter > 0 else 'longer'}")
        if spared and not (shorter and usd):
            effects.append(f"misses {tokens(abs(spared), False)} {'fewer' if spared > 0 else 'more'} tokens")
        if usd:
            effects.append(f"saves {money(usd, exact=False)}" if usd > 0 else f"costs {money(-usd, exact=False)} more")
        assumed = f", if {' and '.join(self.changing[:2])} {'keep' if self.changing[1:] else 'keeps'} changing"
        return (" and ".join(effects) or "saves nothing") + assumed * bool(self.changing)

    @property
    def when(self) -> str:
        """When it pays back."""
        if (payback := self.payback) is None:
            return "unknown, as the model has no price"
        if payback == inf:
            return "never"
        when = f"after {counted(int(payback), 'request')}" if payback else "at once"
        return when + ", as the cache was lost anyway" * self.lost_anyway

    @property
    def summary(self) -> str:
        return f"{self.now[0].upper()}{self.now[1:]}; each later request {self.later}; pays back: {self.when}."
