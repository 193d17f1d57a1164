"""The conversations and the problems of every log, as they are to be shown."""

import time
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from inspector.logs import PROBLEMS_KEPT, load_text
from inspector.logs.base import Problem
from inspector.scan import LogResult
from inspector.tracker.prompt import PREVIEW_BYTES
from inspector.tracker.reports import Summary
from inspector.watch.events import Damaged, Listing


class Listings:
    """By the name of their log. It remembers which have changed, so that only those are sent to the screen."""

    def __init__(self) -> None:
        self.by_log: dict[str, tuple[Listing, ...]] = {}
        self.version = 0
        """Rises with each change."""
        self._unsent: dict[str, None] = {}
        self._problems: dict[str, tuple[list[Problem], int]] = {}
        self._untitled: dict[str, str] = {}
        """The format of each log whose titles are still to be fetched."""

    def __iter__(self) -> Iterator[Listing]:
        return (each for listings in self.by_log.values() for each in listings)

    @property
    def lacks_titles(self) -> bool:
        return bool(self._untitled)

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def summaries_of(self, name: str) -> list[Summary]:
        return [each.summary for each in self.by_log.get(name, ())]

    def put(self, name: str, result: LogResult, format_name: str, modified: float) -> None:
        self._problems.pop(name, None)
        if result.problem_count:
            self._problems[name] = result.problems, result.problem_count
        listings = tuple(
            Listing(summary, summary.title.preview if summary.title else "", name, summary.last_time or modified)
            for summary in result.summaries
        )
        if any(summary.title and not summary.title.opening for summary in result.summaries):
            # They are sent once they have their titles.
            self.by_log[name] = listings
            self._untitled[name] = format_name
        elif listings != self.by_log.get(name):
            self._set(name, listings)

    def remove(self, name: str) -> None:
        self._set(name, ())
        for known in (self.by_log, self._problems, self._untitled):
            known.pop(name, None)

    def fetch_titles(self, seconds: float) -> None:
        """The index holds no text, so the titles of its summaries are read from their logs."""
        deadline = time.monotonic() + seconds
        while self._untitled and time.monotonic() < deadline:
            name = next(iter(self._untitled))
            format_name = self._untitled.pop(name)
            self._set(name, tuple(_with_title(each, format_name) for each in self.by_log[name]))

    def take_unsent(self, most: int) -> dict[str, tuple[Listing, ...]]:
        names = list(islice(self._unsent, most))
        for name in names:
            del self._unsent[name]
        return {name: self.by_log.get(name, ()) for name in names}

    def damaged(self, others: list[Problem]) -> Damaged:
        found = [(others, len(others)), *(self._problems[name] for name in sorted(self._problems))]
        problems = (problem for listed, _ in found for problem in listed)
        return Damaged(tuple(islice(problems, PROBLEMS_KEPT)), sum(count for _, count in found))

    def _set(self, name: str, listings: tuple[Listing, ...]) -> None:
        self.by_log[name] = listings
        self._unsent[name] = None
        self.version += 1


def _with_title(listing: Listing, format_name: str) -> Listing:
    segment = listing.summary.title
    if listing.title or segment is None:
        return listing
    text = load_text(segment, format_name) or ""
    return replace(listing, title=replace(segment, opening=text.encode()[:PREVIEW_BYTES]).preview)
