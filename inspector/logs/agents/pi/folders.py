"""Where pi and oh-my-pi keep their sessions."""

import os
from collections.abc import Iterator
from pathlib import Path

import orjson

from inspector.logs.base import path_setting
from inspector.tracker.dialects import field


def folders() -> Iterator[Path]:
    yield from _pi_folders()
    for data in _oh_my_pi_data_folders():
        yield data / "sessions"
        yield data / "archive" / "sessions"


def _pi_folders() -> Iterator[Path]:
    agent = path_setting("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent"
    yield path_setting("PI_CODING_AGENT_SESSION_DIR") or agent / "sessions"
    for settings in (agent / "settings.json", Path(".pi", "settings.json")):
        if chosen := _session_dir(settings):
            yield chosen


def _session_dir(settings: Path) -> Path | None:
    """The `sessionDir` setting. A relative one starts from the working folder, as it does for pi."""
    try:
        chosen = field(orjson.loads(settings.read_text("utf-8-sig")), "sessionDir") if settings.is_file() else None
        return Path(chosen).expanduser().resolve() if chosen and isinstance(chosen, str) else None
    except (OSError, ValueError, RuntimeError):
        return None


def _oh_my_pi_data_folders() -> Iterator[Path]:
    root = Path.home() / (os.environ.get("PI_CONFIG_DIR") or ".omp")
    yield from (profile / "agent" for profile in _with_profiles(root))
    if agent := path_setting("PI_CODING_AGENT_DIR"):
        yield agent
    if data := path_setting("XDG_DATA_HOME"):
        yield from _with_profiles(data / "omp")


def _with_profiles(root: Path) -> list[Path]:
    """The root, the profiles under it, and the chosen profile, which may not exist yet."""
    found = [root, *sorted(root.glob("profiles/*"))]
    if profile := os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE"):
        found.append(root / "profiles" / profile)
    return found
