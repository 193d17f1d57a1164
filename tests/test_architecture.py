import ast
from pathlib import Path

import pytest

import inspector

PACKAGE = Path(inspector.__file__).parent
ROOT = PACKAGE.parent
FOLDERS = sorted(path.parent for path in PACKAGE.rglob("__init__.py"))
MOST_MODULES = 15

# Within each of these folders, a part may import only the parts that are listed after it.
ORDER = {
    "": "cli tui record watch scan logs tracker price_list runtime helper",
    "cli": "commands render shared",
    "tui": "learn demo app main overview status costs policies whatif pages panes kit",
    "logs": "log merge text_loader lookalikes folders registry agents traces base containers",
    "tracker": "views whatif reports simulation verdicts conversations triggers cache edits dialects prompt text packaged",
}
# The manual names this one by its module.
PUBLIC_MODULES = {"inspector.watch.ttl_cache"}
OUTSIDE_WORLD = {"os", "pathlib", "io", "time", "socket", "subprocess", "sqlite3", "asyncio", "gc"}
SCREEN_AND_NETWORK = {"textual", "rich", "aiohttp"}


def imports(folder):
    """Pairs of a file and a module that it imports, as parts of dotted names."""
    for path in folder.rglob("*.py"):
        importer = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield importer, tuple(node.module.split("."))
            elif isinstance(node, ast.Import):
                yield from ((importer, tuple(alias.name.split("."))) for alias in node.names)


@pytest.mark.parametrize("name", ORDER)
def test_imports_point_one_way(name):
    base = (PACKAGE / name).relative_to(ROOT).parts
    rank = {(*base, part): index for index, part in enumerate(ORDER[name].split())}
    upward = [
        (importer, module)
        for importer, module in imports(PACKAGE / name)
        if rank.get(module[: len(base) + 1], len(rank)) < rank.get(importer[: len(base) + 1], 0)
    ]
    assert upward == []


def test_a_folder_is_entered_only_through_its_init():
    deep = [
        (importer, module)
        for importer, module in imports(PACKAGE)
        if module[0] == "inspector"
        and not ROOT.joinpath(*module).is_dir()
        and importer[: len(module) - 1] != module[:-1]
        and ".".join(module) not in PUBLIC_MODULES
    ]
    assert deep == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_folder_is_small_and_says_what_it_is_for(folder):
    assert ast.get_docstring(ast.parse((folder / "__init__.py").read_text("utf-8")))
    assert len(list(folder.glob("*.py"))) <= MOST_MODULES


def test_the_tracker_has_no_files_clock_network_or_screen():
    banned = OUTSIDE_WORLD | SCREEN_AND_NETWORK
    assert [(importer, module) for importer, module in imports(PACKAGE / "tracker") if module[0] in banned] == []
