"""What the place of a session file says: `ROOT/tmp/PROJECT/chats/[PARENT_SESSION/]NAME.jsonl`."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import orjson


def parent_session(path: str) -> str:
    """The id of the session that started a subagent."""
    return Path(path).parent.name


def project_of(path: str) -> str:
    """The working folder, or nothing. A session file has only its hash."""
    chats = next((folder for folder in Path(path).parents[:2] if folder.name == "chats"), None)
    if chats is None:
        return ""
    project = chats.parent
    with suppress(OSError):
        return _small_file(project / ".project_root").decode(errors="replace").strip()
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for folder, name in orjson.loads(_small_file(project.parent.parent / "projects.json"))["projects"].items():
            if project.name in (name, sha256(folder.encode()).hexdigest()):
                return str(folder)
    return ""


def _small_file(path: Path) -> bytes:
    # Reading a pipe of that name would never end.
    if not path.is_file():
        raise FileNotFoundError(path)
    return path.read_bytes()
