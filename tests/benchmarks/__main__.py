"""Time inspector on inputs generated here, and set each figure beside its target. See docs/speed.md."""

import argparse

from tests.benchmarks import commands, proxy, screen
from tests.benchmarks.figure import HEADING, Figure
from tests.benchmarks.library import library

SCREEN = {
    "first_frame_ratio": ("first frame, against a bare Textual app", "times", 2),
    "newest_conversation_ms": ("  then the newest conversation", "ms", 1000),
    "append_p95_ms": ("appended line to screen, p95", "ms", 100),
    "key_100k_requests_p95_ms": ("key to frame, 100,000 requests, p95", "ms", 33),
    "key_while_loading_p95_ms": ("  while loading", "ms", 33),
    "key_5k_segments_p95_ms": ("  with 5,000 segments", "ms", 33),
    "idle_cpu_percent": ("idle, watching 10,000 files", "% of a core", 1),
}


def on_screen(megabytes, rounds):
    measured = screen.measure()
    return [Figure(work, measured[name], unit, target) for name, (work, unit, target) in SCREEN.items()]


def through_proxy(megabytes, rounds):
    return [Figure("record, added to the first byte of 500 KB", proxy.measure()["added_ms"], "ms")]


# The groups that take peak memory come first, while this process is still small.
GROUPS = {
    "reports": commands.reports,
    "shapes": commands.shapes,
    "library": library,
    "proxy": through_proxy,
    "screen": on_screen,
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="the groups to run (all)")
    parser.add_argument("--megabytes", type=float, default=500, help="of each log; the targets are for 500")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command that has a target (3)")
    args = parser.parse_args()
    print(HEADING)
    for name, group in GROUPS.items():
        for figure in group(args.megabytes, args.rounds) if name in args.only else ():
            print(figure, flush=True)


main()
