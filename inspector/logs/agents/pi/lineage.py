"""Which session a path names. A fork names its parent by a path that may have moved since, so only its end counts."""

import re
from typing import NamedTuple

_STAMPED = re.compile(r".*\d{4}-\d\d-\d\dT[\d-]+Z_([^/]+?)(/.+?)?(?:\.jsonl(?:\.\w+)?)?$")


class SessionFile(NamedTuple):
    """A file's place among the files of a session."""

    root: str
    """The main session's id or, if the path holds none, the path."""
    below: str
    """A subagent's place in the main session's folder."""

    @property
    def is_subagent(self) -> bool:
        return bool(self.below)


def session_file(path: str) -> SessionFile:
    found = _STAMPED.match(path.replace("\\", "/"))
    return SessionFile(found[1], found[2] or "") if found else SessionFile(path, "")
