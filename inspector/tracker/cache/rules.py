"""Which cache a model has on a host. The numbers are in rules.toml."""

import re
from functools import cache, cached_property
from ipaddress import ip_address
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from inspector.tracker.packaged import packaged_toml

_VENDOR = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic|amazon|openai)\.|^.*/")
_VERSION = re.compile(r"(?:\[\w+\]|@.*|-v\d+:\d+|(?<=\d)-v\d+|:\w+|-latest|-\d{8}|-\d{4}-\d\d-\d\d|(?<=-4)-0)+$")
# OpenRouter answers with "claude-4.5-haiku".
_NUMBER_FIRST = re.compile(r"^claude-([4-9](?:-\d)?)-([a-z]+)$")
# Only weights that one runs oneself are named so: an Ollama tag, a path, a quantisation, or LiteLLM's local prefixes.
_WEIGHTS = re.compile(
    r":(?:[\d.]+[bm]\b|latest$)|^/|\.gguf|[-_.:](?:gguf|awq|gptq|mlx|q\d_)|^(?:ollama|hosted_vllm|lm_studio|llamafile)"
)
_PRIVATE_DOMAINS = (".local", ".localhost", ".internal", ".lan", ".home.arpa", ".svc", ".ts.net")


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """One model's cache. docs/providers.md explains each field."""

    kind: Literal["marker", "automatic", "local"]
    family: str = ""
    match: str = ""
    assumed: bool = False
    minimum: int = 0
    lifetime: int | None = None
    usual_lifetime: int | None = None
    memory_lifetime: int | None = None
    long_lifetime: int | None = None
    promised: bool = False
    lookback: int = 20
    lookback_unit: Literal["block", "run", "message"] = "block"
    implicit: bool = False
    keyed: bool = False
    honours_markers: bool = False
    open_weights: bool = False
    step: int = 1
    local_step: int = 1
    rounding: int | None = None
    phase: int = 0
    held_back: int = 0
    whole_requests: bool = False
    system_first: bool = False
    strips_thinking: bool = False
    drops_old_thinking: bool = False
    bytes_per_token: float = 4.0
    tool_settings: tuple[str, ...] = ()
    system_settings: tuple[str, ...] = ()
    message_settings: tuple[str, ...] = ()
    default_effort: str = ""
    price_list: str = ""
    priority_multiple: float = 1
    flex_multiple: float = 1
    long_write_multiple: float | None = None
    prices: Annotated[tuple[float, ...], msgspec.Meta(min_length=4, max_length=5)] | None = None
    """Dollars a million tokens: input, read, write, long write and, optionally, output."""

    def __post_init__(self) -> None:
        if min(self.step, self.local_step, self.bytes_per_token) <= 0:
            raise ValueError("step, local_step and bytes_per_token must be above zero")


class Deployment(NamedTuple):
    """A model, and what a log says of who serves it."""

    model: str
    host: str = ""
    local: bool = False
    """The response shows a local inference server."""
    provider: str = ""
    """Its name, which counts only where the host is not logged."""


class InvalidRules(ValueError):
    """An override is not TOML, or names a field or a value that does not exist."""


@cache
def model_name(model: str) -> str:
    """Drop vendor, region, date and version, so that each spelling of a model finds the same rules."""
    name = _VERSION.sub("", _VENDOR.sub("", model.lower()))
    return _NUMBER_FIRST.sub(r"claude-\2-\1", name.replace(".", "-")) if name.startswith("claude") else name


def _is_nearby(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    try:
        return not ip_address(name).is_global
    except ValueError:
        return "." not in name or name.endswith(_PRIVATE_DOMAINS)


@cache
def _built_in() -> dict[str, dict[str, dict[str, Any]]]:
    return packaged_toml(__package__, "rules.toml")


class RuleBook:
    """The built-in rules, with a user's TOML laid over them field by field."""

    def __init__(self, overrides: str = "") -> None:
        self.overrides = overrides
        self._found: dict[Deployment, Rules] = {}
        if overrides:
            try:
                self._override(msgspec.toml.decode(overrides, type=dict[str, dict[str, dict[str, Any]]]))
            except (ValueError, re.error) as error:
                raise InvalidRules(str(error)) from error

    @cached_property
    def _tables(self) -> dict[str, dict[str, dict[str, Any]]]:
        return {table: dict(rows) for table, rows in _built_in().items()}

    def _override(self, tables: dict[str, dict[str, dict[str, Any]]]) -> None:
        for table, rows in tables.items():
            if table not in self._tables:
                raise ValueError(f"unknown table [{table}]; there are {', '.join(self._tables)}")
            for name, fields in rows.items():
                merged = self._tables[table][name] = self._tables[table].get(name, {}) | fields
                checked = msgspec.convert(merged if table == "families" else {"kind": "local"} | merged, Rules)
                re.compile(name if table in ("hosts", "providers") else checked.match)
                if checked.family and checked.family not in {*self._tables["families"], *tables.get("families", ())}:
                    raise ValueError(f"unknown family {checked.family}")

    def rules(self, model: str, host: str = "", local: bool = False, provider: str = "") -> Rules:
        deployment = Deployment(model, host, local, provider)
        if (found := self._found.get(deployment)) is None:
            found = self._found[deployment] = self._resolve(deployment)
        return found

    def family(self, name: str) -> Rules:
        """The rules of a cache that a request chooses, whatever its model."""
        return msgspec.convert(self._tables["families"][name] | {"family": name}, Rules)

    def _resolve(self, deployment: Deployment) -> Rules:
        name = model_name(deployment.model)
        own = self._tables["models"].get(name)
        by_name = (own or {}).get("family") or self._family_matching(name)
        server = self._server_fields(deployment)
        family = server.get("family") or ("local" if self._is_self_hosted(deployment, by_name) else by_name or "other")
        if own is None or (by_name and family != by_name):
            own = {"assumed": not deployment.local and "family" not in server}
        fields = self._tables["families"][family] | own | server | {"family": family}
        if family == "local" and "local_step" in fields and not deployment.local:
            fields["step"] = fields["local_step"]
        return msgspec.convert(fields, Rules)

    def _family_matching(self, name: str) -> str | None:
        for family, fields in self._tables["families"].items():
            if "match" in fields and re.search(fields["match"], name):
                return family
        return None

    def _server_fields(self, deployment: Deployment) -> dict[str, Any]:
        by_provider = deployment.provider and not deployment.host
        table, text = ("providers", deployment.provider.lower()) if by_provider else ("hosts", deployment.host)
        found: dict[str, Any] = {}
        for pattern, fields in self._tables[table].items():
            if re.search(pattern, text):
                found |= fields
        return found

    def _is_self_hosted(self, deployment: Deployment, family: str | None) -> bool:
        if deployment.local:
            return True
        own = self._tables["models"].get(model_name(deployment.model), {})
        # A nearby host that serves a model which only its maker has is a proxy.
        if family and not (self._tables["families"][family] | own).get("open_weights"):
            return False
        if deployment.host:
            return _is_nearby(deployment.host)
        return not deployment.provider and _WEIGHTS.search(deployment.model.lower()) is not None
