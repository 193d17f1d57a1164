"""Change the JSON values that a sample's file holds, however it stores them."""

import json
import sqlite3
from contextlib import closing, suppress

import yaml


def is_database(path):
    return path.read_bytes().startswith(b"SQLite format 3")


def change_values(path, change):
    """`change` is given each line, document or database cell as a value, and returns the one to store."""
    change = _opening_strings(change)
    if is_database(path):
        _change_cells(path, change)
    elif path.suffix == ".yaml":
        value = change(yaml.load(path.read_bytes(), yaml.CSafeLoader))
        # Lone surrogates, which YAML cannot hold, are left out.
        text = yaml.dump(value, Dumper=yaml.SafeDumper, sort_keys=False)
        path.write_bytes(text.replace("\\uD83D", "").encode())
    elif path.suffix == ".jsonl":
        lines = [json.dumps(change(json.loads(line))) + "\n" for line in path.read_bytes().splitlines()]
        path.write_text("".join(lines))
    elif path.suffix in (".json", ".har"):
        path.write_text(json.dumps(change(json.loads(path.read_bytes())), indent=2))


def _change_cells(path, change):
    with closing(sqlite3.connect(path)) as database, database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for _, column, *_ in database.execute(f'PRAGMA table_info("{table}")').fetchall():
                cells = f"""SELECT DISTINCT "{column}" FROM "{table}" WHERE "{column}" LIKE '{{%'"""
                for (text,) in database.execute(cells).fetchall():
                    update = f'UPDATE "{table}" SET "{column}" = ? WHERE "{column}" = ?'
                    database.execute(update, (json.dumps(change(json.loads(text))), text))


class _Embedded(dict):
    """JSON that was in a string, under the one key `json`."""


def _opening_strings(change):
    """Traces keep their bodies as JSON in strings, and a change has to reach into those."""
    return lambda value: _closed(change(_opened(value)))


def _opened(value):
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return _Embedded(json=_opened(json.loads(value)))
    if isinstance(value, dict):
        return {name: _opened(inner) for name, inner in value.items()}
    return [*map(_opened, value)] if isinstance(value, list) else value


def _closed(value):
    if isinstance(value, _Embedded):
        return json.dumps(_closed(value.get("json")))
    if isinstance(value, dict):
        return {name: _closed(inner) for name, inner in value.items()}
    return [*map(_closed, value)] if isinstance(value, list) else value


def with_each_text(value, names, change):
    """Change, in place, every string under one of these names."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if key in names and isinstance(value[key], str):
            value[key] = change(value[key])
        else:
            with_each_text(value[key], names, change)
    return value
