"""Running totals over a script, by which a replay takes many routine requests at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from inspector.tracker.simulation.replay.steps import Step


class RunningTotals:
    """What the steps of one script append, from its start. `lengths` and `tokens` are as of before each step."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.blocks = [block for step in steps for block in step.added]
        self.lengths = [0, *accumulate([len(step.added) for step in steps])]
        self.tokens = [0, *accumulate([step.growth for step in steps])]
        pairs = enumerate(pairwise(steps), 1)
        self._stops = [index for index, (last, step) in pairs if not step.is_routine or step.head is not last.head]
        self._stops.append(len(steps))

    def end_of_routine(self, start: int, most_tokens: float) -> int:
        """The end of the routine steps from `start` on that keep the head before them, and add at most that much."""
        stop = self._stops[bisect_left(self._stops, start)]
        return bisect_right(self.tokens, self.tokens[start] + most_tokens, start + 1, stop + 1) - 1
