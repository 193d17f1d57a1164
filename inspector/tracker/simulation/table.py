"""Policies side by side, and the one to recommend."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from inspector.tracker.simulation.replay import AS_LOGGED, Policy
from inspector.tracker.simulation.results import Results, Trial
from inspector.tracker.simulation.settings import Setting, can_carry_out, settings_for
from inspector.tracker.simulation.units import Unit, amount

FORGETS_NOTHING = "Forgets nothing"
FORGETS_SOMETHING = "Forgets something"

LEAST_SHARE = 0.02
"""Sizes are estimates, so a policy that saves less than this share of the cost is not recommended."""
# "Most of the saving": the last quarter is seldom worth the context that it takes.
_MOST = 0.75


class _Saving(Protocol):
    @property
    def saved(self) -> float: ...


Option = TypeVar("Option", bound=_Saving)


class PolicyRow(Struct, frozen=True):
    """One policy. `cost` and `saved` are in the table's unit."""

    policy: Policy
    cost: float
    saved: float
    share: float
    """Of the cost as logged."""
    edits: int
    peak_prompt: int
    context_kept: float
    """Prompt tokens over those as logged."""
    usd: float | None
    computed_tokens: int
    seconds: float | None
    unjudged: str
    """Why its figures mean nothing."""
    settings: list[Setting]
    """For each agent in the logs that can carry it out."""

    @property
    def name(self) -> str:
        return str(self.policy)


class PolicyTable(Struct, frozen=True):
    """What some logs would have cost under each policy."""

    results: Results
    logged: PolicyRow
    tried: list[PolicyRow]
    """In the order in which they were named."""
    agent: str
    """The one that sent most, for which the recommendation is made. Empty for the user's own code."""
    useful: list[PolicyRow]
    """Those that save enough to matter."""
    recommended: PolicyRow | None

    @property
    def unit(self) -> Unit:
        return self.results.billed.unit

    @property
    def sessions(self) -> int:
        return self.results.sessions

    @property
    def billed(self) -> float:
        billed = self.results.billed
        return billed.value(billed.usd, billed.computed)

    @property
    def groups(self) -> list[tuple[str, list[PolicyRow]]]:
        """Less context may make an agent worse, which no replay can see, so policies that forget are ranked apart."""
        groups = [
            (FORGETS_NOTHING, [row for row in self.tried if not row.policy.forgets]),
            (FORGETS_SOMETHING, [row for row in self.tried if row.policy.forgets]),
        ]
        return [(title, sorted(rows, key=lambda row: (bool(row.unjudged), row.cost))) for title, rows in groups if rows]

    @property
    def rows(self) -> list[PolicyRow]:
        return [self.logged, *(row for _, rows in self.groups for row in rows)]

    def amount(self, value: float) -> str:
        """A cost or a saving as text. All are estimates, so a table says that once and not in each cell."""
        return amount(value, self.unit, exact=True).removesuffix(" tokens")

    def json_rows(self) -> list[dict[str, Any]]:
        rows = [self._json_row(row) for row in (self.logged, *self.tried)]
        rows[0]["billed_usd"] = None if self.logged.usd is None else round(self.results.billed.usd, 6)
        return rows

    def _json_row(self, row: PolicyRow) -> dict[str, Any]:
        logged = self.logged
        figures = {
            "cost_usd": _rounded(row.usd),
            "saved_usd": _difference(logged.usd, row.usd),
            "edits": row.edits,
            "peak_prompt": row.peak_prompt,
            "context_kept": _rounded(row.context_kept),
            "computed_tokens": row.computed_tokens,
            "seconds": _rounded(row.seconds),
            "saved_seconds": _difference(logged.seconds, row.seconds),
        }
        return {
            "policy": row.name,
            **(dict.fromkeys(figures) if row.unjudged else figures),
            "forgets": row.policy.forgets,
            "recommended": row is self.recommended,
            "settings": [setting.sentence for setting in row.settings],
            "unjudged": row.unjudged or None,
        }


def policy_table(results: Results) -> PolicyTable:
    trials = results.trials
    if results.swept:
        trials = [trial for trial in trials if not trial.unjudged and _made_a_difference(trial, results)]
    agents = sorted(results.agents, key=lambda agent: -results.agents[agent])
    logged = _row(Trial(AS_LOGGED, results.logged), results, [])
    tried = [_row(trial, results, agents) for trial in trials]
    agent = agents[0] if agents else ""
    useful = [row for row in tried if not row.unjudged and row.saved > logged.cost * LEAST_SHARE]
    possible = [row for row in useful if can_carry_out(row.policy, agent) and _fits_its_window(row)]
    recommended = gentlest(possible, lambda row: row.context_kept)
    return PolicyTable(results, logged, tried, agent, useful, recommended)


def _fits_its_window(row: PolicyRow) -> bool:
    """One large turn can pass a window. A prompt of twice its size shows that what must stay does not fit in it."""
    return not row.policy.window or row.peak_prompt <= 2 * row.policy.window


def gentlest(options: Sequence[Option], context_kept: Callable[[Option], float]) -> Option | None:
    """The one that keeps the most context, among those that get most of the best saving."""
    best = max((option.saved for option in options), default=0)
    enough = (option for option in options if option.saved >= best * _MOST)
    return max(enough, key=lambda option: (context_kept(option), option.saved), default=None)


def _made_a_difference(trial: Trial, results: Results) -> bool:
    cost, logged, value = trial.cost, results.logged, results.billed.value
    return cost.prompt != logged.prompt or abs(value(cost.usd - logged.usd, cost.computed - logged.computed)) > 1e-9


def _row(trial: Trial, results: Results, agents: list[str]) -> PolicyRow:
    billed, logged = results.billed, results.logged
    cost, logged_cost = billed.value(trial.cost.usd, trial.cost.computed), billed.value(logged.usd, logged.computed)
    return PolicyRow(
        policy=trial.policy,
        cost=cost,
        saved=round(logged_cost - cost, 9),
        share=cost / logged_cost if logged_cost else 1,
        edits=trial.cost.edits,
        peak_prompt=trial.cost.peak_prompt,
        context_kept=trial.cost.prompt / logged.prompt if logged.prompt else 1,
        usd=trial.cost.usd if billed.unit == "usd" else None,
        computed_tokens=trial.cost.computed,
        seconds=billed.seconds_for(trial.cost.computed),
        unjudged=trial.unjudged,
        settings=[setting for agent in agents for setting in settings_for(trial.policy, agent)],
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6)


def _difference(logged: float | None, changed: float | None) -> float | None:
    return None if logged is None or changed is None else round(logged - changed, 6)
