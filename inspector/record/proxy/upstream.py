"""The one server that the proxy forwards to, and how addresses map onto it."""

import re
import urllib.request

from yarl import URL

from inspector.record.credentials import plain_url

_VERSIONED = re.compile(r"/v\d")
_LOOPBACK = re.compile(r"localhost|::1|0\.0\.0\.0|127(\.\d+){3}")


class Upstream:
    """A base URL, as it would be given to the agent's SDK. Its text form holds no credentials."""

    def __init__(self, address: str) -> None:
        try:
            self.url = URL(address)
            valid = self.url.scheme in ("http", "https") and self.url.host and "@" not in self.url.raw_path
        except ValueError:
            valid = False
        if not valid:
            # Not quoted: a password cannot be told from the rest of a malformed address.
            raise ValueError("the upstream must be an http:// or https:// URL, such as https://api.anthropic.com")
        self._path = self.url.raw_path.rstrip("/")

    def __str__(self) -> str:
        return plain_url(str(self.url))

    def locate(self, path: str, query: str) -> URL:
        """Give the address for a request's path and query, both as sent. Neither can change the host."""
        base = self._path.removesuffix("/v1") if path.startswith("/v1/") else self._path
        return URL.build(
            scheme=self.url.scheme,
            authority=self.url.raw_authority,
            path=base + path,
            query_string="&".join(filter(None, (self.url.raw_query_string, query))),
            encoded=True,
        )

    def base_urls(self, proxy_url: str) -> dict[str, str]:
        """Give the SDKs' settings. Anthropic's adds `/v1` itself, while OpenAI's expects a version in its base."""
        has_own_version = _VERSIONED.search(self._path) and not self._path.endswith("/v1")
        return {"ANTHROPIC_BASE_URL": proxy_url, "OPENAI_BASE_URL": proxy_url + ("" if has_own_version else "/v1")}

    @property
    def local_port(self) -> int | None:
        """Its port, if it is on this machine."""
        return self.url.port if _LOOPBACK.fullmatch(self.url.host or "") else None

    def network_proxy(self) -> str | None:
        """Give the proxy through which the environment says that the agent itself would have reached it."""
        if self.local_port or urllib.request.proxy_bypass(self.url.host or ""):
            return None
        return urllib.request.getproxies().get(self.url.scheme)
