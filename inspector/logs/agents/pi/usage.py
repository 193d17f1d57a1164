"""pi's counts, which have one shape for every provider."""

from msgspec.structs import replace

from inspector.tracker.dialects import count
from inspector.tracker.prompt import Json, Usage

_APIS_WITH_WRITES = ("anthropic-messages", "bedrock-converse-stream")


def usage_of(counts: Json | None) -> Usage | None:
    """None for the zeros that stand in for usage that never came."""
    read, write = count(counts, "cacheRead"), count(counts, "cacheWrite")
    prompt = (count(counts, "input") or 0) + (read or 0) + (write or 0)
    if counts is None or not prompt:
        return None
    return Usage(prompt, read, write, count(counts, "cacheWrite1h") or count(counts.get("cttl"), "ephemeral1h") or 0)


class Writes:
    """Tells a write of zero from the zero that pi logs where the provider reports none."""

    def __init__(self) -> None:
        self._reporting: set[str] = set()

    def checked(self, usage: Usage, model: str, api: str | None = None) -> Usage:
        if usage.write or (api in _APIS_WITH_WRITES and "claude" in model):
            self._reporting.add(model)
        return usage if model in self._reporting else replace(usage, write=None)
