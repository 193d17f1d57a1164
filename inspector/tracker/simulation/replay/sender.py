"""Puts a replay's requests through the cache model, and adds up what they cost."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from inspector.tracker.cache import CacheModel, CacheResult, RuleBook, appended
from inspector.tracker.prompt import DigestMemo, Usage
from inspector.tracker.simulation.replay.cost import Cost
from inspector.tracker.simulation.replay.history import EditedHistory
from inspector.tracker.simulation.replay.script import Script
from inspector.tracker.simulation.replay.stand_ins import StandInChain
from inspector.tracker.simulation.replay.steps import Sending, Step

# Stand-in segments have no text to look up.
_NO_TEXT = DigestMemo()


class Sender:
    """Routine appends are held back and billed in runs. The model hears only of those that a later request can feel."""

    def __init__(self, script: Script, history: EditedHistory, rules: RuleBook, lifetime: int | None) -> None:
        self._script = script
        self._history = history
        self._rules = rules
        self._lifetime = lifetime
        self.cost = Cost()
        self.held: list[tuple[int, int, Step]] = []
        """Routine requests that are not billed yet, each with its number of blocks and its tokens."""
        self._previous: CacheResult | None = None
        self._last_prompt: int | None = None
        self._warm = 0

    @cached_property
    def _model(self) -> CacheModel:
        return CacheModel(self._rules, _NO_TEXT)

    @cached_property
    def _chain(self) -> StandInChain:
        return StandInChain()

    def lifetime_of(self, sending: Sending) -> float:
        return self._lifetime if self._lifetime and sending.offers(self._lifetime) else sending.lifetime

    def send(self, step: Step, prompt: int, warm: int, most: int, is_edited: bool) -> None:
        """Whatever the model says, it reads at least `warm` tokens and at most `most`."""
        served = self._serve(step, prompt, len(self._history.blocks), step.time, is_edited)
        self._store(served)
        read = max(min(served.read, most), min(warm, prompt))
        write = max(served.read + served.write - read, 0)
        long_write = write if served.long_write == served.write > 0 else min(served.long_write, write)
        self.cost.charge(step.sending.route.prices.rates(step.time, prompt), prompt, read, write, long_write)
        self._last_prompt = prompt

    def summarise(self, step: Step, prompt: int, summary: int, warm: int, is_edited: bool) -> None:
        """Make a call that reads what is cached of the history, writes nothing, and returns a summary."""
        read = max(self._serve(step, prompt, len(self._history.blocks), step.time, is_edited).read, min(warm, prompt))
        self.charge_summary(step, prompt, read, summary)

    def charge_summary(self, step: Step, prompt: int, read: int, summary: int) -> None:
        rates = step.sending.route.prices.rates(step.time, prompt)
        self.cost.charge(rates, prompt, read)
        if rates is not None:
            self.cost.usd += summary * (rates.output or rates.plain)

    def keep_alive(self, step: Step, times: Sequence[float]) -> bool:
        """Send the latest request again at each time, unless it left nothing in the cache."""
        self.catch_up()
        latest = self._previous
        if latest is None or not latest.read + latest.write:
            return False
        for time in times:
            served = self._model.serve(replace(latest.request, time=time, warmed_at=None), latest.tip, self._previous)
            self._store(served)
            self.cost.charge(step.sending.route.prices.rates(time, served.prompt), served.prompt, served.read)
        return True

    def catch_up(self) -> None:
        """Bring the model up to date. Call it before the history is edited."""
        held = self.held
        if not held:
            return
        # An edit can fall back on the entry of the last request before it, which the request after that refreshed.
        chosen = {len(held) - 1}
        for place in self._edit_places():
            after = bisect_right(held, place, key=lambda request: request[0])
            chosen.update(index for index in (after - 1, after) if 0 <= index < len(held))
        for index in sorted(chosen):
            length, prompt, step = held[index]
            self._store(self._serve(step, prompt, length, step.time, False))
        self.settle()

    def next_edit_loses_every_entry(self, sending: Sending) -> bool:
        """Whether it begins before the end of each entry in the history, as where every request makes one."""
        if len(sending.markers) != 1 or len(sending.lifetimes) != 1:
            return False
        first = self._chain.first_marked or (self.held[0][0] if self.held else 0)
        return max(self._history.next_edits(), default=first) < first

    def cut(self, length: int) -> None:
        """Only that many leading blocks are as they were."""
        self._chain.cut(length)

    def start_run(self, warm: int) -> None:
        """The next request reads that many tokens and no more, so the model need not hear of the held ones."""
        self.settle()
        self._last_prompt = None
        self._warm = warm

    def settle(self) -> None:
        """Bill the held requests."""
        if self.held:
            self._bill(self.held)
            self.held.clear()

    def _bill(self, run: list[tuple[int, int, Step]]) -> None:
        (_, first_prompt, first), (_, last_prompt, last) = run[0], run[-1]
        route = first.sending.route
        rates = route.prices.rates(first.time, first_prompt)
        if len(run) > 1 and rates != route.prices.rates(last.time, last_prompt):
            self._bill(run[: len(run) // 2])
            self._bill(run[len(run) // 2 :])
            return
        prompts = [prompt for _, prompt, _ in run]
        read, write = appended(route.rules, prompts, self._last_prompt, self._warm)
        is_long = self.lifetime_of(first.sending) > (route.rules.lifetime or 0)
        self.cost.charge(rates, sum(prompts), read, write, write if is_long else 0)
        self._last_prompt = last_prompt

    def _edit_places(self) -> list[int]:
        """Where, among the blocks that have no node yet, the policy or the log will cut into the history."""
        start, edited_at = self._chain.length, self._script.edited_at
        places = [place for place in self._history.next_edits() if place >= start]
        if edited_at:
            blocks = self._history.blocks
            places += [index for index in range(start, len(blocks)) if blocks[index].serial in edited_at]
        return places

    def _extend_chain(self, step: Step, length: int, marked: list[tuple[int, int]], is_edited: bool) -> None:
        chain, sending, blocks = self._chain, step.sending, self._history.blocks
        may_miss = is_edited or (sending.template.markers_logged and sending.is_wide(step.added))
        if marked and may_miss and length == len(blocks):
            if chain.last_marked and chain.last_marked >= length - sending.reach:
                # Whether a marker finds that entry depends on the count of the blocks in between.
                chain.cut(chain.last_marked)
                chain.extend_singly(blocks)
                return
            chain.merge_after(sending.marked_from_start)
        ends = self._edit_places() + [end for end, _ in marked]
        chain.extend(blocks, [*sorted(end for end in ends if end < length), length])

    def _serve(self, step: Step, prompt: int, length: int, time: float | None, is_edited: bool) -> CacheResult:
        chain, sending = self._chain, step.sending
        marked = sending.marked_lengths(length)
        chain.start_from(step.head)
        self._extend_chain(step, length, marked, is_edited)
        forced = self._lifetime if sending.offers(self._lifetime) else None
        markers = [(depth, forced or part.marker) for depth, part in enumerate(step.head, 1) if part.marker]
        markers += [(chain.mark(end), forced or seconds) for end, seconds in marked]
        request = replace(
            sending.template,
            head=chain.head,
            time=time,
            usage=Usage(prompt),
            markers=tuple(markers),
            markers_logged=True,
            warmed_at=step.warmed_at,
        )
        return self._model.serve(request, chain.tip, self._previous)

    def _store(self, served: CacheResult) -> None:
        self._model.store(served, self._previous)
        self._previous = served
