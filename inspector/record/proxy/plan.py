"""Decide where each provider's calls go, so that none goes anywhere but where it would have gone."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inspector.record.proxy.routes import Routes
from inspector.record.proxy.upstream import Upstream


class Provider(NamedTuple):
    """An API whose SDKs take their base URL from a variable."""

    name: str
    variable: str
    default: Upstream


PROVIDERS = (
    Provider("anthropic", "ANTHROPIC_BASE_URL", Upstream("https://api.anthropic.com")),
    Provider("openai", "OPENAI_BASE_URL", Upstream("https://api.openai.com/v1")),
    Provider("gemini", "GOOGLE_GEMINI_BASE_URL", Upstream("https://generativelanguage.googleapis.com")),
)
# LangChain, LiteLLM and Copilot CLI read these. Each that is set gets a route of its own.
OTHER_VARIABLES = (
    "ANTHROPIC_API_URL",
    "ANTHROPIC_API_BASE",
    "OPENAI_API_BASE",
    "GEMINI_API_BASE",
    "COPILOT_PROVIDER_BASE_URL",
)
_NAMED_UPSTREAM = re.compile(r"([\w-]+)=(.*)", re.ASCII)
_DOTENV_FILES = (".env", ".env.local")


class Plan:
    """The proxy's routes, and the variables that lead a command to them. Raises `ValueError` for a bad `--upstream`."""

    def __init__(self, upstreams: Sequence[str], environment: Mapping[str, str], folder: Path, port: int = 0) -> None:
        """`folder` is where the command will run, and `port` the proxy's, if it is fixed."""
        self.routes = _parse(upstreams)
        self.left_alone: list[str] = []
        """A sentence for each provider whose calls do not come through the proxy."""
        self.extra_names = [name for name in self.routes.named if all(name != each.name for each in PROVIDERS)]
        """The routes that no variable leads to."""
        self.unnamed_is_claimed = self.routes.unnamed is None
        """Whether it is known whose calls the upstream without a name may get."""
        self._environment = environment
        self._folder = folder
        self._port = port
        self._paths: dict[str, str] = {}
        if any(self._is_the_proxy(upstream) for upstream in self.routes.upstreams):
            raise ValueError(f"port {port} is the upstream's; the proxy needs one of its own")
        for provider in PROVIDERS:
            self._route(provider)
        for variable in OTHER_VARIABLES:
            with suppress(ValueError):
                if upstream := self._named_by(variable):
                    self._add(variable.lower(), variable, upstream)

    def offer_unnamed_to_all(self) -> None:
        """For a user who sets the variables, and so chooses whose calls go to an upstream that nobody claimed."""
        for provider in PROVIDERS:
            if self.routes.named.get(provider.name) is provider.default:
                del self.routes.named[provider.name]
                self._lead_to_unnamed(provider)

    def variables(self, proxy_url: str) -> dict[str, str]:
        variables = {variable: proxy_url + path for variable, path in self._paths.items()}
        anthropic = PROVIDERS[0]
        reached = self.routes.named.get(anthropic.name) or self.routes.unnamed
        # Claude Code turns tool search off behind any base URL but Anthropic's own.
        is_anthropic = anthropic.variable in variables and reached and reached.is_same_server(anthropic.default)
        if is_anthropic and "ENABLE_TOOL_SEARCH" not in self._environment:
            variables["ENABLE_TOOL_SEARCH"] = "true"
        return variables

    def _route(self, provider: Provider) -> None:
        if given := self.routes.named.get(provider.name):
            is_bare_host = given.is_same_server(provider.default) and not given.path.strip("/")
            self._add(provider.name, provider.variable, _with_path(given, provider) if is_bare_host else given)
            return
        try:
            before = self._named_by(provider.variable)
        except ValueError:
            self._leave(provider, f"{provider.variable} is not an http:// or https:// URL")
            return
        if before:
            self._add(provider.name, provider.variable, before)
            return
        unnamed = self.routes.unnamed
        takes_unnamed = unnamed is not None and (unnamed.is_local or _owns(provider, unnamed))
        if reason := self._would_override(provider, unnamed if unnamed and takes_unnamed else provider.default):
            self._leave(provider, reason)
        elif unnamed and takes_unnamed:
            self._lead_to_unnamed(provider)
        else:
            self._add(provider.name, provider.variable, provider.default)

    def _lead_to_unnamed(self, provider: Provider) -> None:
        self._paths[provider.variable] = provider.default.path
        self.unnamed_is_claimed = True

    def _add(self, name: str, variable: str, upstream: Upstream) -> None:
        self.routes.named[name] = upstream
        self._paths[variable] = self.routes.base_path(name)
        is_chosen = all(upstream is not provider.default for provider in PROVIDERS)
        if is_chosen and self.routes.unnamed and self.routes.unnamed.is_same_server(upstream):
            self.unnamed_is_claimed = True

    def _leave(self, provider: Provider, reason: str) -> None:
        advice = f"To record the calls that use it, add --upstream {provider.name}=URL."
        self.left_alone.append(f"{provider.variable} was left alone, since {reason}. {advice}")

    def _named_by(self, variable: str) -> Upstream | None:
        value = self._environment.get(variable, "").strip()
        upstream = Upstream(value) if value else None
        # A shell may still have the variables of an earlier run on this port.
        return None if upstream is None or self._is_the_proxy(upstream) else upstream

    def _is_the_proxy(self, upstream: Upstream) -> bool:
        return upstream.is_local and upstream.url.port == self._port

    def _would_override(self, provider: Provider, upstream: Upstream) -> str | None:
        """Say what names another server in a way that setting the variable would outrank."""
        rivals = _dotenv_values(self._folder, provider.variable)
        if provider.name == "openai":
            # LiteLLM reads the older variable only if the newer one is unset.
            rivals |= _dotenv_values(self._folder, "OPENAI_API_BASE")
            rivals["OPENAI_API_BASE"] = self._environment.get("OPENAI_API_BASE", "")
        for source, value in rivals.items():
            if value and not self._is_at(value, upstream):
                return f"{source} names another server"
        return None

    def _is_at(self, address: str, upstream: Upstream) -> bool:
        try:
            named = Upstream(address)
        except ValueError:
            return False
        return named.is_same_server(upstream) or self._is_the_proxy(named)


