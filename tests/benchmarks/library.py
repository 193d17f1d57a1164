"""The Python API, advice, what-if and the diff, timed in this process."""

import time
import timeit
from itertools import islice

from orjson import loads

from inspector.tracker import Summariser, Tracker, WhatIf
from inspector.tracker.edits.word_diff import word_diff
from tests.benchmarks.figure import Figure
from tests.benchmarks.request_logs import ordinary
from tests.benchmarks.text import Text

REQUESTS = 500
DIFF_EDITS = 20


def milliseconds(work, call):
    return Figure(work, min(timeit.repeat(call, number=1, repeat=5)) * 1000, "ms")


def library(megabytes, rounds):
    text, tracker, verdicts, spent = Text(1), Tracker(), [], 0
    for record in map(loads, islice(ordinary(text), REQUESTS)):
        started = time.perf_counter()
        verdicts.append(tracker.track(record["request"], record["response"], time=record["timestamp"]))
        spent += time.perf_counter() - started
    yield Figure("Tracker.track, a dict of about 250 KB", spent / REQUESTS * 1000, "ms")

    summariser = Summariser(tracker)
    for verdict in verdicts:
        summariser.add(verdict)
    yield milliseconds(f"advice, {REQUESTS} requests", lambda: summariser.summaries(advise=True))

    deepest = max(range(REQUESTS), key=lambda index: verdicts[index].served.tip.depth)
    before, depth = verdicts[: deepest + 1], verdicts[deepest].served.tip.depth
    yield milliseconds(f"what-if, opened after {len(before)} requests", lambda: WhatIf(tracker, before))
    what_if = WhatIf(tracker, before)
    yield milliseconds(f"what-if, an edit among {depth} segments", lambda: (what_if.delete(depth // 2), what_if.undo()))

    was = text.exactly(50_000)
    now = was.replace("coupon", "voucher", DIFF_EDITS)[:-10]
    yield milliseconds(f"diff, 50 KB with {DIFF_EDITS} changes", lambda: word_diff(was, now))
