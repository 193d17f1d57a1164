"""Where agents keep their logs, and which project the user is in."""

import os
from pathlib import Path

from platformdirs import user_data_path


def recordings_folder() -> Path:
    """Where `inspector record` writes by default."""
    return user_data_path("inspector") / "recordings"


def default_folders() -> list[Path]:
    """Every folder that a supported agent may write to, whether or not it exists yet."""
    home = Path.home()
    claude, codex = _setting("CLAUDE_CONFIG_DIR"), _setting("CODEX_HOME") or home / ".codex"
    config = _setting("XDG_CONFIG_HOME") or home / ".config"
    folders = [each / "projects" for each in ([claude] if claude else [home / ".claude", config / "claude"])]
    folders += [codex / "sessions", codex / "archived_sessions"]

    pi = _setting("PI_CODING_AGENT_DIR") or home / ".pi" / "agent"
    folders.append(_setting("PI_CODING_AGENT_SESSION_DIR") or pi / "sessions")

    omp = home / (os.environ.get("PI_CONFIG_DIR") or ".omp")
    folders += [omp / "agent" / "sessions", *sorted(omp.glob("profiles/*/agent/sessions"))]
    if profile := os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE"):
        folders.append(omp / "profiles" / profile / "agent" / "sessions")
    if data := _setting("XDG_DATA_HOME"):
        folders.append(data / "omp" / "sessions")
    return list(dict.fromkeys([*folders, recordings_folder()]))


def current_project() -> Path:
    """The checkout around the working folder, or else that folder. A home folder kept in git is no checkout."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if each != Path.home() and (each / ".git").exists()), here)


def in_project(logged: str, project: Path) -> bool:
    """Whether the working folder that a log names is the project or lies inside it."""
    return bool(logged) and os.path.normcase(logged + os.sep).startswith(
        os.path.normcase(str(project).rstrip(os.sep) + os.sep)
    )


def _setting(name: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(name)) else None
