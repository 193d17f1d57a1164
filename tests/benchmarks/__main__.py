"""Time inspector on inputs generated here, and print the tables of docs/speed.md."""

import argparse
import re
import sys
import time
from pathlib import Path

from tests.benchmarks import commands, growing, library, more_agents, proxy, screen, simulation, traces
from tests.benchmarks.figure import Figure, table

PAGE = Path(__file__).parents[2] / "docs" / "speed.md"


def through_proxy(megabytes, rounds):
    yield Figure("Added to the first byte of the answer to a 500 KB request", proxy.measure()["added_ms"], "ms")


# Each part with its heading on the page, and the functions that measure it.
PARTS = {
    "reports": ("Reports", [commands.reports]),
    "shapes": ("Harder shapes", [commands.shapes]),
    "agents": ("More agents", [more_agents.readers, more_agents.large_database]),
    "traces": ("Traces", [traces.traces]),
    "screen": ("The screen", [screen.screen]),
    "growing": ("Agents at work", [growing.growing]),
    "library": ("The library", [library.library, simulation.simulation]),
    "proxy": ("The proxy", [through_proxy]),
}


def write_to_page(heading, markdown):
    """Replace the first table below a heading."""
    before_table = rf"^(## {heading}\n(?:[^|\n].*\n|\n)*?)(?:\|.*\n)+"
    page, count = re.subn(before_table, lambda found: found[1] + markdown, PAGE.read_text("utf-8"), count=1, flags=re.M)
    assert count, f"{PAGE} has no table below {heading!r}"
    PAGE.write_text(page, "utf-8")


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (all)")
    parser.add_argument("--megabytes", type=float, default=500, help="of the large inputs (500)")
    parser.add_argument("--rounds", type=int, default=2, help="runs of each command in `reports` (2)")
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/speed.md")
    args = parser.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}; these are the parts: {', '.join(PARTS)}")
    for name in args.parts or PARTS:
        heading, measures = PARTS[name]
        began = time.monotonic()
        rounds = args.rounds if name == "reports" else 1
        markdown = table([figure for measure in measures for figure in measure(args.megabytes, rounds)])
        print(f"## {heading}\n\n{markdown}", flush=True)
        print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
        if args.write:
            write_to_page(heading, markdown)


main()
