"""The SQLite database of OpenCode 1 and 2, and of Kilo, which has the tables of OpenCode 1.

Both versions use one file, so one container lists the sessions of either, and each version has a reader of its own.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.logs.agents.opencode.database import OpenCodeDatabase
from inspector.logs.agents.opencode.v1_reader import V1Reader
from inspector.logs.agents.opencode.v2_reader import V2Reader
from inspector.logs.base import Format, Header, ProxyHint, Record, path_setting

_DATABASE = OpenCodeDatabase()


def header(stream_id: str, records: Sequence[Record]) -> Header:
    """No column ties a fork of version 1 to its origin, but their first messages have the same time."""
    session = records[-1]
    names = (session["id"], session["parent"], session["forked_from"], session["first_message_at"])
    created = session["created"]
    return Header(
        names=tuple(f"opencode {name}" for name in names if name),
        order=(created if isinstance(created, int) else 0,),
        project=str(session["directory"] or ""),
        subagent=bool(session["parent"]),
    )


def databases() -> Iterator[Path]:
    """Only these files are looked at. Their folders also hold credentials, and snapshots of the user's projects."""
    data = path_setting("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    for program in ("opencode", "kilo"):
        folder = data / program
        yield folder / f"{program}.db"
        yield from sorted(folder.glob(f"{program}-*.db"))
        if (moved := os.environ.get(f"{program.upper()}_DB")) and moved != ":memory:":
            yield folder / moved


V1_FORMAT = Format(
    name="OpenCode",
    recognises=lambda record: record.get("schema") == 1,
    reader=V1Reader,
    header=header,
    containers=(_DATABASE,),
    folders=databases,
    proxy_hints=(
        ProxyHint("opencode", "OpenCode", "~/.config/opencode/opencode.json", "provider.NAME.options.baseURL"),
    ),
)
V2_FORMAT = Format(
    name="OpenCode 2",
    recognises=lambda record: record.get("schema") == 2,
    reader=V2Reader,
    header=header,
    containers=(_DATABASE,),
)
