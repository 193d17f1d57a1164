"""Find a call's credentials, and keep them out of everything that is written down."""

import base64
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from inspector.tracker.prompt import REDACTED

LOGGED_HEADERS = frozenset(
    {"session-id", "session_id", "x-session-id", "thread-id", "x-claude-code-session-id", "anthropic-beta"}
)

# A shorter key is a placeholder such as "ollama", and replacing that word would falsify the prompt.
_SHORTEST_REAL_KEY = 16
# A word of an error that shares this many characters in a row with a key gives part of it away.
_FRAGMENT = 8

_SECRET_NAME = re.compile(r"(?!.*(idempotency|cache)).*(auth|key|token|secret|cookie|pass|sig|credential)", re.I)
_HARMLESS_NAME = re.compile(r"accept.*|content-.*|host|user-agent|connection|x-stainless-.*|.*version|beta|alt", re.I)
_WORD = re.compile(r"[\w*…](?:[~+/%.-]*+[\w*…])*+=*")
_KEY_SHAPE = re.compile(r"(sk|xai)-.{6}|gsk_|AIza|ABSK|eyJ|.*\*\*\*")
_QUOTED_URL = re.compile(r"""(https?://)(?:[^\s/'"]*@)?([^\s?'"]*)(?:\?[^\s'"]*)?""")
_ELLIPSIS = re.compile(r"\.\.\.|…")


def plain_url(url: str) -> str:
    """Drop a URL's user, password, query and fragment."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


class Credentials:
    """The secrets that one call carried."""

    def __init__(self, url: str = "", headers: Iterable[tuple[str, str]] = ()) -> None:
        self._keys: set[str] = set()
        # Values under names that we do not know, any of which may be a gateway's own kind of key.
        self._unknown: set[str] = set()
        self.add_url(url)
        for name, value in headers:
            self.add(name, value)

    def scrub_line(self, line: bytes) -> bytes:
        """Replace the keys wherever JSON text quotes them, as in the output of an `env` that an agent ran."""
        for key in sorted(self._keys, key=len, reverse=True):
            if len(key) >= _SHORTEST_REAL_KEY:
                line = line.replace(json.dumps(key)[1:-1].encode(), REDACTED.encode())
        return line

    def scrub_error(self, error: Any) -> Any:
        """Copy an error without the credentials that it echoes, whole, shortened or masked."""
        if isinstance(error, dict):
            return {name: self.scrub_error(value) for name, value in error.items()}
        if isinstance(error, list):
            return [self.scrub_error(item) for item in error]
        if not isinstance(error, str):
            return error
        error = _QUOTED_URL.sub(r"\1\2", error)
        for value in sorted(self._keys | self._unknown, key=len, reverse=True):
            whole = re.escape(value)
            error = re.sub(whole if len(value) >= _FRAGMENT else rf"(?<!\w){whole}(?!\w)", REDACTED, error)
        fragments = {fragment for key in self._keys for fragment in _fragments(key)}
        return _WORD.sub(lambda word: REDACTED if self._gives_away(word[0], fragments) else word[0], error)

    def _gives_away(self, word: str, fragments: set[str]) -> bool:
        if _KEY_SHAPE.match(word) or not fragments.isdisjoint(_fragments(word)):
            return True
        *start, end = _ELLIPSIS.split(word)
        return bool(start and end) and any(key.endswith(end) for key in self._keys)

    def add_url(self, url: str) -> None:
        parts = urlsplit(url)
        for value in filter(None, (parts.username, parts.password)):
            self._keys |= {value, unquote(value)}
        if parts.username is not None:
            self._keys.add(base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode())
        for field in parts.query.split("&"):
            name, _, value = field.partition("=")
            self.add(name, value)
            self.add(name, unquote(value))

    def add(self, name: str, value: str) -> None:
        """Take note of a header or a setting. Only one whose name marks it as a key is looked for in the prompt."""
        if not value or name.lower() in LOGGED_HEADERS:
            return
        if not _SECRET_NAME.match(name):
            if len(value) >= _FRAGMENT and not _HARMLESS_NAME.fullmatch(name):
                self._unknown.add(value)
        elif name.lower() == "cookie":
            self._unknown.update(filter(None, (cookie.partition("=")[2] for cookie in value.split(";"))))
        else:
            scheme, _, key = value.strip().rpartition(" ")
            self._keys.add(key)
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    self._keys.update(base64.b64decode(key).decode().split(":", 1))
            self._keys.discard("")


def _fragments(text: str) -> set[str]:
    return {text[start : start + _FRAGMENT] for start in range(len(text) - _FRAGMENT + 1)}
