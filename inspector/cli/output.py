"""Text for people, on stdout and stderr."""

import os
import sys
from pathlib import Path

from inspector.tracker.visible import visible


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
