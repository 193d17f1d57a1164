"""Where agents keep their logs, and which project the user is in."""

import os
import unicodedata
from pathlib import Path

from platformdirs import user_data_path

from inspector.logs.registry import FORMATS

_EXTENDED = "\\\\?\\"
_EXTENDED_SHARE = _EXTENDED + "UNC\\"


def recordings_folder() -> Path:
    """Where `inspector record` writes by default."""
    return user_data_path("inspector") / "recordings"


def default_folders() -> list[Path]:
    """Every folder that a supported agent may write to, whether or not it exists yet."""
    folders = [folder for each in FORMATS.values() for folder in each.folders()]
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
