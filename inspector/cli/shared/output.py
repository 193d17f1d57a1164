"""Text for people, on stdout and stderr."""

import os
import sys
from pathlib import Path

from inspector.tracker.text import visible

LONGEST_SENTENCE = 600


def clipped(sentence: str) -> str:
    """A name in a log can be of any length. The end is kept too, since it gives the place or the loss."""
    half = LONGEST_SENTENCE // 2
    return sentence if len(sentence) <= LONGEST_SENTENCE else f"{sentence[:half]}…{sentence[-half:]}"


def write(text: str) -> None:
    """A character that the terminal's encoding lacks becomes a question mark."""
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))


def tell(message: str) -> None:
    print("inspector:", visible(message), file=sys.stderr)


def short_path(path: str | Path) -> str:
    """A path that works from the working folder, as briefly as that can be written."""
    whole = Path(path)
    for base, prefix in ((Path.cwd(), ""), (Path.home(), f"~{os.sep}")):
        if base in whole.parents and base.parent != base:
            return prefix + str(whole.relative_to(base))
    return str(path)
