"""The way in for every command that reads logs once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError

if TYPE_CHECKING:
    from inspector.cli.shared.found_logs import Reading


@contextmanager
def reading(paths: Sequence[Path], must_exist: bool = True) -> Iterator["Reading"]:
    """On the way out, saves the index; without an error, it also lists the problems."""
    from inspector.cli.shared.found_logs import Reading
    from inspector.cli.shared.progress import Progress
    from inspector.scan import Catalog, FileTree, Index, remember_prices

    for path in paths if must_exist else ():
        if not os.access(path, os.F_OK):
            raise UsageError(f"{path}: no such file or folder, or no access to it")
    remember_prices()
    with ExitStack() as cleanup:
        index = cleanup.enter_context(closing(Index()))
        progress = Progress()
        cleanup.callback(progress.clear)
        found = Reading(Catalog(FileTree(paths), index, roots_are_named=must_exist), index, progress)
        yield found
        found.tell_problems()
