"""What a previewed edit costs, and when it pays back."""

from math import ceil, inf
from typing import NamedTuple

from inspector.tracker.text import counted, duration, money, tokens
from inspector.tracker.verdicts import Verdict


class Outcome(NamedTuple):
    """An edited request, set beside the unedited one."""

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
    extra_tokens: int
    """How many more tokens it computes than the unedited request."""
    seconds_per_token: float | None
    """Of prefill, where a local server reports its timings."""

    @property
    def extra_seconds(self) -> float | None:
        return self._seconds(self.extra_tokens)

    @property
    def saving_seconds(self) -> float | None:
        """Of prefill, on each later request."""
        return self._seconds(self.spared_tokens)

    @property
    def payback(self) -> float | None:
        """Later requests until the edit has paid for itself, in money or else in seconds of prefill.

        It is infinite for never, and None where there is neither a price nor a timing.
        """
        extra, saving = self.extra_usd, self.saving_usd
        if extra is None or saving is None:
            extra, saving = self.extra_seconds, self.saving_seconds
        if extra is None or saving is None:
            return None
        if saving > 0:
            return max(ceil(extra / saving), 0)
        return 0 if saving == 0 and extra < 0 else inf

    @property
    def now(self) -> str:
        """What the edited request loses."""
        verdict = self.verdict
        again = "computed again" if verdict.served.route.rules.kind == "local" else "paid again"
        if not verdict.lost_tokens or not (verdict.loss or verdict.edits):
            return f"nothing {again}"
        lost = f"{tokens(verdict.lost_tokens, exact=False)} tokens {again}"
        if verdict.lost_usd is not None:
            return f"{lost} ({money(verdict.lost_usd, exact=False)})"
        if seconds := self._seconds(verdict.lost_tokens):
            return f"{lost} ({duration(seconds, exact=False)} of prefill)"
        return lost

    @property
    def later(self) -> str:
        """What each later request does."""
        effects = " and ".join(filter(None, (self._length_effect(), *self._cost_effects()))) or "saves nothing"
        if not self.changing:
            return effects
        verb = "keep" if len(self.changing) > 1 else "keeps"
        return f"{effects}, if {' and '.join(self.changing[:2])} {verb} changing"

    @property
    def when(self) -> str:
        """When it pays back."""
        payback = self.payback
        if payback is None:
            return "unknown, as the model has no price"
        if payback == inf:
            is_free_to_read = self.saving_usd is None and self.saving_tokens > 0
            return "never in prefill time, as cached tokens take none" if is_free_to_read else "never"
        when = f"after {counted(int(payback), 'request')}" if payback else "at once"
        return f"{when}, as the cache was lost anyway" if self.lost_anyway else when

    @property
    def summary(self) -> str:
        return f"{self.now[0].upper()}{self.now[1:]}; each later request {self.later}; pays back: {self.when}."

    def _seconds(self, token_count: int) -> float | None:
        return None if self.seconds_per_token is None else token_count * self.seconds_per_token

    def _length_effect(self) -> str:
        if not self.saving_tokens:
            return ""
        direction = "shorter" if self.saving_tokens > 0 else "longer"
        return f"is {tokens(abs(self.saving_tokens), exact=False)} tokens {direction}"

    def _cost_effects(self) -> list[str]:
        effects = []
        if self.spared_tokens and not (self.saving_tokens and self.saving_usd):
            direction = "fewer" if self.spared_tokens > 0 else "more"
            effects.append(f"misses {tokens(abs(self.spared_tokens), exact=False)} {direction} tokens")
        if self.saving_usd:
            amount = money(abs(self.saving_usd), exact=False)
            effects.append(f"saves {amount}" if self.saving_usd > 0 else f"costs {amount} more")
        elif seconds := self.saving_seconds:
            amount = duration(abs(seconds), exact=False)
            effects.append(f"saves {amount}" if seconds > 0 else f"takes {amount} more")
        return effects
