"""Which requests `report` and `simulate` cover: those of the paths given, or else of this project or of all."""

import argparse
import re
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.shared.errors import UsageError
from inspector.cli.shared.output import short_path, tell
from inspector.cli.shared.reading import reading

if TYPE_CHECKING:
    from inspector.cli.shared.found_logs import Reading
    from inspector.scan import LogResult, Task

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a log, or a folder to search")
    parser.add_argument("--all", action="store_true", help="with no path: every project, and your recordings")
    parser.add_argument(
        "--since", type=_moment, metavar="WHEN", help="only requests since then: 90m, 12h, 7d, 2w, a date or a time"
    )


def _moment(text: str) -> float:
    try:
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([mhdw])", text):
            return max(time.time() - float(ago[1]) * _UNIT_SECONDS[ago[2]], 0)
        return max(datetime.fromisoformat(text).astimezone().timestamp(), 0)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 90m, 12h, 7d, 2w or 2026-12-01T09:00") from None


class Selection:
    """The results of one task on the selected logs. `results` is empty if they hold no request."""

    def __init__(self, args: argparse.Namespace, task: "Task") -> None:
        from inspector.logs import current_project, default_folders, in_project

        self._paths: list[Path] = args.paths
        self._since: float | None = args.since
        self._project = project = None if args.paths or args.all else current_project()
        with reading(args.paths or default_folders(), must_exist=bool(args.paths)) as found:
            logs = found.logs
            if project is not None:
                logs = [log for log in logs if any(in_project(stream.header.project, project) for stream in log)]
            results = found.outcomes(logs, task)
        self.results: list[LogResult] = results if found.requests else []
        self.exit_status = 2 if args.paths and found.refused else 0
        if not found.requests and not self.exit_status:
            if not logs or args.since is None:
                raise UsageError(self._why_empty(found))
            tell(f"no requests in {self.scope}")

    @property
    def scope(self) -> str:
        """What is covered, in words."""
        scope = ", ".join(map(str, self._paths)) or "all projects"
        if self._project is not None:
            scope = f"this project, {short_path(self._project)} (--all covers the rest)"
        if self._since is not None:
            scope += f", since {datetime.fromtimestamp(self._since):%Y-%m-%d %H:%M}"
        return scope

    def tell_scope(self) -> None:
        """For output that has no heading to say that other projects are left out."""
        if self._project is not None:
            tell(f"these rows cover {self.scope}")

    def _why_empty(self, found: "Reading") -> str:
        if self._paths or found.logs:
            return f"no requests in {self.scope}"
        folders = "".join(f"\n  {short_path(root)}" for root in found.catalog.tree.roots)
        return (
            f"no agent's logs, and no recordings, in:{folders}\n"
            "Name a log or a folder, make one with `inspector record`, or try `inspector demo`."
        )
