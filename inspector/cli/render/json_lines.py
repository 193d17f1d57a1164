"""Rows for other programs."""

import json
from collections.abc import Iterable
from typing import Any

from inspector.cli.shared import write


def print_json_lines(rows: Iterable[dict[str, Any]]) -> None:
    """In ASCII, which orjson cannot write, since terminals act on some other characters."""
    write("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
