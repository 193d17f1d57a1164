"""Tell from a file's name which log it was rotated out of."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from inspector.logs.base.api import Header, Record
from inspector.logs.base.times import seconds
from inspector.logs.containers import COMPRESSED

_DAY = r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d"
_TIME = r"[-_T.]\d\d[-_.:]?\d\d[-_.:]?\d\d(?:[-_.]\d+)?Z?"
_NUMBER = r"(?P<number>\d{1,4})"
_EXTENSION = r"(?P<extension>\.[A-Za-z]\w*)"

# What follows the stem in names that only rotation gives.
_ROTATED = (
    # A file a day or an hour, as winston, pino-roll and log4j write: agent-2026-12-01.2.jsonl
    rf"[-._]{_DAY}(?:[-_T]\d\d)?(?:[-._]\d{{1,3}})?{_EXTENSION}(?:\.\d{{1,4}})?",
    # logrotate, Python's handlers, newsyslog, Docker: agent.jsonl.1, agent.jsonl-20261201, agent.jsonl.old
    rf"{_EXTENSION}(?:[-._]{_NUMBER}|[-._]\d[-\d_.:TZ]*|\.old)",
    # logrotate with its `extension` option: agent.1.jsonl, but not gpt-5.1.jsonl
    rf"(?<!\d)\.{_NUMBER}{_EXTENSION}",
)
# Separate runs get these names too. They are rotated only if the file that they would come from is beside them.
_PERHAPS_ROTATED = (
    # loguru, lumberjack and the OpenTelemetry Collector: agent-2026-12-01T09-00-00.000-size.jsonl
    rf"[-._]{_DAY}{_TIME}(?:-size|-time)?{_EXTENSION}",
    # Serilog: agent_001.jsonl
    rf"_\d{{3}}{_EXTENSION}",
    # A stem that ends in a digit: worker2.1.jsonl
    rf"\.{_NUMBER}{_EXTENSION}",
    # A log with no extension: agent.1
    rf"(?P<extension>)\.{_NUMBER}",
)


def rotated_header(time_of: Callable[[Record], object]) -> Callable[[str, Sequence[Record]], Header]:
    """A format's `header`, which joins a file with the others of its rotation. `time_of` finds a record's time."""

    def header(path: str, records: Sequence[Record]) -> Header:
        began = None
        with suppress(ValueError, LookupError, TypeError):
            began = seconds(time_of(records[-1]))
        return rotation_of(path, began)

    return header


def rotation_of(path: str, began: float | None = None) -> Header:
    """Files are ordered by their first records' times, since some tools number the newest lowest and some highest."""
    file = Path(path)
    name = file.stem if path.endswith(COMPRESSED) else file.name
    found = _match(_ROTATED, name)
    provisional = False
    if found is None and (found := _match(_PERHAPS_ROTATED, name)):
        provisional = True
        if not os.access(file.with_name(found["stem"] + found["extension"]), os.F_OK):
            found = None
    current_name = found["stem"] + found["extension"] if found else name
    age = int(found.groupdict().get("number") or 0) if found else -1
    return Header(names=(str(file.with_name(current_name)),), order=(began or 0, -age), provisional=provisional)


def _match(endings: Sequence[str], name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(f"(?P<stem>.+?){ending}", name) for ending in endings)), None)
