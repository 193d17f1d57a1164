"""The table of formats, and which of them a file is in."""

import os

from msgspec import Struct

from inspector.logs.agents import claude_code, cline, codex, copilot_cli, gemini_cli, openclaw, opencode, pi, qwen_code
from inspector.logs.base import Format, Header, ProxyHint, Record
from inspector.logs.containers import (
    HEAD_BYTES,
    JSON_LINES,
    UNREADABLE,
    Container,
    NotALog,
    Part,
    Refused,
    open_log,
    why_unreadable,
)
from inspector.logs.traces import ai_sdk, cassette, har, litellm, otlp, request_log

# Among formats with one container, the first that recognises a record reads the stream.
_TABLE = (
    claude_code.FORMAT,
    codex.FORMAT,
    pi.FORMAT,
    opencode.V1_FORMAT,
    opencode.V2_FORMAT,
    gemini_cli.FORMAT,
    openclaw.FORMAT,
    copilot_cli.FORMAT,
    qwen_code.FORMAT,
    cline.FORMAT,
    cassette.FORMAT,
    har.FORMAT,
    ai_sdk.FORMAT,
    otlp.FORMAT,
    litellm.FORMAT,
    request_log.FORMAT,
)
FORMATS = {each.name: each for each in _TABLE}


def _formats_by_container() -> dict[Container, list[Format]]:
    """JSON Lines comes last, since it alone cannot tell from a file's head that the file is not its own."""
    formats: dict[Container, list[Format]] = {}
    for each in _TABLE:
        for container in each.containers:
            formats.setdefault(container, []).append(each)
    formats[JSON_LINES] = formats.pop(JSON_LINES)
    return formats


_BY_CONTAINER = _formats_by_container()


class Stream(Struct, frozen=True):
    """Records of one format: a whole file, or a named part of one, such as a session in a database."""

    path: str
    format: str
    header: Header
    container_index: int = 0
    """Which of its format's containers holds it."""
    part: str = ""
    version: str = ""
    """This and what follows are those of a named `Part`. For a whole file, the file system has them."""
    size: int = 0
    modified: float = 0.0

    @property
    def id(self) -> str:
        """What a request's `Source` and a segment's `Origin` give as their path."""
        return _stream_id(self.path, self.part)

    @property
    def container(self) -> Container:
        return FORMATS[self.format].containers[self.container_index]


def streams_in(path: str) -> list[Stream]:
    """Recognise a file by its opening records. Raises `NotALog`, or `OSError` if it cannot be read."""
    reasons: list[NotALog] = []
    try:
        with open_log(path, HEAD_BYTES) as file:
            head = file.read(HEAD_BYTES)
        for container in _BY_CONTAINER:
            try:
                found = [_recognised(path, container, part) for part in container.parts(path, head)]
            except NotALog as reason:
                reasons.append(reason)
            else:
                if streams := [stream for stream in found if stream is not None]:
                    return streams
    except UNREADABLE as error:
        raise OSError(why_unreadable(error)) from error
    raise next((reason for reason in reasons if isinstance(reason, Refused)), reasons[0])


def split_id(stream_id: str) -> tuple[str, str]:
    """A stream's file and part. A file's own name may hold a `#` too."""
    if "#" not in stream_id or os.access(stream_id, os.F_OK):
        return stream_id, ""
    path, _, part = stream_id.rpartition("#")
    return path, part


def proxy_hints() -> list[ProxyHint]:
    return list(dict.fromkeys(hint for each in _TABLE for hint in each.proxy_hints))


def _stream_id(path: str, part: str) -> str:
    return f"{path}#{part}" if part else path


def _recognised(path: str, container: Container, part: Part) -> Stream | None:
    records: list[Record] = []
    for record in part.opening:
        records.append(record)
        for each in _BY_CONTAINER[container]:
            if each.recognises(record):
                return Stream(
                    path=path,
                    format=each.name,
                    header=each.header(_stream_id(path, part.name), records),
                    container_index=each.containers.index(container),
                    part=part.name,
                    version=part.version,
                    size=part.size,
                    modified=float(part.modified),
                )
    return None
