"""What the two versions of OpenCode have in common: a session's header, and a call's token counts."""

import re
from typing import Any

from msgspec import Struct

from inspector.logs.agents.common import title_segment
from inspector.tracker.dialects import count
from inspector.tracker.prompt import DigestMemo, Json, Thread, Usage

_NO_TITLE_YET = re.compile(r"(?:New|Child) session - \d{4}-")


class SessionHeader(Struct, gc=False):
    """The fields of a session's first record. Any other record has only `id` of them."""

    id: str
    schema: int | None = None
    agent: str = "OpenCode"
    parent: str | None = None
    directory: str | None = None
    title: str | None = None
    version: str | None = None


class Times(Struct, gc=False):
    """Of a message or a tool's call, in epoch milliseconds."""

    created: Any = None
    compacted: Any = None
    """When a tool's result was pruned."""


def thread_of(memo: DigestMemo, header: SessionHeader) -> Thread:
    has_title = not _NO_TITLE_YET.match(header.title or "")
    return Thread(
        id=f"opencode {header.id}",
        agent=header.agent,
        project=header.directory or "",
        title=title_segment(memo, header.title) if has_title else None,
        parent=header.parent and f"opencode {header.parent}",
        version=header.version or "",
    )


def usage_of(tokens: Json | None) -> Usage | None:
    """None for the zeros of a call that got no answer, or of a reply that no model wrote."""
    cache = tokens and tokens.get("cache")
    read, write = count(cache, "read"), count(cache, "write")
    prompt = (count(tokens, "input") or 0) + (read or 0) + (write or 0)
    if not prompt:
        return None
    output = (count(tokens, "output") or 0) + (count(tokens, "reasoning") or 0)
    # Earlier releases counted reasoning in `output` as well.
    if (total := count(tokens, "total") or 0) > prompt:
        output = min(output, total - prompt)
    return Usage(prompt, read, write, output=output)


def effort_of(variant: str | None) -> str | None:
    return None if variant == "default" else variant


def file_block(mime: object, content: object) -> Json:
    """An attached file, as a content block."""
    return {"type": "image" if str(mime).startswith("image/") else "file", "data": content}
