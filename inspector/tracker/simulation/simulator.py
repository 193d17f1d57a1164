"""Replays a log's conversations under policies. Policies that do the same to a conversation share one replay."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from msgspec.structs import replace

from inspector.tracker.cache import CacheResult, RuleBook
from inspector.tracker.prompt import DigestMemo
from inspector.tracker.simulation.replay import (
    AS_LOGGED,
    DEFAULT_SUMMARY,
    Cost,
    Detail,
    HistoryEdit,
    Point,
    Policy,
    PromptSizes,
    Replay,
    Script,
    Sendings,
    acting_part,
    why_unjudged,
)
from inspector.tracker.simulation.results import Billed, Results, Trial
from inspector.tracker.simulation.sweep import default_policies
from inspector.tracker.verdicts import Appends, Verdict


class TrackedLog(Protocol):
    """What a replay needs of the `Tracker` that made the verdicts."""

    @property
    def rules(self) -> RuleBook: ...
    @property
    def memo(self) -> DigestMemo: ...


class Scripts:
    """The script of each conversation, and what each has cost under the policies tried since it last grew."""

    def __init__(self, log: TrackedLog, detail: Detail) -> None:
        self._log = log
        self._detail: Detail = detail
        self.by_conversation: dict[str, Script] = {}
        self.requests = 0
        self._costs: dict[Script, dict[Policy, Cost]] = {}
        self._summaries: list[int] = []
        self._sendings = Sendings()
        self._latest: tuple[tuple[Script, int, Policy], Replay] | None = None

    def add(self, verdict: Verdict) -> Script:
        """Take an answered request."""
        script = self.by_conversation.get(verdict.conversation)
        if script is None:
            sizes = PromptSizes(self._log.memo, self._detail)
            script = self.by_conversation[verdict.conversation] = Script(verdict, sizes, self._sendings)
        script.add(verdict)
        script.last_added = self.requests = self.requests + 1
        if verdict.edit == "compaction" and (left := script.sizes.prompt - script.sizes.head_tokens) > 0:
            insort(self._summaries, left)
        if self._costs:
            self._costs.pop(script, None)
        return script

    def add_appends(self, appends: Appends) -> None:
        script = self.by_conversation[appends.conversation]
        script.add_appends(appends.served)
        script.last_added = self.requests = self.requests + len(appends.served)
        self._costs.pop(script, None)

    def forget_costs(self) -> None:
        for script in self._costs:
            script.forget_totals()
        self._costs.clear()

    @property
    def usual_summary(self) -> int:
        """The median of what the log's own compactions left."""
        return self._summaries[(len(self._summaries) - 1) // 2] if self._summaries else DEFAULT_SUMMARY

    def cost(self, script: Script, policy: Policy = AS_LOGGED) -> Cost:
        acting, costs = self.acting(script, policy), self._costs.setdefault(script, {})
        if acting not in costs:
            costs[acting] = self.replay(script, acting).cost
        return costs[acting]

    def replay(self, script: Script, acting: Policy) -> Replay:
        """A chart asks for the very replay of a main conversation whose cost a table has just asked for."""
        key = script, len(script.steps), acting
        if self._latest is not None and self._latest[0] == key:
            return self._latest[1]
        replay = Replay(script, acting, self._log.rules)
        if script.is_main:
            self._latest = key, replay
        return replay

    def acting(self, script: Script, policy: Policy) -> Policy:
        acting = acting_part(policy, script)
        return replace(acting, summary=self.usual_summary) if acting.compact and not acting.summary else acting


class Simulator:
    """Takes verdicts in order, and says what their conversations would have cost under other policies."""

    def __init__(
        self, tracker: TrackedLog, verdicts: Iterable[Verdict | Appends] = (), keeps_text: bool = True
    ) -> None:
        """Only a policy that is a function needs `keeps_text`, which triples the memory."""
        self._scripts = Scripts(tracker, "text" if keeps_text else "segments")
        self._billed = Billed()
        for verdict in verdicts:
            self.add(verdict)

    def add(self, verdict: Verdict | Appends) -> None:
        if isinstance(verdict, Appends):
            self._scripts.add_appends(verdict)
            for served in verdict.served:
                self._bill(served)
        elif verdict.request.answered:
            self._scripts.add(verdict)
            self._bill(verdict.served)

    def _bill(self, served: CacheResult) -> None:
        billed, cost = self._billed, served.cost
        billed.requests += 1
        billed.unpriced += cost is None
        billed.usd += cost or 0
        billed.computed += served.prompt - served.read

    def results(self, policies: Iterable[Policy | str | HistoryEdit] | None = None) -> Results:
        """With no policies, those of the default sweep. Raises `InvalidPolicy`."""
        scripts = list(self._scripts.by_conversation.values())
        if policies is None:
            chosen = default_policies(max((script.peak_prompt for script in scripts), default=0))
        else:
            chosen = list(dict.fromkeys(map(Policy.of, policies)))
        logged = [self._scripts.cost(script) for script in scripts]
        agents: Counter[str] = Counter()
        for script, cost in zip(scripts, logged, strict=True):
            agents[script.agent] += cost.prompt
        return Results(
            sessions=max(sum(script.is_main for script in scripts), bool(scripts)),
            billed=replace(
                self._billed,
                seconds=sum(script.prefill_seconds for script in scripts),
                timed=sum(script.timed_tokens for script in scripts),
            ),
            logged=sum(logged, Cost()),
            trials=[self._trial(policy, scripts) for policy in chosen],
            agents=dict(agents),
            swept=policies is None,
        )

    def curve(self, policy: Policy, conversation: str) -> list[Point]:
        """The size of each answered request of a conversation under a policy."""
        script = self._scripts.by_conversation.get(conversation)
        return [] if script is None else self._scripts.replay(script, self._scripts.acting(script, policy)).points

    def _trial(self, policy: Policy, scripts: list[Script]) -> Trial:
        cost = sum((self._scripts.cost(script, policy) for script in scripts), Cost())
        reason = ""
        for script in scripts:
            if not (reason := why_unjudged(policy, script)):
                break
        return Trial(policy, cost, reason)
