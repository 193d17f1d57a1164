"""The verdicts of the opened log, arranged for the Requests pane."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence

from inspector.tracker.prompt import Segment
from inspector.tracker.reports import weight
from inspector.tracker.verdicts import Tracker, Verdict


def next_stop(stops: Sequence[int], row: int, direction: int) -> int | None:
    """It wraps around."""
    index = bisect_left(stops, row + 1) if direction > 0 else bisect_left(stops, row) - 1
    return stops[index % len(stops)] if stops else None


class Timeline:
    """One conversation's requests, with each of the user's prompts before the request that first carried it."""

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self.rows: list[Verdict | Segment] = []
        self.row_of: dict[int, int] = {}
        self.breaks: list[int] = []
        self.stops: list[int] = []
        """The rows of breaks and edits, in order."""
        self.largest_prompt = 1
        self.answered: Verdict | None = None
        """The latest request that wrote to the cache."""
        for verdict in verdicts:
            self.add(verdict)

    def add(self, verdict: Verdict) -> None:
        """A verdict with a known number replaces the earlier one."""
        if (row := self.row_of.get(verdict.number)) is None:
            if (prompt := verdict.new_prompt) is not None and not self._went_unanswered(prompt):
                self.rows.append(prompt)
            row = self.row_of[verdict.number] = len(self.rows)
            self.rows.append(verdict)
        else:
            self.rows[row] = verdict
            for listed in (self.breaks, self.stops):
                del listed[bisect_left(listed, row) : bisect_left(listed, row + 1)]
        # What a request with no answer lost is a prediction, which the totals leave out too.
        if is_break := verdict.is_break and verdict.request.answered:
            insort(self.breaks, row)
        if is_break or verdict.is_edit:
            insort(self.stops, row)
        self.largest_prompt = max(self.largest_prompt, verdict.served.prompt)
        if verdict.request.answered:
            self.answered = verdict

    def _went_unanswered(self, prompt: Segment) -> bool:
        """A prompt is new again to the request that follows a failed one, but it has its divider."""
        last = self.rows[-1] if self.rows else None
        sent = last.new_prompt if isinstance(last, Verdict) and not last.request.answered else None
        return sent is not None and sent.digest == prompt.digest

    def verdict(self, row: int) -> Verdict | None:
        found = self.rows[row] if row < len(self.rows) else None
        return found if isinstance(found, Verdict) else None

    def worst(self) -> int | None:
        breaks = filter(None, map(self.verdict, self.breaks))
        return self.row_of[max(breaks, key=weight).number] if self.breaks else None


class OpenedLog:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
        self.verdicts: list[Verdict] = []

    def add(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            self.verdicts.append(verdict)
            self.timelines[verdict.conversation].add(verdict)

    def up_to(self, last: Verdict) -> list[Verdict]:
        """In the order in which they took effect. Earlier ones that were only pending are left out."""
        earlier = self.verdicts[: self.verdicts.index(last)]
        return [*(verdict for verdict in earlier if not verdict.request.pending), last]
