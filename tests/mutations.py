"""Damage a log at random, and put it through everything that `report`, `check` and the screen compute."""

import json
from contextlib import suppress

from inspector.cli.render.report import print_report
from inspector.logs.log import Log
from inspector.logs.registry import NotALog, streams_in
from inspector.logs.text_loader import load_text
from inspector.scan.catalog import group
from inspector.tracker.reports import ColdRun, Summariser, row, violations
from inspector.tracker.views import boundary_label, chain_rows, folded

ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 0.5, 404, 10**11, 2**64, 10**400, 1e308, -1e308, float("nan")),
    *("", " ", "x", "200", "²", "\ud83d", "\0\x1b[2J", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"),
    *([], [None], ["x"], [[]], [{}], [1], {}, {"type": "x"}, {"type": None}, {"type": []}, {"x": {"y": 1}}),
]


def _places(holder, path=()):
    """Every value, with a name that all those of its kind share."""
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        name = (*path[-2:], key if isinstance(key, str) else "")
        yield name, holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key], name)


def change_a_field(rng, record, other):
    """Kinds are drawn evenly, or nearly every change would land in a tool's schema. `other` lends it values."""
    kinds = {}
    for name, holder, key in _places(record):
        kinds.setdefault(name, []).append((holder, key))
    if not kinds:
        return record
    name = rng.choice([*kinds])
    holder, key = rng.choice(kinds[name])
    borrowed = [each[at] for kind, each, at in _places(other) if kind[-1] in (name[-1], "id", "uuid")]
    if (draw := rng.random()) < 0.15:
        del holder[key]
    else:
        holder[key] = rng.choice(borrowed if borrowed and draw < 0.4 else ODD_VALUES)
    return record


def mutated(rng, lines):
    """The lines with a few changes, and how many at the start are as they were."""
    changed, chosen = list(lines), rng.sample(range(len(lines)), min(rng.randint(1, 4), len(lines)))
    for index in chosen:
        line, other, cut = lines[index], rng.choice(lines), rng.randrange(len(lines[index]))
        if rng.random() < 0.75:
            changed[index] = json.dumps(change_a_field(rng, json.loads(line), json.loads(other))).encode()
        else:
            spoilt = line[:cut] + rng.randbytes(1) + line[cut + 1 :]
            changed[index] = rng.choice([b"", other, line + b"\n" + line, line[:cut], line[:cut] + other, spoilt])
    return changed, min(chosen)


def exercised(path):
    """The rows of a file or folder. Unlike a command, this lets any exception through."""
    return [row for streams in logs_in(path) for row in _exercised(Log(streams))]


def logs_in(path):
    """The streams of each log."""
    streams = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        with suppress(NotALog, OSError):
            streams += streams_in(str(file))
    return group(streams)


def _exercised(log):
    summariser, rows = Summariser(log.tracker), []
    cold = ColdRun(log.tracker)
    for verdict in log.read(final=True):
        summariser.add(verdict)
        cold.add(verdict)
        rows.append(row(verdict))
        violations(verdict, log.tracker.memo)
        folded(chain_rows(verdict))
        boundary_label(verdict)
    if rows:
        load_text(verdict.served.tip.segment)
        cold.result()
        print_report(summariser.summaries(advise=True), "", 10)
    return rows
