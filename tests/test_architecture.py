import ast
from pathlib import Path

import pytest

import inspector

PACKAGE = Path(inspector.__file__).parent
LAYERS = ["cli", "tui", "record", "watch", "logs", "tracker"]
OUTSIDE_WORLD = {
    "os",
    "pathlib",
    "io",
    "time",
    "socket",
    "subprocess",
    "sqlite3",
    "asyncio",
    "textual",
    "rich",
    "aiohttp",
}


def imports(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield path.name, node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name.split(".")) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_one_way(layer):
    above = [["inspector", name] for name in LAYERS[: LAYERS.index(layer)]]
    assert [(file, module) for file, module in imports(layer) if module[:2] in above] == []


def test_the_tracker_has_no_files_clock_network_or_screen():
    assert [(file, module) for file, module in imports("tracker") if module[0] in OUTSIDE_WORLD] == []
