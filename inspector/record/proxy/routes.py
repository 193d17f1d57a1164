"""How the proxy's paths map onto its upstreams'."""

import re
from typing import NamedTuple

from inspector.record.proxy.upstream import Upstream

# No API's own paths start so, which leaves every other path to an upstream without a name.
_NAMED = re.compile(r"/to/([^/]+)(.*)", re.DOTALL)
# What Anthropic has under /v1, for the clients that expect their base URL to end in it.
_ANTHROPIC_RESOURCE = re.compile(r"/(messages|models|files|skills)\b")
_GEMINI_CALL = re.compile(r"/models/[^/]+:\w+$|/(interactions|cachedContents)\b")
_VERSION = re.compile(r"/v\d\w*(?=/)")


class Destination(NamedTuple):
    """Where a call goes."""

    upstream: Upstream
    path: str


class Routes:
    """The upstreams of one proxy.

    A named one is at `/to/NAME`, followed by its own path, so that a client which inspects its base URL behaves as
    it would have. The one without a name is at the root.
    """

    def __init__(self, named: dict[str, Upstream] | None = None, unnamed: Upstream | None = None) -> None:
        self.named = named or {}
        self.unnamed = unnamed

    @property
    def upstreams(self) -> list[Upstream]:
        return [*self.named.values(), *filter(None, [self.unnamed])]

    def base_path(self, name: str) -> str:
        return f"/to/{name}{self.named[name].path}"

    def destination(self, path: str, from_anthropic_client: bool) -> Destination | None:
        if found := _NAMED.fullmatch(path):
            upstream = self.named.get(found[1])
            if upstream is None:
                return None
            is_anthropic = upstream.url.host == "api.anthropic.com"
            return Destination(upstream, _with_version(found[2]) if is_anthropic else found[2] or "/")
        if self.unnamed is None:
            return None
        return Destination(self.unnamed, _joined(self.unnamed.path.rstrip("/"), path, from_anthropic_client))


def _with_version(path: str) -> str:
    """Some of Anthropic's clients add `/v1` to their base URL, and some expect it there. One address serves both."""
    if _ANTHROPIC_RESOURCE.match(path):
        return "/v1" + path
    return path.removeprefix("/v1") if path.startswith("/v1/v1/") else path or "/"


def _joined(base: str, path: str, from_anthropic_client: bool) -> str:
    """An upstream without a name serves clients of several kinds, so the version is written once, by either side."""
    from_anthropic_client = from_anthropic_client or path.removeprefix("/v1").startswith("/messages")
    if not base:
        return _with_version(path) if from_anthropic_client else path
    version = _VERSION.match(path)
    if version is None:
        return base + path
    # An OpenAI client adds no version: its `/v1` is that of the proxy's address, which stands for the whole base.
    is_proxys_own = version[0] == "/v1" and not from_anthropic_client and not _GEMINI_CALL.search(path)
    if is_proxys_own or base.endswith(version[0]):
        return base + path[version.end() :]
    return base.removesuffix("/v1") + path
