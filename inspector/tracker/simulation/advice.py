"""Advice that is measured: each piece is a policy or a fix, replayed on every conversation that it would apply to."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from inspector.tracker.simulation.fixes import Fix, HeadChanges, marked_history
from inspector.tracker.simulation.replay import Cost, Policy, Replay, Script, duration_text, why_unjudged
from inspector.tracker.simulation.settings import can_carry_out, settings_for
from inspector.tracker.simulation.simulator import Scripts, TrackedLog
from inspector.tracker.simulation.sweep import COMPACTIONS, LIFETIMES
from inspector.tracker.simulation.table import LEAST_SHARE, gentlest
from inspector.tracker.simulation.units import Unit, amount, token_prices
from inspector.tracker.verdicts import LATELY, Appends, Verdict

_POLICIES = {policy.name: policy for policy in (*LIFETIMES, *COMPACTIONS)}
_GPT_LIFETIMES = ("lifetime=30m", "lifetime=12h")
_LOWEST_THRESHOLD = min(policy.compact or 0 for policy in COMPACTIONS)
# A server's log can have any number of conversations. Far fewer than this are open at one time.
_SCRIPTS_HELD = 1000
# The same for an agent's subagents, of which a few dozen work at once.
_SUBAGENT_SCRIPTS_HELD = 100
# A longer first request would take more memory as it is than as a script.
_QUESTION_SEGMENTS = 4
# Each fix's action, what is added to it for a cache that takes markers, and its caveat.
_FIX_WORDS = {
    "changes_last": (
        "Keep the start of the prompt fixed, and send its changing text in a last message",
        ", after the last marker",
        "The model then reads that text at the end of the prompt.",
    ),
    "stable_tools_first": (
        "Put the stable tools first and {tools} last",
        ", with a marker on the last stable tool",
        "This protects only the tools before it: the history after them is still lost at each change.",
    ),
    "mark_history": (
        "Mark the last block of each request, so that the history is cached too",
        "",
        "Net of the price of each write.",
    ),
}
# Below these, a saving rounds to nothing.
_LEAST_SAVED: dict[Unit, float] = {"usd": 0.0005, "seconds": 0.05, "tokens": 130}


class Advice(Struct, frozen=True, gc=False, omit_defaults=True):
    """One change, and what it would have saved."""

    id: str
    """A policy as it is written, or the name of a fix."""
    agent: str
    unit: Unit
    saved: float
    """Below zero, it would have cost more."""
    forgotten: int = 0
    """Fewer prompt tokens."""
    marks: bool = False
    """The cache takes markers."""
    tools: str = ""

    def __add__(self, other: "Advice") -> "Advice":
        return replace(self, saved=self.saved + other.saved, forgotten=self.forgotten + other.forgotten)

    @property
    def saving(self) -> str:
        return amount(self.saved, self.unit)

    @property
    def policy(self) -> Policy | None:
        return _POLICIES.get(self.id)

    @property
    def action(self) -> str:
        """A sentence without its full stop."""
        policy = self.policy
        if policy is None:
            action, with_markers, _ = _FIX_WORDS[self.id]
            return action.format(tools=self.tools) + (with_markers if self.marks else "")
        if policy.lifetime and not self.agent and self.id in _GPT_LIFETIMES:
            return f"Set prompt_cache_options.ttl to {duration_text(policy.lifetime)}, through the Responses API"
        return ". ".join([policy.description, *(each.sentence for each in settings_for(policy, self.agent))])

    @property
    def caveat(self) -> str:
        policy = self.policy
        if policy is None:
            return _FIX_WORDS[self.id][2]
        if policy.forgets:
            return "Net of the summaries. The agent then remembers less, which no replay can judge."
        return "Net of what each write costs and each pause loses, over all these sessions."


class Adviser:
    """Takes the verdicts of a log's answered requests. Only what its user can do is tried."""

    def __init__(self, log: TrackedLog) -> None:
        self._rules = log.rules
        self._scripts = Scripts(log, "requests")
        self._waiting: OrderedDict[str, Verdict] = OrderedDict()
        """First requests on which no advice can be given, as long as no second follows. Most side calls are such."""
        self._head_changes: dict[str, HeadChanges] = {}
        self._units: dict[str, Unit] = {}
        self._closed: dict[str, list[Advice]] = {}
        self._left_open = 0
        """How many scripts there were after the oldest were last closed."""

    def add(self, verdict: Verdict) -> None:
        is_question = verdict.previous is None and verdict.served.request.history.depth <= _QUESTION_SEGMENTS
        if is_question and verdict.change is None and not verdict.served.markers:
            self._waiting[verdict.conversation] = verdict
            if len(self._waiting) > _SCRIPTS_HELD:
                self._waiting.popitem(last=False)
            return
        if first := self._waiting.pop(verdict.conversation, None):
            self._add_to_script(first)
        self._add_to_script(verdict)

    def _add_to_script(self, verdict: Verdict) -> None:
        script, conversation = self._scripts.add(verdict), verdict.conversation
        if not script.agent and verdict.change is not None:
            changes = self._head_changes.get(conversation) or HeadChanges()
            changes.add(verdict, script)
            self._head_changes[conversation] = changes
        if len(script.steps) == 1:
            self._units[conversation] = token_prices(verdict.served).unit
            most = _SUBAGENT_SCRIPTS_HELD if script.agent and not script.is_main else _SCRIPTS_HELD
            if len(self._scripts.by_conversation) > max(most, 2 * self._left_open):
                self._close_oldest()

    def add_appends(self, appends: Appends) -> None:
        self._scripts.add_appends(appends)

    def advice(self, conversation: str) -> list[Advice]:
        """Every change that makes a difference to it, for better or worse."""
        found = list(self._closed.get(conversation, ()))
        script = self._scripts.by_conversation.get(conversation)
        if script is None:
            return found
        unit = self._units[conversation]
        per_token = script.seconds_per_token if unit == "seconds" else 1
        for advice, cost in chain(self._policies(script, unit), self._fixes(conversation, script, unit)):
            logged = self._scripts.cost(script)
            saved = logged.usd - cost.usd if unit == "usd" else (logged.computed - cost.computed) * per_token
            found.append(replace(advice, saved=saved, forgotten=logged.prompt - cost.prompt))
        self._scripts.forget_costs()
        return found

    def _close_oldest(self) -> None:
        """Advise the short conversations that have been quiet longest, and drop their scripts.

        One that goes on gets a new script, which loses nothing, as no policy had edited its history.
        """
        scripts = self._scripts.by_conversation
        short = [name for name, script in scripts.items() if script.peak_prompt <= _LOWEST_THRESHOLD]
        short.sort(key=lambda name: scripts[name].steps[-1].time or 0)
        for name in short[: len(short) // 2]:
            if self._scripts.requests - scripts[name].last_added < LATELY:
                # `Appends` may follow, and they cannot open a script.
                continue
            self._closed[name] = self.advice(name)
            del scripts[name], self._units[name]
            self._head_changes.pop(name, None)
        self._left_open = len(scripts)

    def _policies(self, script: Script, unit: Unit) -> Iterator[tuple[Advice, Cost]]:
        for name, policy in _POLICIES.items():
            if (policy.compact or 0) >= script.peak_prompt:
                continue
            acting = self._scripts.acting(script, policy)
            if not (acting.compact or acting.lifetime) or why_unjudged(policy, script):
                continue
            if can_carry_out(policy, script.agent):
                yield Advice(name, script.agent, unit, 0), self._scripts.cost(script, policy)

    def _fixes(self, conversation: str, script: Script, unit: Unit) -> Iterator[tuple[Advice, Cost]]:
        if script.agent:
            return
        changes = self._head_changes.get(conversation)
        marks = script.steps[-1].sending.route.rules.kind == "marker"
        for fix in chain(changes.fixes(script) if changes else (), marked_history(script)):
            yield Advice(fix.id, "", unit, 0, marks=marks, tools=fix.tools), self._cost_with(fix)

    def _cost_with(self, fix: Fix) -> Cost:
        cost, last = Replay(fix.script, Policy(), self._rules).cost, fix.script.steps[-1]
        rates = last.sending.route.prices.rates(last.time, cost.peak_prompt)
        cost.charge(rates, fix.uncached * len(fix.script.steps), 0)
        return cost


def ranked(tried: Iterable[Advice], cost_usd: float) -> list[Advice]:
    """What is worth doing over all conversations, best first. Of the thresholds tried, only the gentlest is given."""
    sums: dict[tuple[str, str, Unit], Advice] = {}
    for each in tried:
        key = each.id, each.agent, each.unit
        sums[key] = sums[key] + each if key in sums else each
    useful = []
    thresholds: dict[tuple[str, Unit], list[Advice]] = {}
    for each in sums.values():
        policy = each.policy
        least = cost_usd * LEAST_SHARE if policy is not None and each.unit == "usd" else 0
        if each.saved <= max(least, _LEAST_SAVED[each.unit]):
            continue
        if policy is not None and policy.forgets:
            thresholds.setdefault((each.agent, each.unit), []).append(each)
        else:
            useful.append(each)
    useful += filter(None, (gentlest(options, lambda each: -each.forgotten) for options in thresholds.values()))
    return sorted(useful, key=lambda each: (get_args(Unit).index(each.unit), -each.saved, each.id))
