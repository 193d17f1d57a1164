"""The commands as whole processes, against a process that only decodes every line."""

from tests.benchmarks.figure import Figure
from tests.benchmarks.processes import generated

# Each input with its name in the table, and its share of the size asked for. At 500 MB, the chat server has about
# 40,000 requests.
SHAPES = {
    "clock": ("A clock in every system prompt", 1),
    "chat clock": ("The same, with an automatic cache", 1),
    "sliding window": ("A sliding window in every request", 1),
    "chat server": ("A chat server with 200 four-turn conversations open at a time", 0.46),
    "chat server with a clock": ("The same, with a clock in the system prompt", 0.46),
    "one transcript": ("One transcript file", 1),
    "one conversation": ("One conversation, never compacted", 1),
    "subagents": ("One session with a subagent file for each 200 KB", 1),
    "transcripts with requests": ("Claude Code transcripts that also log each request", 0.2),
    "chat request log": ("Chat Completions requests", 0.2),
    "escaped": ("Spaces, sorted keys and `\\u` escapes", 0.2),
    "many edits": ("An edit in 40% of requests", 0.2),
    "lone surrogates": ("A lone surrogate on every line, which the yardstick gives up on", 0.2),
    "30 MB lines": ("Lines of 30 MB", 0.6),
    "gzipped": ("Gzipped, which the yardstick unpacks too", 0.2),
    "side calls": ("Nothing but small side calls", 0.08),
}


def _in_yardsticks(work, run, yardstick, ten_times=None):
    return Figure(work, run.seconds / yardstick, "yardsticks", run.seconds, run.megabytes, ten_times)


def _ten_times(shape, megabytes, rounds, whole, *command):
    with generated(shape, megabytes / 10, rounds) as bench:
        return whole.seconds / bench.first(*command).seconds


def _first_run(work, bench, yardstick, shape, megabytes, *command):
    run = bench.first(*command)
    return _in_yardsticks(work, run, yardstick, _ten_times(shape, megabytes, 1, run, *command))


def reports(megabytes, rounds):
    with generated("transcripts", megabytes, rounds) as bench:
        yardstick = bench.yardstick()
        yield _first_run("`report`, transcripts, first time", bench, yardstick, "transcripts", megabytes, "report")
        yield _in_yardsticks("Again, one file having grown", bench.after(bench.grow_one_file, "report"), yardstick)
        by_day = bench.after(bench.grow_one_file, "report", "--by", "day")
        yield _in_yardsticks("Again, with `--by day`", by_day, yardstick)
        yield _in_yardsticks("`report --by source`, first time", bench.first("report", "--by", "source"), yardstick)
        by_source = bench.after(bench.grow_one_file, "report", "--by", "source")
        yield _in_yardsticks("Again, one file having grown", by_source, yardstick)
        yield _in_yardsticks("`report --json`, transcripts", bench.first("report", "--json"), yardstick)
        yield _first_run("`simulate`, the default sweep", bench, yardstick, "transcripts", megabytes, "simulate")
    with generated("request log", megabytes, rounds) as bench:
        yardstick = bench.yardstick()
        yield _first_run("`report`, request log", bench, yardstick, "request log", megabytes, "report")
        yield _in_yardsticks("`report --json`, request log", bench.first("report", "--json"), yardstick)
        yield _in_yardsticks("`check`, request log", bench.first("check"), yardstick)


def shapes(megabytes, rounds):
    for shape, (work, share) in SHAPES.items():
        size = megabytes * share
        with generated(shape, size) as bench:
            yield _first_run(f"{work}, {size:.0f} MB", bench, bench.yardstick(), shape, size, "report")
