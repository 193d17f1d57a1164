"""Turn the state of the library into events, in portions that the screen can take between two frames."""

import time

from inspector.logs.base import Problem
from inspector.watch.events import Damaged, Focused, Listed, Post, Progressed, Tracked
from inspector.watch.followed_log import FollowedLog
from inspector.watch.live_logs import LiveLogs

BATCH = 250
_LIST_SECONDS = 0.15
# A long list is sent less often, so that building it takes at most this share of the time.
_LIST_SHARE = 0.05
_PROGRESS_SECONDS = 0.1


class Publisher:
    def __init__(self, library: LiveLogs, post: Post) -> None:
        self._library, self._post = library, post
        self.shown: FollowedLog | None = None
        self._posted = 0
        self._conversations: dict[str, None] = {}
        self._focused: str | None = None
        self._damaged = Damaged((), 0)
        self._problems: list[Problem] = []
        self._listed: list[str] = []
        self._total = 0
        self._next_list = self._next_progress = 0.0

    @property
    def is_behind(self) -> bool:
        return self.shown is not None and self._posted < len(self.shown.verdicts)

    def repeat_focus(self) -> None:
        self._focused = None

    def publish(self, asked: str | None) -> None:
        self._verdicts()
        self._focus(asked)
        self._list()
        self._progress()

    def _verdicts(self) -> None:
        opened, before = self._library.opened, self.shown
        if fresh := opened is not before:
            if opened is not None and not opened.verdicts and not opened.was_read:
                return
            self.shown, self._posted, self._conversations, self._focused = opened, 0, {}, None
        if (log := opened or before) is not None and (fresh or self.is_behind):
            batch = tuple(opened.verdicts[self._posted : self._posted + BATCH]) if opened else ()
            self._posted += len(batch)
            self._conversations.update(dict.fromkeys(verdict.conversation for verdict in batch))
            self._post(Tracked(batch, log.log.tracker, fresh, log.name))

    def _focus(self, asked: str | None) -> None:
        shown = self.shown
        if shown is None or shown is not self._library.opened:
            return
        is_whole = shown.was_read and not self.is_behind
        if asked is not None and (asked in self._conversations or not is_whole):
            wanted: str | None = asked
        elif self._focused is not None and not is_whole:
            return
        elif shown.focus.latest is not None:
            wanted = shown.focus.latest.conversation
        else:
            # Only subagents: the user has named such a file, or there is nothing else.
            wanted = next(iter(self._conversations), None) if is_whole else None
        if wanted is not None and wanted != self._focused and wanted in self._conversations:
            self._focused = wanted
            self._post(Focused(wanted, shown.name))

    def _list(self) -> None:
        library = self._library
        # An empty list would tell the user that there are no logs.
        is_ready = library.is_loaded or self.shown is not None or library.listings.by_log
        if (start := time.monotonic()) < self._next_list or not is_ready:
            return
        problems = library.catalog.problems
        if not library.listings.changed and problems == self._problems:
            return
        library.list_followed()
        library.listings.changed, self._problems = False, problems
        changed = dict.fromkeys(self._listed, ()) | {
            name: tuple(each) for name, each in library.listings.by_log.items()
        }
        self._listed = list(library.listings.by_log)
        self._post(Listed(library.listings.ordered(), len(library.catalog.logs), changed))
        if (damaged := library.listings.damaged(problems)) != self._damaged:
            self._damaged = damaged
            self._post(damaged)
        self._next_list = start + max(_LIST_SECONDS, (time.monotonic() - start) / _LIST_SHARE)

    def _progress(self) -> None:
        if self._library.is_loaded:
            if self._total:
                self._post(Progressed(self._total, self._total))
            self._total = 0
        elif (now := time.monotonic()) >= self._next_progress:
            left = max(self._library.bytes_left, 1)
            self._total, self._next_progress = max(self._total, left), now + _PROGRESS_SECONDS
            self._post(Progressed(self._total - left, self._total))
