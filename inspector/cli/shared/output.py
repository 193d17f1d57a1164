"""Text for people, on stdout and stderr."""

import os
import sys
from io import TextIOWrapper
from pathlib import Path

# Several times the longest that a name of ordinary length gives.
LONGEST_SENTENCE = 600


def clipped(sentence: str) -> str:
    """A name in a log can be of any length. The end is kept too, since it gives the place or the loss."""
    half = LONGEST_SENTENCE // 2
    return sentence if len(sentence) <= LONGEST_SENTENCE else f"{sentence[:half]}…{sentence[-half:]}"


def set_encodings() -> None:
    """A pipe or a file gets UTF-8, where Windows would give it cp1252. A terminal gets "?" for what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def write(text: str) -> None:
    sys.stdout.write(text)


def tell(message: str) -> None:
    from inspector.tracker.text import visible

    print("inspector:", visible(message), file=sys.stderr)


def short_path(path: str | Path) -> str:
    """A path that works from the working folder, as briefly as that can be written."""
    whole = Path(path)
    for base, prefix in ((Path.cwd(), ""), (Path.home(), f"~{os.sep}")):
        if base in whole.parents and base.parent != base:
            return prefix + str(whole.relative_to(base))
    return str(path)
