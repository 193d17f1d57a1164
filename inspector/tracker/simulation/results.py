"""What policies cost on some logs. Results hold no text, and those of several logs add up."""

from collections import Counter

from msgspec import Struct, field

from inspector.tracker.simulation.replay import Cost, Policy
from inspector.tracker.simulation.units import Unit


class Billed(Struct, gc=False):
    """The answered requests as they really went."""

    requests: int = 0
    unpriced: int = 0
    usd: float = 0
    computed: int = 0
    seconds: float = 0
    """Of prefill, where a local server reports it."""
    timed: int = 0
    """The tokens computed in those seconds."""

    def __add__(self, other: "Billed") -> "Billed":
        return Billed(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))

    @property
    def unit(self) -> Unit:
        if self.requests > self.unpriced:
            return "usd"
        return "seconds" if self.timed else "tokens"

    def seconds_for(self, computed: int) -> float | None:
        """At the speed that the server showed."""
        return computed * self.seconds / self.timed if self.timed else None

    def value(self, usd: float, computed: int) -> float:
        """A cost in this unit."""
        if self.unit == "usd":
            return usd
        seconds = self.seconds_for(computed)
        return computed if seconds is None else seconds


class Trial(Struct, frozen=True):
    """One policy on every conversation."""

    policy: Policy
    cost: Cost
    unjudged: str = ""
    """Why it could be judged on none of them."""

    def __add__(self, other: "Trial") -> "Trial":
        return Trial(self.policy, self.cost + other.cost, self.unjudged and other.unjudged)


class Results(Struct, frozen=True):
    """`Results()` is that of no log."""

    sessions: int = 0
    billed: Billed = field(default_factory=Billed)
    logged: Cost = field(default_factory=Cost)
    """The replay that every saving is measured against."""
    trials: list[Trial] = []
    agents: dict[str, int] = {}
    """Prompt tokens by the agent that sent them. The user's own code has an empty name."""
    swept: bool = False
    """The policies are the default ones, of which only those that made a difference are shown."""

    def __add__(self, other: "Results") -> "Results":
        if not other.billed.requests or not self.billed.requests:
            return self if self.billed.requests else other
        # A sweep leaves out thresholds that are far too low for a log, and a policy counts only if tried on all.
        theirs = {trial.policy: trial for trial in other.trials}
        return Results(
            sessions=self.sessions + other.sessions,
            billed=self.billed + other.billed,
            logged=self.logged + other.logged,
            trials=[trial + theirs[trial.policy] for trial in self.trials if trial.policy in theirs],
            agents=dict(Counter(self.agents) + Counter(other.agents)),
            swept=self.swept,
        )
