"""Sends a script under a policy."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from inspector.tracker.cache import RuleBook
from inspector.tracker.simulation.replay.blocks import Block, summary_block
from inspector.tracker.simulation.replay.cost import Cost
from inspector.tracker.simulation.replay.history import EditedHistory
from inspector.tracker.simulation.replay.policy import DEFAULT_SUMMARY, Policy
from inspector.tracker.simulation.replay.script import Script
from inspector.tracker.simulation.replay.sender import Sender
from inspector.tracker.simulation.replay.sizes import OwnEdit
from inspector.tracker.simulation.replay.steps import KEEPALIVE_LEAD, Step

# Up to here, taking the requests one by one costs less than their running totals.
_FEW_STEPS = 8


class Sent(NamedTuple):
    """A request of a replay, as it goes out. `blocks` changes afterwards."""

    step: Step
    blocks: list[Block]
    prompt: int
    is_edited: bool = False
    warmed_at: float | None = None
    """When a keep-alive call last came before it."""


Observer = Callable[[Sent], None]


class Point(NamedTuple):
    """One request of a replay."""

    time: float | None
    prompt: int
    edited: bool
    expired: bool


class Replay:
    """One conversation under one policy. Its first request is only capped, as it may continue another conversation."""

    def __init__(self, script: Script, policy: Policy, rules: RuleBook, observer: Observer | None = None) -> None:
        self._script = script
        self._policy = policy
        self._observer = observer
        self._forgets = policy.forgets
        self._summary_tokens = policy.summary or DEFAULT_SUMMARY
        self._history = EditedHistory(policy)
        self._sender = Sender(script, self._history, rules, policy.lifetime)
        self._prompts: list[int] = []
        self._edited: set[int] = set()
        self._expired: set[int] = set()
        self._run()

    @property
    def cost(self) -> Cost:
        return self._sender.cost

    @property
    def points(self) -> list[Point]:
        return [
            Point(step.time, prompt, index in self._edited, index in self._expired)
            for index, (step, prompt) in enumerate(zip(self._script.steps, self._prompts, strict=True))
        ]

    def _run(self) -> None:
        history, prompts, held = self._history, self._prompts, self._sender.held
        steps = self._script.steps
        waits = self._policy.cold and self._policy.function is None
        takes_runs = history.room(0) > 0 and len(steps) > _FEW_STEPS
        last = steps[0]
        while len(prompts) < len(steps):
            step = steps[len(prompts)]
            if (step.is_routine and step.head is last.head) or self._can_hold(step, last):
                head = step.head[-1].end
                is_due = history.append(step, head) and not waits and bool(prompts)
                if is_due and step.is_routine and step.head is last.head:
                    is_due = not self._edit_without_model(step)
                prompt = history.tokens + head
                if is_due or (not held and max(prompt - step.growth, head) < step.sending.route.rules.minimum):
                    self._send_appended(step, last)
                else:
                    held.append((len(history.blocks), prompt, step))
                    prompts.append(prompt)
                    if self._observer is not None:
                        self._observer(Sent(step, history.blocks, prompt))
                    elif takes_runs:
                        step = self._hold_routine(head, inf if waits else history.room(head))
            else:
                self._send(step, last)
            last = step
        if self._script.is_main:
            self._keep_alive(last, inf)
        self._sender.settle()
        self.cost.prompt = sum(prompts)
        self.cost.peak_prompt = max(prompts)
        self.cost.edits = len(self._edited)

    def _hold_routine(self, head: int, room: float) -> Step:
        """Hold the routine requests that follow a held one, as far as they fit. Returns the last that is held."""
        history, totals, start = self._history, self._script.totals, len(self._prompts)
        end = totals.end_of_routine(start, room)
        if end > start:
            prompt_at_0 = head + history.tokens - totals.tokens[start]
            length_at_0 = len(history.blocks) - totals.lengths[start]
            prompts = [prompt_at_0 + tokens for tokens in totals.tokens[start + 1 : end + 1]]
            lengths = [length_at_0 + length for length in totals.lengths[start + 1 : end + 1]]
            self._sender.held += zip(lengths, prompts, totals.steps[start:end], strict=True)
            self._prompts += prompts
            added = totals.blocks[totals.lengths[start] : totals.lengths[end]]
            history.extend(added, totals.tokens[end] - totals.tokens[start])
        return totals.steps[end - 1]

    def _can_hold(self, step: Step, last: Step) -> bool:
        """Whether the read of a request that is not routine is known without the model. If so, prepare for it."""
        policy, edit = self._policy, step.own_edit
        lifetime = self._sender.lifetime_of(last.sending)
        if policy.keepalive and step.pause >= lifetime - KEEPALIVE_LEAD:
            return False
        is_cold, is_changed = step.pause > lifetime, edit is not None or step.head is not last.head
        if self._prompts and not is_cold and not is_changed:
            return step.appends
        if not _reads_only_warm(step, is_changed) or (is_cold and policy.cold) or self._needs_model_for(edit):
            return False
        if edit is not None:
            self._history.apply_own(edit)
            if self._take_change() and edit.splices:
                self._edited.add(len(self._prompts))
        if is_cold:
            self._expired.add(len(self._prompts))
        self._sender.start_run(self._warm(step, self._history.tokens + step.growth, is_cold))
        return True

    def _needs_model_for(self, edit: OwnEdit | None) -> bool:
        """Whether the log's own edit may go differently under this policy, or leave entries that the policy uses."""
        if edit is None:
            return False
        policy = self._policy
        if self._observer is not None or (edit.splices and self._forgets):
            return True
        return policy.prune is not None or policy.window is not None or policy.function is not None

    def _edit_without_model(self, step: Step) -> bool:
        """Make an edit that is due, if the request can then read only its head. Returns whether that was so."""
        policy, sending, head = self._policy, step.sending, step.head[-1]
        if policy.function or self._observer is not None or not head.marker or head.end < sending.route.rules.minimum:
            return False
        if policy.compact:
            return self._compact_without_model(step)
        if not self._sender.next_edit_loses_every_entry(sending):
            return False
        self._history.edit(head.end, is_cold=False)
        self._start_after_edit(head.end)
        return True

    def _compact_without_model(self, step: Step) -> bool:
        """After a held request, the summarising call reads just what that one sent."""
        policy, sending, held, head = self._policy, step.sending, self._sender.held, step.head[-1].end
        if not held or policy.prune is not None or policy.window is not None:
            return False
        if len(self._prompts) < self._script.last_edited:
            # That edit may fall back on the summary's entry, of which the model must then have heard.
            return False
        if len(sending.markers) != 1 or len(sending.lifetimes) != 1 or not self._compaction_is_due(head, is_cold=False):
            return False
        self._sender.charge_summary(step, self._history.tokens + head, self._prompts[-1], self._summary_tokens)
        self._replace_with_summary()
        self._start_after_edit(head)
        return True

    def _start_after_edit(self, head: int) -> None:
        if self._take_change():
            self._edited.add(len(self._prompts))
            self._sender.start_run(head)

    def _send(self, step: Step, last: Step) -> None:
        self._sender.catch_up()
        warmed_at = self._keep_alive(last, step.pause) if step.warmed_at is None else None
        if step.own_edit is not None:
            self._history.apply_own(step.own_edit)
        self._history.append(step, step.head[-1].end)
        self._send_appended(step, last, warmed_at)

    def _send_appended(self, step: Step, last: Step, warmed_at: float | None = None) -> None:
        history, sender, index = self._history, self._sender, len(self._prompts)
        sender.catch_up()
        idle = step.pause if warmed_at is None or step.time is None else step.time - warmed_at
        is_cold = idle > sender.lifetime_of(last.sending)
        if is_cold:
            self._expired.add(index)
        is_edited = self._take_change()
        only_shrank = step.own_edit is not None and not step.own_edit.splices
        forgets = bool(index) and self._forgets and self._forget(step, is_cold, is_edited)
        if forgets or (is_edited and not only_shrank):
            self._edited.add(index)

        prompt = history.tokens + step.head[-1].end
        least = self._warm(step, history.tokens, is_cold, forgets)
        most = prompt
        # Only its read tells what a hidden edit lost. A request that is still as logged must not gain by rounding.
        if only_shrank or (step.own_edit is not None and prompt == step.prompt and _reads_only_warm(step, True)):
            most = self._warm(step, history.tokens, is_cold)
        sender.send(step, prompt, least, most, is_edited or forgets)
        self._prompts.append(prompt)
        if self._observer is not None:
            self._observer(Sent(step, history.blocks, prompt, is_edited or forgets, warmed_at))

    def _warm(self, step: Step, history_tokens: int, is_cold: bool, is_forgetting: bool = False) -> int:
        """How much of what the logged request found warm is warm for this one too."""
        head, edit = step.head[-1].end, step.own_edit
        if not self._prompts and self._script.resumes:
            return self._resumed(step)
        if is_cold and (step.warm > head or step.pause <= step.sending.lifetime):
            # It was the logged lifetime that kept it warm.
            return 0
        if step.warm <= head:
            return step.warm
        left_out = step.prompt - head - history_tokens
        is_visible = edit is not None and edit.splices and step.sending.template.markers_logged
        if is_visible and (left_out or (self._policy.lifetime and edit is not None and edit.rewinds)):
            # The entries are no longer those of the log, and the model knows which this edit can reach.
            return 0
        # What the policy has left out came before the point at which the logged read ended.
        return head if is_forgetting else max(step.warm - left_out, head)

    def _resumed(self, step: Step) -> int:
        """What a first request reads that continues an earlier one, which another lifetime may keep or lose."""
        was_alive = self._script.idle_before <= step.sending.lifetime
        is_alive = self._script.idle_before <= self._sender.lifetime_of(step.sending)
        if is_alive == was_alive:
            return step.warm
        return self._script.resumes if is_alive else 0

    def _forget(self, step: Step, is_cold: bool, is_edited: bool) -> bool:
        """Make the policy's edits. Returns whether there were any."""
        history, head = self._history, step.head[-1].end
        history.edit(head, is_cold)
        changed = self._take_change()
        if not self._compaction_is_due(head, is_cold):
            return changed
        warm = self._warm(step, history.tokens, is_cold, changed)
        self._sender.summarise(step, history.tokens + head, self._summary_tokens, warm, is_edited or changed)
        self._replace_with_summary()
        return self._take_change()

    def _replace_with_summary(self) -> None:
        self._history.replace([summary_block(self._script.sizes.memo, self._summary_tokens, len(self._prompts) + 1)])

    def _take_change(self) -> bool:
        unchanged = self._history.take_change()
        if unchanged is not None:
            self._sender.cut(unchanged)
        return unchanged is not None

    def _compaction_is_due(self, head: int, is_cold: bool) -> bool:
        policy, tokens = self._policy, self._history.tokens
        if policy.compact is None or head + tokens <= policy.compact or (policy.cold and not is_cold):
            return False
        # Where no summary fits below the threshold, every request would be compacted, to no gain.
        return head + self._summary_tokens < policy.compact or tokens >= 2 * self._summary_tokens

    def _keep_alive(self, last: Step, pause: float) -> float | None:
        """Make the calls that fall in the pause after a request. Returns the time of the last."""
        most = self._policy.keepalive
        if not most or last.time is None or not last.sending.route.rules.promised:
            return None
        interval = self._sender.lifetime_of(last.sending) - KEEPALIVE_LEAD
        if interval <= 0 or interval == inf:
            return None
        times = [last.time + interval * number for number in range(1, int(min(most, pause / interval)) + 1)]
        return times[-1] if times and self._sender.keep_alive(last, times) else None


def _reads_only_warm(step: Step, is_changed: bool) -> bool:
    """Whether a first, cold or changed request can read nothing but what the logged one found warm."""
    sending = step.sending
    # With markers of two lifetimes, the head can outlive the history, and is written at another price.
    if not sending.caches_to_the_end or len(sending.lifetimes) > 1 or step.warmed_at is not None:
        return False
    if step.own_edit is not None and step.own_edit.rewinds:
        return False
    return not is_changed or step.pause < sending.quiet_pause
