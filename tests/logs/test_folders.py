import ntpath
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from inspector.logs import folders


def test_accents_match_composed_or_not():
    decomposed = unicodedata.normalize("NFD", "/code/café/src")
    assert folders.in_project(decomposed, PurePosixPath("/code/café"))
    assert not folders.in_project(decomposed, PurePosixPath("/code/cafe"))


@pytest.mark.parametrize(
    ("logged", "project", "is_inside"),
    [
        (r"\\?\C:\Code\Shop", r"c:\code\shop", True),
        (r"C:/code/shop/src", r"\\?\C:\code\shop", True),
        (r"\\?\UNC\server\share\shop", r"\\server\share\shop", True),
        (r"\\?\C:\code\shop2", r"C:\code\shop", False),
        (r"C:\code", "C:\\", True),
    ],
)
def test_windows_spellings_of_a_folder(monkeypatch, logged, project, is_inside):
    monkeypatch.setattr(folders, "os", SimpleNamespace(path=ntpath))
    assert folders.in_project(logged, PureWindowsPath(project)) == is_inside
