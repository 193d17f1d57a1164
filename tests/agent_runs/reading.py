"""Read what the stand-ins wrote."""

from contextlib import suppress

from inspector.logs import Log, NotALog, streams_in
from inspector.scan.grouping import group


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def logs_in(folder):
    streams = []
    for path in files_in(folder):
        # Opening one of these would drop the locks of an agent in this process.
        if not path.name.endswith(("-wal", "-shm")):
            with suppress(NotALog):
                streams += streams_in(str(path))
    return [Log(each) for each in group(streams)]


def read(folder):
    """The verdicts in order of time, and the problems."""
    logs = logs_in(folder)
    verdicts = [verdict for log in logs for verdict in log.read(final=True)]
    verdicts.sort(key=lambda verdict: verdict.request.time or 0)
    return verdicts, [problem for log in logs for problem in log.problems]


def verdicts_in(folder):
    verdicts, problems = read(folder)
    assert problems == []
    return verdicts


def edits_in(folder):
    return [verdict.edit for verdict in verdicts_in(folder)]


def activities_in(folder):
    logs = logs_in(folder)
    for log in logs:
        list(log.read())
    return [*{thread.id: activity for log in logs for thread, activity in log.sessions()}.values()]


def usage_of(verdicts):
    return [(each.request.usage.prompt, each.request.usage.read, each.request.usage.output) for each in verdicts]


def usage_due(agent):
    return [(call.prompt, call.read, call.output) for call in agent.calls]


def texts_of(verdict):
    """The opening of each segment that a request sent."""
    return [node.segment.preview[:24] for node in verdict.served.tip.after(0)]


def events_of(verdicts):
    return [[event.name for event in verdict.request.events] for verdict in verdicts]
