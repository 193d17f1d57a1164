import re
from datetime import UTC, datetime

import msgspec
import pytest
from genai_prices import Usage as ListedUsage
from genai_prices import calc_price

from inspector import price_list
from inspector.price_list import keep_prices_in, price_list_date
from inspector.tracker import RuleBook, Tracker
from inspector.tracker.cache.prices import Prices, Terms
from inspector.tracker.cache.rules import Deployment
from tests.builders import said

NOON = datetime(2026, 12, 29, 12, tzinfo=UTC)
OPUS = "claude-opus-5-5"
BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com/model/{}/invoke"
VERTEX = "https://{}aiplatform.googleapis.com/v1/publishers/anthropic/models/claude-opus-5-5:rawPredict"
TOKENS = 100_000


def listed(model, provider, time=NOON, prompt=TOKENS, **context):
    usage = ListedUsage(input_tokens=prompt, output_tokens=10)
    return calc_price(usage, model, provider_id=provider, genai_request_timestamp=time, price_context=context)


def verdict(request, response=None, url="", rules=""):
    response = response or {}
    usage = {"prompt_tokens": TOKENS, "completion_tokens": 10, "cached_tokens": 0} | response.get("usage", {})
    tracker = Tracker(rules=RuleBook(rules))
    return tracker.track({"messages": said("a")} | request, response | {"usage": usage}, url=url, time=NOON)


def rates(deployment, time=NOON, prompt=TOKENS):
    return Prices(RuleBook(), deployment, Terms()).rates(time.timestamp(), prompt)


@pytest.mark.parametrize(
    ("request_body", "response", "url", "price", "multiple"),
    [
        ({"model": "gpt-5.5", "service_tier": "flex"}, {}, "", listed("gpt-5.5", "openai", service_tier="flex"), 1),
        ({"model": "gpt-5.5"}, {"service_tier": "priority"}, "", listed("gpt-5.5", "openai", service_tier="priority"), 1),
        ({"model": "gpt-5.5", "service_tier": "priority"}, {"service_tier": "default"}, "", listed("gpt-5.5", "openai"), 1),
        ({"model": "gpt-5.5", "service_tier": "priority"}, {"service_tier": "default"}, "https://chatgpt.com/x", listed("gpt-5.5", "openai", service_tier="priority"), 1),
        ({"model": "gemini-3.8-flash"}, {"usage": {"trafficType": "ON_DEMAND_FLEX"}}, "", listed("gemini-3.8-flash", "google"), 0.5),
        ({"model": OPUS}, {"usage": {"service_tier": "batch"}}, "", listed(OPUS, "anthropic"), 0.5),
        ({"model": OPUS, "speed": "fast"}, {}, "", listed(OPUS, "anthropic", speed="fast"), 1),
        ({"model": OPUS, "speed": "fast"}, {"usage": {"speed": "standard"}}, "", listed(OPUS, "anthropic"), 1),
        ({"model": OPUS}, {"usage": {"inference_geo": "us"}}, "", listed(OPUS, "anthropic"), 1.1),
        ({}, {"model": OPUS}, BEDROCK.format(f"global.anthropic.{OPUS}"), listed(OPUS, "anthropic"), 1),
        ({}, {"model": OPUS}, BEDROCK.format(f"us.anthropic.{OPUS}"), listed(OPUS, "anthropic"), 1.1),
        ({}, {}, VERTEX.format(""), listed(OPUS, "anthropic"), 1),
        ({}, {}, VERTEX.format("us-east5-"), listed(OPUS, "anthropic"), 1.1),
    ],
)  # fmt: skip
def test_a_call_is_priced_on_the_terms_that_it_was_served_on(request_body, response, url, price, multiple):
    found = verdict(request_body, response, url)
    assert found.cost_usd == pytest.approx(float(price.input_price) * multiple)
    assert found.output_usd == pytest.approx(float(price.output_price) * multiple)


