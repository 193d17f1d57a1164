"""Which cache a model has on a host. The numbers are in rules.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from ipaddress import ip_address
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

_VENDOR = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic|amazon|openai)\.|^.*/")
_VERSION = re.compile(r"(?:\[\w+\]|@.*|-v\d+:\d+|(?<=\d)-v\d+|:\w+|-latest|-\d{8}|-\d{4}-\d\d-\d\d|(?<=-4)-0)+$")
# OpenRouter answers with "claude-4.5-haiku".
_NUMBER_FIRST = re.compile(r"^claude-([4-9](?:-\d)?)-([a-z]+)$")


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """One model's cache. docs/cache-rules.md explains each field."""

    kind: Literal["marker", "automatic", "local"]
    family: str = ""
    match: str = ""
    assumed: bool = False
    minimum: int = 0
    lifetime: int | None = None
    usual_lifetime: int | None = None
    long_lifetime: int | None = None
    promised: bool = False
    lookback: int = 20
    lookback_unit: Literal["block", "run", "message"] = "block"
    implicit: bool = False
    keyed: bool = False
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
    long_write_multiple: float | None = None
    prices: Annotated[tuple[float, ...], msgspec.Meta(min_length=4, max_length=5)] | None = None
    """Dollars a million tokens: input, read, write, long write and, optionally, output."""

    def __post_init__(self) -> None:
        if min(self.step, self.local_step, self.bytes_per_token) <= 0:
            raise ValueError("step, local_step and bytes_per_token must be above zero")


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
        return name == "localhost" or name.endswith((".local", ".internal")) or ip_address(name).is_private
    except ValueError:
        return False


@cache
def _built_in() -> dict[str, dict[str, dict[str, Any]]]:
    return tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))


class RuleBook:
    """The built-in rules, with a user's TOML laid over them field by field."""

    def __init__(self, overrides: str = "") -> None:
        self._tables = {table: dict(rows) for table, rows in _built_in().items()}
        self.overrides = overrides
        self._found: dict[tuple[str, str, bool], Rules] = {}
        if overrides:
            try:
                self._override(msgspec.toml.decode(overrides, type=dict[str, dict[str, dict[str, Any]]]))
            except (ValueError, re.error) as error:
                raise InvalidRules(str(error)) from error

    def _override(self, tables: dict[str, dict[str, dict[str, Any]]]) -> None:
        for table, rows in tables.items():
            if table not in self._tables:
                raise ValueError(f"unknown table [{table}]; there are {', '.join(self._tables)}")
            for name, fields in rows.items():
                merged = self._tables[table][name] = self._tables[table].get(name, {}) | fields
                checked = msgspec.convert(merged if table == "families" else {"kind": "local"} | merged, Rules)
                re.compile(name if table == "hosts" else checked.match)
                if checked.family and checked.family not in {*self._tables["families"], *tables.get("families", ())}:
                    raise ValueError(f"unknown family {checked.family}")

    def rules(self, model: str, host: str = "", local: bool = False) -> Rules:
        if (found := self._found.get((model, host, local))) is None:
            found = self._found[model, host, local] = self._resolve(model_name(model), host, local)
        return found

    def _resolve(self, name: str, host: str, local: bool) -> Rules:
        families, own = self._tables["families"], self._tables["models"].get(name)
        hosted: dict[str, Any] = {}
        for pattern, fields in self._tables["hosts"].items():
            if re.search(pattern, host):
                hosted |= fields
        matching = (family for family, rule in families.items() if "match" in rule and re.search(rule["match"], name))
        named = (own or {}).get("family") or next(matching, None)
        # A nearby host that serves a known model is more likely a proxy than the model's own server.
        family = hosted.get("family") or ("local" if local or (named is None and _is_nearby(host)) else named)
        family = family or "other"
        known = {"assumed": not local and not hosted.get("family")} if own is None or family != named else own
        fields = families[family] | known | hosted | {"family": family}
        if family == "local" and "local_step" in fields and not local:
            fields["step"] = fields["local_step"]
        return msgspec.convert(fields, Rules)
