import pytest

from inspector.tracker import RuleBook, Tracker
from tests.builders import MARK, prose, said

DASHSCOPE = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions"
PROFILE = "https://bedrock-runtime.eu-west-1.amazonaws.com/model/q7k2/converse"
MARKED = [{"role": "user", "content": [{"type": "text", "text": "a", "cache_control": MARK}]}]


@pytest.mark.parametrize(
    ("request_body", "url", "family"),
    [
        ({"model": "qwen3-coder-plus", "messages": MARKED}, "https://openrouter.ai/api/v1", "marked"),
        ({"model": "qwen3-coder-plus", "messages": said("a")}, DASHSCOPE, "qwen"),
        ({"model": "kimi-k2.5", "messages": MARKED}, DASHSCOPE, "marked"),
        ({"model": "kimi-k2.5", "messages": MARKED}, "https://api.moonshot.ai/anthropic/v1/messages", "other"),
        ({"messages": [{"role": "user", "content": [{"text": "a"}, {"cachePoint": {}}]}]}, PROFILE, "marked"),
        ({"model": "gemini-2.5-pro", "contents": "a", "config": {"cached_content": "c/1"}}, "", "stored"),
    ],
)
def test_a_request_chooses_between_a_providers_caches(request_body, url, family):
    assert Tracker().track(request_body, url=url).served.route.rules.family == family


def test_stored_content_that_is_read_whole_is_no_miss_however_long_the_pause():
    tracker = Tracker()
    for turn, names in enumerate(("a", "abc")):
        contents = [
            {"role": message["role"], "parts": [{"text": prose(name, 50)}]}
            for name, message in zip(names, said(names), strict=True)
        ]
        usage = {"promptTokenCount": 20_300 + 100 * turn, "cachedContentTokenCount": 20_000}
        request = {"model": "gemini-2.5-pro", "cachedContent": "c/1", "contents": contents}
        verdict = tracker.track(request, {"usageMetadata": usage}, time=1e9 + 9000 * turn)
    assert (verdict.cause, verdict.served.predicted) == (None, 20_000)


@pytest.mark.parametrize(("retention", "cause"), [("in_memory", "expired"), ("24h", "unexplained")])
def test_the_retention_asked_for_sets_the_usual_lifetime(retention, cause):
    tracker = Tracker()
    for turn, names in enumerate(("a", "abc")):
        request = {"model": "gpt-5.4", "input": said(names), "prompt_cache_retention": retention}
        usage = {"input_tokens": 20_000 + 100 * turn, "input_tokens_details": {"cached_tokens": 0}}
        verdict = tracker.track(request, {"usage": usage}, time=1e9 + 900 * turn)
    assert verdict.cause == cause


@pytest.mark.parametrize(
    ("host", "kind"),
    [("gpu-box:8000", "local"), ("vllm.ml.svc", "local"), ("100.64.0.7", "local"), ("[::1]:80", "local"), ("a.test", "automatic")],
)  # fmt: skip
def test_an_unknown_model_on_a_private_address_is_self_hosted(host, kind):
    assert RuleBook().rules("shop-chat", host).kind == kind