@pytest.mark.parametrize(
    ("deployment", "model", "seller"),
    [
        (Deployment("openai/gpt-oss-120b", provider="groq"), "openai/gpt-oss-120b", "groq"),
        (Deployment("groq/openai/gpt-oss-120b"), "openai/gpt-oss-120b", "groq"),
        (Deployment("gpt-5.5", provider="openai-codex"), "gpt-5.5", "openai"),
        (Deployment("kimi-k2.5", provider="kimi-coding"), "kimi-k2.5", "moonshotai"),
        (Deployment("kimi-k2.5"), "kimi-k2.5", "moonshotai"),
        (Deployment(f"anthropic/{OPUS}[1m]", provider="our-gateway"), OPUS, "anthropic"),
        (Deployment(OPUS, "localhost:4000"), OPUS, "anthropic"),
        (Deployment("deepseek-chat", "localhost:4000"), "deepseek-chat", "deepseek"),
    ],
)
def test_the_price_is_that_of_whoever_served_the_model(deployment, model, seller):
    assert rates(deployment).plain * TOKENS == pytest.approx(float(listed(model, seller).input_price))


@pytest.mark.parametrize(
    "deployment",
    [
        Deployment("deepseek-v4-flash", provider="ollama"),
        Deployment("deepseek-v4-flash", provider="LM Studio"),
        Deployment("deepseek-v4-flash", provider="our-cluster"),
        Deployment("deepseek-v4-flash", "10.0.0.7:30000"),
        Deployment("kimi-k2.5", "gpu.example.com"),
        Deployment("deepseek-r1:14b"),
        Deployment("openai/gpt-oss-20b"),
        Deployment("ollama_chat/mistral-small"),
        Deployment("/models/deepseek-v3.gguf"),
        Deployment("gpt-4o", local=True),
    ],
    ids=str,
)
def test_a_model_that_may_be_self_hosted_has_no_price(deployment):
    assert rates(deployment) is None


@pytest.mark.parametrize(
    ("model", "provider"),
    [("deepseek-v4-pro", "deepseek"), ("gemini-3.8-flash", "google"), ("claude-haiku-5-5", "anthropic")],
)
def test_dates_hours_and_size_tiers_are_those_of_the_list(model, provider):
    times = [NOON, NOON.replace(hour=2), NOON.replace(hour=4), NOON.replace(2027, 1, 1, 0), NOON.replace(2025)]
    for time in times:
        for prompt in (TOKENS, TOKENS + 1):
            price = listed(model, provider, time, prompt)
            found = rates(Deployment(model), time, prompt)
            assert found.plain * prompt == pytest.approx(float(price.input_price))
            assert found.output * 10 == pytest.approx(float(price.output_price))


def test_a_pass_by_another_model_has_that_models_price():
    passes = [
        {"type": "message"},
        {"type": "advisor_message", "model": OPUS, "input_tokens": TOKENS, "output_tokens": 10},
    ]
    usage = {"input_tokens": TOKENS, "cache_read_input_tokens": 0, "output_tokens": 10, "iterations": passes}
    found = Tracker().track({"model": "claude-sonnet-5", "messages": said("a")}, {"usage": usage}, time=NOON)
    total = listed("claude-sonnet-5", "anthropic").total_price + listed(OPUS, "anthropic").total_price
    assert found.cost_usd + found.output_usd == pytest.approx(float(total))


@pytest.mark.parametrize(
    ("prices", "output"), [([3, 0.3, 3.75, 6], None), ([3, 0.3, 3.75, 6, 20], pytest.approx(2e-4))]
)
def test_an_override_may_leave_out_the_output_price(prices, output):
    found = verdict({"model": "shop"}, rules=f"[models.shop]\nprices = {prices}")
    assert (found.cost_usd, found.output_usd) == (pytest.approx(0.3), output)


class Store(dict):
    def value_of(self, key, shape, look_up):
        if key not in self:
            self[key] = msgspec.msgpack.encode(look_up())
        return msgspec.msgpack.decode(self[key], type=shape)


def test_kept_look_ups_need_no_price_list(monkeypatch):
    def look_up():
        price_list.schedule_of.cache_clear()
        return price_list_date(), rates(Deployment("deepseek-v4-pro")), rates(Deployment("unheard-of"))

    keep_prices_in(Store())
    try:
        first = look_up()
        monkeypatch.delattr(price_list, "_load_price_list")
        assert look_up() == first
    finally:
        keep_prices_in(None)
    assert re.fullmatch(r"20\d\d-\d\d-\d\d", first[0])