def _parse(upstreams: Sequence[str]) -> Routes:
    routes = Routes()
    for text in upstreams:
        if named := _NAMED_UPSTREAM.fullmatch(text):
            name = named[1].lower()
            if name in routes.named:
                raise ValueError(f"--upstream names {name} twice")
            routes.named[name] = Upstream(named[2])
        elif routes.unnamed is None:
            routes.unnamed = Upstream(text)
        else:
            raise ValueError("only one --upstream can go without a name; write the others as NAME=URL")
    return routes


def _with_path(upstream: Upstream, provider: Provider) -> Upstream:
    return Upstream(str(upstream.url.with_path(provider.default.path, keep_query=True)))


def _owns(provider: Provider, upstream: Upstream) -> bool:
    # Google also serves OpenAI's API, whose clients are not Gemini's.
    return upstream.url.host == provider.default.url.host and "/openai" not in upstream.path


def _dotenv_values(folder: Path, variable: str) -> dict[str, str]:
    """What the `.env` files here and above set it to. A program that loads one keeps a value that is already set."""
    assignment = re.compile(rf"""^[ \t]*(?:export[ \t]+)?{variable}[ \t]*=[ \t]*["']?([^\s"'#]*)""", re.MULTILINE)
    values = {}
    for path in (each / name for each in (folder, *folder.parents) for name in _DOTENV_FILES):
        with suppress(OSError):
            if path.is_file() and (found := assignment.findall(path.read_text("utf-8-sig", "replace"))):
                values[f"{variable} in {path}"] = found[-1]
    return values
