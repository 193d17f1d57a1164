"""The conversation list, and the problems of all logs, as they are to be shown."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from inspector.logs import PROBLEMS_KEPT, load_text
from inspector.logs.base import Problem
from inspector.scan import LogResult
from inspector.tracker.prompt import PREVIEW_BYTES, Segment
from inspector.watch.events import Damaged, Listing


class Listings:
    """A listing's `path` is the name of its log."""

    def __init__(self) -> None:
        self.by_log: dict[str, list[Listing]] = {}
        self.changed = True
        self._problems: dict[str, tuple[list[Problem], int]] = {}
        self._undated: dict[str, float] = {}
        self._untitled: dict[str, str] = {}

    @property
    def lacks_titles(self) -> bool:
        return bool(self._untitled)

    def put(self, name: str, outcome: LogResult, format_name: str, modified: float) -> None:
        self.remove(name)
        self.by_log[name] = [
            Listing(each, each.title.preview if each.title else "", name) for each in outcome.summaries
        ]
        self._undated[name] = modified
        if outcome.problem_count:
            self._problems[name] = outcome.problems, outcome.problem_count
        if any(each.title and not each.title.opening for each in outcome.summaries):
            self._untitled[name] = format_name

    def remove(self, name: str) -> None:
        self.changed = True
        for known in (self.by_log, self._problems, self._undated, self._untitled):
            known.pop(name, None)

    def fetch_titles(self, seconds: float) -> None:
        """The index holds no text, so the titles of its summaries are read from their logs."""
        deadline = time.monotonic() + seconds
        while self._untitled and time.monotonic() < deadline:
            format_name = self._untitled.pop(name := next(iter(self._untitled)))
            self.by_log[name] = [
                replace(each, title=each.title or _title(each.summary.title, format_name)) for each in self.by_log[name]
            ]
            self.changed = True

    def log_of(self, conversation: str) -> str | None:
        return next((each.path for each in self._all() if each.summary.conversation == conversation), None)

    def newest_first(self) -> list[Listing]:
        """Requests without a time count as made when their file last changed."""
        undated = self._undated
        return sorted(self._all(), key=lambda each: each.summary.last_time or undated[each.path])[::-1]

    def ordered(self) -> tuple[Listing, ...]:
        """Newest first, each subagent right after its parent."""
        listings = self.newest_first()
        present = {(each.path, each.summary.conversation) for each in listings}
        children: dict[tuple[str, str | None], list[Listing]] = {}
        waiting = []
        for each in reversed(listings):
            if (each.path, each.summary.parent) in present:
                children.setdefault((each.path, each.summary.parent), []).append(each)
            else:
                waiting.append(each)
        ordered = []
        while waiting or children:
            # Conversations that name each other as parents are left over, and come last.
            waiting = waiting or children.popitem()[1]
            ordered.append(each := waiting.pop())
            waiting += children.pop((each.path, each.summary.conversation), ())
        return tuple(ordered)

    def damaged(self, others: list[Problem]) -> Damaged:
        found = [(others, len(others)), *(self._problems[name] for name in sorted(self._problems))]
        problems: Iterable[Problem] = (problem for listed, _ in found for problem in listed)
        return Damaged(tuple(islice(problems, PROBLEMS_KEPT)), sum(count for _, count in found))

    def _all(self) -> Iterator[Listing]:
        return (each for listings in self.by_log.values() for each in listings)


def _title(segment: Segment | None, format_name: str) -> str:
    if segment is None:
        return ""
    return replace(segment, opening=(load_text(segment, format_name) or "").encode()[:PREVIEW_BYTES]).preview
