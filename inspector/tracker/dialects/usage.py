"""Find a response's usage wherever its server put it, and the terms on which the call was served."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from inspector.tracker.dialects.apis import DIALECTS, anthropic, chat, responses
from inspector.tracker.dialects.body import Dialect, count, field, service_tier
from inspector.tracker.prompt import Json, Usage

# Anthropic's key is also in a Responses usage, where it counts the cached tokens too. So it is tried apart.
_BY_USAGE_KEY = {dialect.usage_key: dialect for dialect in DIALECTS if dialect is not anthropic.DIALECT}
# Where the APIs that only genai-prices knows keep their counts.
_OTHER_HOLDERS = ("usage", "meta", "result", "tokenUsage")
# These report every hit, and nothing on a miss. So a log of nothing but misses is not taken for a log without counts.
_HOSTS_THAT_OMIT_ZERO = ("api.groq.com", "api.moonshot.ai", "api.moonshot.cn", "generativelanguage.googleapis.com")


class UsageReader:
    """Reads the usage of one log's responses, and learns which of its servers leave out a count of zero."""

    def __init__(self) -> None:
        self._omits_zero: dict[tuple[str, str], bool] = {}

    def read(self, response: Json, dialect: Dialect, host: str, model: str) -> Usage | None:
        usage = _usage(response, dialect)
        if usage is None or not usage.prompt:
            usage = _by_provider(response, host)
        if usage is None or not usage.prompt:
            return None
        server = host, model
        if usage.read is None:
            omits_zero = self._omits_zero.get(server, host in _HOSTS_THAT_OMIT_ZERO)
            return replace(usage, read=0) if usage.write or omits_zero else usage
        # It reports reads, so silence means none, unless it has ever spelled out a zero.
        self._omits_zero[server] = usage.read > 0 and self._omits_zero.get(server, True)
        return usage


def served_settings(response: Json, host: str) -> Json:
    """The settings that a response says it was served with. They outrank those that were asked for."""
    reported, served = _reported(response) or {}, {}
    tier = response.get("service_tier") or field(response.get("serviceTier"), "type")
    tier = tier or reported.get("service_tier") or reported.get("serviceTier") or reported.get("trafficType")
    # ChatGPT's backend answers "default" whichever tier it served.
    if tier and tier != "auto" and host != "chatgpt.com":
        served["service_tier"] = service_tier(tier)
    if speed := reported.get("speed"):
        served["speed"] = None if speed == "standard" else speed
    if reported.get("inference_geo") == "us":
        served["inference_geo"] = "us"
    return served


def is_from_local_server(response: Json) -> bool:
    """llama.cpp adds timings, and Ollama counts in words of its own."""
    return "timings" in response or "prompt_eval_count" in response


def _reported(response: Json) -> Any:
    found = response.get("usage") or response.get("usageMetadata") or response.get("usage_metadata")
    if found:
        return found
    # When they stream, Kimi puts it in the choice and Groq under its own name.
    choices = response.get("choices")
    return (choices and field(choices[0], "usage")) or field(response.get("x_groq"), "usage")


def _usage(response: Json, dialect: Dialect) -> Usage | None:
    reported = _reported(response)
    if not reported:
        return _without_usage_object(response)
    for key, shaped in _BY_USAGE_KEY.items():
        if key in reported:
            return shaped.usage(reported, response)
    if "input_tokens" in reported and dialect is not responses.DIALECT:
        return anthropic.usage(reported, response)
    return dialect.usage(reported, response)


def _without_usage_object(response: Json) -> Usage | None:
    if "prompt_eval_count" in response:
        return Usage(
            prompt=count(response, "prompt_eval_count") or 0,
            read=count(response, "prompt_eval_cached_count"),
            prefill_seconds=chat.seconds(response.get("prompt_eval_duration"), per_second=10**9),
            output=count(response, "eval_count"),
        )
    if timings := response.get("timings"):
        prompt = (count(timings, "cache_n") or 0) + (count(timings, "prompt_n") or 0)
        return chat.usage({"prompt_tokens": prompt, "completion_tokens": count(timings, "predicted_n")}, response)
    if metrics := response.get("amazon-bedrock-invocationMetrics"):
        return _BY_USAGE_KEY["inputTokens"].usage(metrics, response)
    return None


def _by_provider(response: Json, host: str) -> Usage | None:
    """Ask genai-prices, which knows the fields of further providers. It is slow to import, so it comes last."""
    if not host or not any(map(response.get, _OTHER_HOLDERS)):
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        provider = get_snapshot().find_provider(None, None, f"https://{host}/")
    except LookupError:
        return None
    for extractor in provider.extractors or ():
        with suppress(ValueError):
            counts = vars(extractor.extract(response)[1])
            return Usage(
                prompt=count(counts, "input_tokens") or 0,
                read=count(counts, "cache_read_tokens"),
                write=count(counts, "cache_write_tokens"),
                output=count(counts, "output_tokens"),
            )
    return None
