"""How an agent carries a policy out. The settings are in settings.toml, and are only ever shown."""

from functools import cache, lru_cache
from math import inf

from msgspec import Struct, convert
from msgspec.structs import replace

from inspector.tracker.packaged import packaged_toml
from inspector.tracker.simulation.replay import Policy, duration_text


class Setting(Struct, frozen=True):
    """What to set, and where."""

    agent: str
    text: str
    file: str
    is_exact: bool = True
    """If not, the agent's own rule is only much like the policy."""

    @property
    def sentence(self) -> str:
        """Without its full stop."""
        words = f"For {self.agent}, set {self.text} in {self.file}"
        return words if self.is_exact else f"{words}, which does nearly the same"


class _Term(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    file: str = ""
    scale: float = 1
    add: int = 0
    least: float = 0
    most: float = inf


class _Agent(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    compact: _Term | None = None
    cap: _Term | None = None
    lifetime: dict[str, _Term] = {}
    similar: dict[str, _Term] = {}


@cache
def _agents() -> dict[str, _Agent]:
    return convert(packaged_toml(__package__, "settings.toml"), dict[str, _Agent])


def settings_for(policy: Policy, agent: str) -> list[Setting]:
    """One for each term, or none unless the agent can carry out every term."""
    known = _agents().get(agent)
    if known is None:
        return []
    if similar := known.similar.get(str(replace(policy, name=""))):
        return [Setting(agent, similar.text.format(), known.file, is_exact=False)]
    if policy.cold or any(
        term is not None for term in (policy.prune, policy.window, policy.keepalive, policy.function)
    ):
        return []
    lifetime = known.lifetime.get(duration_text(policy.lifetime or 0))
    settings = []
    for term, tokens in ((known.cap, policy.cap), (known.compact, policy.compact), (lifetime, policy.lifetime)):
        if tokens is None:
            continue
        if term is None or not term.least <= (value := tokens * term.scale + term.add) <= term.most:
            return []
        written = f"{value:.2g}" if term.scale < 1 else f"{value:.0f}"
        settings.append(Setting(agent, term.text.format(value=written), term.file or known.file))
    return settings


@lru_cache(1024)
def can_carry_out(policy: Policy, agent: str) -> bool:
    """The user's own code, which has no name, can do anything."""
    return not agent or bool(settings_for(policy, agent))
