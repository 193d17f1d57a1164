"""The tables that are installed beside the code."""

from typing import Any


def packaged_toml(package: str, name: str) -> dict[str, Any]:
    # Imported here, since neither the first frame nor a report from the index needs a table.
    import tomllib
    from importlib.resources import files

    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))
