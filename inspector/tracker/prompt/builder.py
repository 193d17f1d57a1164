"""Canonical bytes of content blocks and tool definitions, in the shape that the APIs have in common.

Envelope keys are sorted and empty ones dropped. What a model reads as written, such as a schema or a tool's
input, keeps its order and its types.
"""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.json import encode

from inspector.tracker.prompt.hashing import Hash, standard_hash
from inspector.tracker.prompt.head import SERVER_TOOL
from inspector.tracker.prompt.memo import DigestMemo
from inspector.tracker.prompt.segments import CITATIONS, IMAGES, Marker, Message, Part, Segment

Json = dict[str, Any]

MARKER_KEYS = ("cache_control", "cachePoint", "prompt_cache_breakpoint")
REDACTED = "[redacted]"
BILLING = "x-anthropic-billing-header:"
# No image is decoded: each is taken to weigh about 1,300 tokens until usage says more.
MEDIA_BYTES = 4500
TEXT_TYPES = frozenset({"text", "input_text", "output_text"})
IMAGE_TYPES = frozenset({"image", "image_url", "input_image"})
_MEDIA_TYPES = IMAGE_TYPES | {"document", "file", "input_file", "input_audio", "video"}
_VERBATIM = frozenset(
    {"input", "args", "arguments", "input_schema", "inputSchema", "parameters", "parametersJsonSchema"}
    | {"schema", "json", "response"}
)
# Text never runs this long without a space or a punctuation mark; base64 does.
_ENCODED = re.compile(r"(?:data:[^,]{0,100},)?[\w+/=-]{120}", re.ASCII)
_ADDRESS = re.compile(r"(\w+://)(?:[^/]*@)?([^/?#]*)([^?#]*)")
# Short words and versions. Any other step of a path may be a secret.
_PLAIN_PATH = re.compile(r"(/([a-z_-]{0,12}|v\d\w{0,6}))*")
_UNITS = {"s": 1, "m": 60, "h": 3600}


class MalformedRequest(ValueError):
    """The body is JSON, but no provider would take it."""


def lifetime(marker: object) -> int:
    """The seconds that a marker's `ttl` asks for, or 0 for the default."""
    ttl = marker.get("ttl") if isinstance(marker, dict) else None
    found = re.fullmatch(r"(\d{1,6})([smh])", ttl) if isinstance(ttl, str) else None
    return int(found[1]) * _UNITS[found[2]] if found else 0


def stand_in(encoded: str, hash: Hash = standard_hash) -> str:
    """Base64 and signatures count as content but not as text."""
    return f"#{hash(encoded.encode())[:16].hex()}"


