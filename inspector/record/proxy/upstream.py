"""A server that the proxy forwards to."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit

from yarl import URL

from inspector.record.credentials import plain_url


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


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
        self.path = self.url.raw_path if urlsplit(address).path else ""
        """As it was written, with or without a closing slash."""

    def __str__(self) -> str:
        return plain_url(str(self.url))

    @property
    def is_local(self) -> bool:
        # A server that prints its address as 0.0.0.0 is reached there too.
        return is_loopback(self.url.host) or self.url.host == "0.0.0.0"

    def is_same_server(self, other: "Upstream") -> bool:
        same_host = self.url.host == other.url.host or (self.is_local and other.is_local)
        return same_host and self.url.port == other.url.port

    def locate(self, path: str, query: str) -> URL:
        """Give the address for a whole path and a query, both as sent. Neither can change the host."""
        return URL.build(
            scheme=self.url.scheme,
            authority=self.url.raw_authority,
            path=path,
            query_string="&".join(filter(None, (self.url.raw_query_string, query))),
            encoded=True,
        )

    def network_proxy(self) -> str | None:
        """Give the proxy through which the environment says that the agent itself would have reached it."""
        if self.is_local or urllib.request.proxy_bypass(self.url.host or ""):
            return None
        proxies = urllib.request.getproxies()
        return proxies.get(self.url.scheme) or proxies.get("all")
