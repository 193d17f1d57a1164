"""Anthropic's `usage` object, as responses and agents' transcripts hold it."""

from typing import Annotated

from msgspec import Meta, Struct

from inspector.tracker.dialects.body import MOST_TOKENS, service_tier
from inspector.tracker.prompt import Json, Usage

Count = Annotated[int, Meta(ge=0, lt=MOST_TOKENS)]
# The top-level counts add up these passes, and leave out every other kind.
_COUNTED_PASSES = ("message", "fallback_message")


class _Lifetimes(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class _Counts(Struct, gc=False):
    input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: _Lifetimes | None = None
    output_tokens: Count | None = None

    def _usage(self, output: int | None, summed: bool = False, extra: tuple[tuple[str, Usage], ...] = ()) -> Usage:
        read, write = self.cache_read_input_tokens, self.cache_creation_input_tokens
        prompt = (self.input_tokens or 0) + (read or 0) + (write or 0)
        lifetimes = self.cache_creation
        long_write = lifetimes.ephemeral_1h_input_tokens if lifetimes else None
        return Usage(
            prompt,
            read,
            write,
            long_write or 0,
            summed,
            output=output,
            extra_passes=extra,
            lifetimes_reported=bool(lifetimes),
        )


class _Pass(_Counts, gc=False):
    type: str | None = None
    model: str | None = None


class AnthropicUsage(_Counts, gc=False):
    """The object's fields. Decode or convert into it with msgspec, then call `usage` and `billing`."""

    server_tool_use: Json | None = None
    iterations: list[_Pass] | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None

    def usage(self, used_server_tools: bool = False) -> Usage | None:
        """None for a prompt of no tokens. `used_server_tools` is for a reply whose blocks show that one ran."""
        summed = used_server_tools or bool(self.server_tool_use and any(self.server_tool_use.values()))
        passes = self.iterations
        if passes and (len(passes) > 1 or passes[0].type not in _COUNTED_PASSES):
            usage = self._of_passes(passes, summed)
        else:
            usage = self._usage(self.output_tokens, summed)
        return usage if usage.prompt else None

    def billing(self) -> Json:
        """The settings that change the price, as they were served. A standard one is None."""
        return {
            "speed": None if self.speed == "standard" else self.speed,
            "service_tier": service_tier(self.service_tier),
            "inference_geo": "us" if self.inference_geo == "us" else None,
        }

    def _of_passes(self, passes: list[_Pass], summed: bool) -> Usage:
        others = [each for each in passes if each.type not in _COUNTED_PASSES]
        extra = [(each.model or "", each._usage(each.output_tokens)) for each in others]
        first = passes[0]
        if first.type == "compaction":
            # That pass is the one that read the prompt as it was sent. The top level is what followed the summary.
            extra[0] = "", self._usage(first.output_tokens)
            return first._usage(self.output_tokens, summed=True, extra=tuple(extra))
        return self._usage(self.output_tokens, summed or len(passes) - len(others) > 1, tuple(extra))