def envelope(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {
            name: value[name] if name in _VERBATIM else envelope(value[name], name)
            for name in sorted(value, key=lambda name: (name != "name", name))
            if name not in MARKER_KEYS and value[name] is not None and value[name] != []
        }
    if isinstance(value, list):
        return [envelope(item) for item in value]
    is_encoded = isinstance(value, str) and key not in ("text", "description") and _ENCODED.match(value)
    return stand_in(value) if is_encoded else value


def _bytes_of(value: object) -> bytes:
    return value.encode() if isinstance(value, str) else encode(value)


def _rest(block: Json, known: frozenset[str]) -> str:
    """Fields that this module has no name for are content too, unless they are empty."""
    rest = {key: block[key] for key in block.keys() - known - set(MARKER_KEYS) if block[key]}
    return " " + encode(envelope(rest)).decode() if rest else ""


_TEXT_KEYS = frozenset({"type", "text", "annotations", "logprobs"})
_USE_KEYS = frozenset({"type", "id", "name", "input", "caller"})
_RESULT_KEYS = frozenset({"type", "tool_use_id", "content", "is_error"})


class MessageBuilder(Struct, eq=False, gc=False):
    """Collects one message's segments, and lifts out its markers."""

    memo: DigestMemo
    role: str
    part: Part = "messages"
    segments: list[Segment] = []
    markers: tuple[Marker, ...] = ()
    features: int = 0

    def done(self, plain: bool = False, resets: bool = False) -> Message:
        if not isinstance(self.role, str):
            raise MalformedRequest("a message's role is not text")
        billing = ""
        if self.part == "system" and self.segments and self.segments[0].opening.startswith(BILLING.encode()):
            billing = self.segments[0].digest.hex()
        return Message(tuple(self.segments), self.markers, self.features, plain, resets, billing)

    def content(self, content: Any) -> "MessageBuilder":
        """Add a string, or a list of blocks in the shape of the Messages API."""
        if isinstance(content, list):
            for block in content:
                self.block(block)
        elif isinstance(content, str):
            self.text(content)
        elif isinstance(content, dict):
            self.block(content)
        elif content is not None:
            raise MalformedRequest("content is neither a string nor a list of blocks")
        return self

    def block(self, block: Json | str) -> None:
        if isinstance(block, str):
            self.text(block)
            return
        kind = block.get("type") or "text"
        if kind == "tool_result":
            rest = "" if _RESULT_KEYS.issuperset(block) else _rest(block, _RESULT_KEYS)
            if block.get("is_error"):
                rest = f" error{rest}"
            self.result(block.get("tool_use_id"), block.get("content"), rest)
        elif kind == "tool_use":
            rest = "" if _USE_KEYS.issuperset(block) else _rest(block, _USE_KEYS)
            self.call(block.get("id"), block.get("name"), block.get("input"), rest)
        elif kind in TEXT_TYPES:
            self.text(block.get("text") or "", "" if _TEXT_KEYS.issuperset(block) else _rest(block, _TEXT_KEYS))
        elif kind in ("thinking", "redacted_thinking"):
            self.thinking(block.get("thinking"), block.get("signature") or block.get("data"))
        else:
            self.other(kind, block)
        if "cache_control" in block or "prompt_cache_breakpoint" in block:
            self.mark(block)

    def mark(self, holder: Json) -> None:
        for key in MARKER_KEYS:
            if key in holder and holder[key] is not None:
                self.markers += (Marker(len(self.segments), lifetime(holder[key])),)

    def text(self, text: str, label: str = "", kind: str = "text", boilerplate: bool = False) -> None:
        if text or label:
            segment = self.memo.segment(self.part, self.role, kind, text.encode(), label, "", 0, boilerplate)
            self.segments.append(segment)

    def thinking(self, text: object, signature: object) -> None:
        body = _bytes_of(text) if text else b""
        label = stand_in(str(signature), self.memo.hash) if signature else ""
        self.segments.append(self.memo.segment(self.part, self.role, "thinking", body, label))

    def call(self, call_id: object, name: object, arguments: object, rest: str = "") -> None:
        body = _bytes_of(arguments)
        call, name = str(call_id or ""), str(name or "")
        label = f"{name} {call}{rest}"
        self.segments.append(
            self.memo.segment(self.part, self.role, "tool_use", body, label, name, len(label), False, call)
        )

    def result(self, call_id: object, content: Any, rest: str = "") -> None:
        call = str(call_id or "")
        media = 0
        if isinstance(content, str):
            body = content.encode()
        elif isinstance(content, list):
            body, media = self._joined(content)
        else:
            body = b"" if content is None else encode(content)
        # Code and data take about a quarter more tokens than prose of the same length.
        extra = media + len(call) + len(body) // 4
        self.segments.append(
            self.memo.segment(self.part, self.role, "tool_result", body, call + rest, "", extra, False, call)
        )
        if isinstance(content, list):
            for inner in content:
                if isinstance(inner, dict):
                    self.mark(inner)

    def _joined(self, blocks: list[Any]) -> tuple[bytes, int]:
        """The bytes of the blocks inside a result, and the size of the media among them."""
        pieces, media = [], 0
        for inner in blocks:
            if isinstance(inner, dict):
                kind = inner.get("type") or next(iter(inner), "")
                media += self._weigh(kind, inner)
                inner = inner["text"] if kind in TEXT_TYPES else envelope(inner)
            pieces.append(_bytes_of(inner))
        # The record separator keeps two blocks apart from one that holds the same lines.
        return b"\x1e\n".join(pieces), media

    def other(self, kind: str, block: Json) -> None:
        size = self._weigh(kind, block)
        name = block.get("name")
        kind = "image" if kind in IMAGE_TYPES else str(kind)
        body = encode(envelope(block))
        self.segments.append(self.memo.segment(self.part, self.role, kind, body, "", str(name or ""), size))

    def _weigh(self, kind: str, block: Json) -> int:
        if kind in IMAGE_TYPES:
            self.features |= IMAGES
        elif isinstance(block.get("citations"), dict) and block["citations"].get("enabled"):
            self.features |= CITATIONS
        return MEDIA_BYTES if kind in _MEDIA_TYPES else 0

    def tools(self, definitions: Iterable[Json], namespace: str = "") -> "MessageBuilder":
        """Add tool definitions. Deferred ones stay outside the prompt until they are loaded."""
        for outer in definitions:
            tool = outer["function"] if isinstance(outer.get("function"), dict) else outer
            if outer.get("defer_loading") or tool.get("defer_loading"):
                continue
            name = namespace + str(tool.get("name") or tool.get("type") or next(iter(tool), ""))
            if tool.get("type") == "namespace":
                self.tools(tool.get("tools") or (), f"{name}.")
                continue
            kind = SERVER_TOOL if str(tool.get("type")).startswith(("web_search_2", "web_fetch_2")) else "tool"
            definition = {key: value for key, value in tool.items() if key != "defer_loading"}
            body = encode(envelope(definition))
            # Punctuation makes a schema denser in tokens than prose.
            extra = body.count(b'"')
            segment = self.memo.segment("tools", "tool", kind, body, namespace, name, extra)
            if tool.get("type") in ("mcp", "mcp_server"):
                shown = encode(envelope(definition | _blank_credentials(tool)))
                segment = self.memo.shown_as(segment, namespace, shown)
            self.segments.append(segment)
            self.mark(outer)
        return self


def _blank_credentials(server: Json) -> Json:
    """No preview or diff may show an MCP server's credentials. Its digest is of the definition as it was logged."""
    blanked: Json = {}
    if server.get("authorization"):
        blanked["authorization"] = REDACTED
    if isinstance(server.get("headers"), dict):
        blanked["headers"] = dict.fromkeys(server["headers"], REDACTED)
    for key in ("server_url", "url"):
        if isinstance(server.get(key), str) and (found := _ADDRESS.match(server[key])):
            scheme, host, path = found.groups()
            blanked[key] = scheme + host + (path if _PLAIN_PATH.fullmatch(path) else "/" + stand_in(path))
    return blanked


def tool(memo: DigestMemo, definition: Any) -> Message:
    return MessageBuilder(memo, "tool", "tools").tools([definition]).done()


def system_block(memo: DigestMemo, block: Any) -> Message:
    return MessageBuilder(memo, "system", "system").content([block]).done()


def unlogged(memo: DigestMemo, role: str, label: str, part: Part = "messages") -> Message:
    """Stands for content that the provider holds and the log does not."""
    return Message((memo.segment(part, role, "unlogged", b"not logged", label),))
