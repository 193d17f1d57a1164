"""Where agents keep their logs, and which project the user is in."""

import os
import unicodedata
from pathlib import Path

from platformdirs import user_data_path

from inspector.logs.base import path_setting
from inspector.logs.registry import FORMATS

_EXTENDED = "\\\\?\\"
_EXTENDED_SHARE = _EXTENDED + "UNC\\"


def recordings_folder() -> Path:
    """Where `inspector record` writes by default."""
    return user_data_path("inspector") / "recordings"


def default_folders() -> list[Path]:
    """Every folder that a supported agent may write to, whether or not it exists yet."""
    home = Path.home()
    claude, codex = path_setting("CLAUDE_CONFIG_DIR"), path_setting("CODEX_HOME") or home / ".codex"
    config = path_setting("XDG_CONFIG_HOME") or home / ".config"
    folders = [each / "projects" for each in ([claude] if claude else [home / ".claude", config / "claude"])]
    folders += [codex / "sessions", codex / "archived_sessions"]

    pi = path_setting("PI_CODING_AGENT_DIR") or home / ".pi" / "agent"
    folders.append(path_setting("PI_CODING_AGENT_SESSION_DIR") or pi / "sessions")

    omp = home / (os.environ.get("PI_CONFIG_DIR") or ".omp")
    folders += [omp / "agent" / "sessions", *sorted(omp.glob("profiles/*/agent/sessions"))]
    if profile := os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE"):
        folders.append(omp / "profiles" / profile / "agent" / "sessions")
    if data := path_setting("XDG_DATA_HOME"):
        folders.append(data / "omp" / "sessions")
    folders += [folder for each in FORMATS.values() for folder in each.folders()]
    return list(dict.fromkeys([*folders, recordings_folder()]))


def current_project() -> Path:
    """The checkout around the working folder, or else that folder. A home folder kept in git is no checkout."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if each != Path.home() and (each / ".git").exists()), here)


def in_project(logged: str, project: Path) -> bool:
    """Whether the working folder that a log names is the project or lies inside it."""
    return bool(logged) and _comparable(logged).startswith(_comparable(str(project)))


def _comparable(folder: str) -> str:
    """One spelling of a folder, which ends in a separator.

    macOS gives accented names both composed and decomposed, and on Windows, programs in Rust give extended paths.
    """
    folder = unicodedata.normalize("NFC", folder)
    if folder.startswith(_EXTENDED_SHARE):
        folder = "\\\\" + folder.removeprefix(_EXTENDED_SHARE)
    folder = os.path.normcase(folder.removeprefix(_EXTENDED))
    return folder.rstrip(os.path.sep) + os.path.sep
