"""Where calls go. Providers' own addresses are only worked out here, and never called."""

import urllib.request

import anthropic
import openai
import pytest

from inspector.record import LogWriter
from inspector.record.proxy import Plan, Proxy

A, O, G = "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"  # noqa: E741
SUFFIXES = {A: "/v1/messages", O: "/responses", G: "/v1beta/models"}
DEFAULTS = {
    A: "https://api.anthropic.com/v1/messages",
    O: "https://api.openai.com/v1/responses",
    G: "https://generativelanguage.googleapis.com/v1beta/models",
}
LOCAL = {
    A: "http://localhost:9/v1/messages",
    O: "http://localhost:9/v1/responses",
    G: "http://localhost:9/v1beta/models",
}
PROMPT = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}


def reached(plan, variable, suffix):
    upstream, path = plan.routes.destination(plan.variables("")[variable] + suffix, False)
    return str(upstream.locate(path, ""))


@pytest.mark.parametrize(
    ("upstreams", "environment", "differences"),
    [
        ([], {}, {}),
        ([], {A: "", O: "https://a.test/x"}, {O: "https://a.test/x/responses"}),
        (["https://api.anthropic.com"], {}, {}),
        (["https://api.anthropic.com/v1/"], {}, {}),
        (["https://api.openai.com"], {}, {}),
        (["https://api.openai.com/v1"], {}, {}),
        (["openai=https://api.openai.com"], {}, {}),
        (["https://generativelanguage.googleapis.com/v1beta"], {}, {}),
        (["http://localhost:9"], {}, LOCAL),
        (["http://localhost:9/v1"], {}, LOCAL),
        (["http://localhost:9"], {O: "https://a.test/v1"}, LOCAL | {O: "https://a.test/v1/responses"}),
        (["https://a.test"], {O: "https://a.test/v1"}, {O: "https://a.test/v1/responses"}),
        (["openai=https://b.test/v2", "gemini=https://c.test"], {O: "https://a.test"}, {O: "https://b.test/v2/responses", G: "https://c.test/v1beta/models"}),
    ],
)  # fmt: skip
def test_each_provider_goes_where_it_would_have_gone(tmp_path, upstreams, environment, differences):
    plan = Plan(upstreams, environment, tmp_path)
    assert plan.unnamed_is_claimed
    assert {name: reached(plan, name, suffix) for name, suffix in SUFFIXES.items()} == DEFAULTS | differences


@pytest.mark.parametrize("upstreams", [[], ["https://api.anthropic.com"], ["anthropic=https://api.anthropic.com/v1"]])
@pytest.mark.parametrize("suffix", ["/messages", "/v1/messages"])
def test_anthropics_own_address_serves_clients_that_add_v1_and_those_that_do_not(tmp_path, upstreams, suffix):
    assert reached(Plan(upstreams, {}, tmp_path), A, suffix) == DEFAULTS[A]


@pytest.mark.parametrize(
    ("upstream", "environment"),
    [
        ("https://a.test/v1", {}),
        ("https://api.openai.com/v1", {O: "https://a.test/v1"}),
        ("https://generativelanguage.googleapis.com/v1beta/openai", {}),
    ],
)
def test_an_upstream_that_no_provider_claims_needs_a_name(tmp_path, upstream, environment):
    assert not Plan([upstream], environment, tmp_path).unnamed_is_claimed


def test_without_a_command_the_printed_variables_lead_to_the_upstream_that_was_given(tmp_path):
    plan = Plan(["https://a.test/v1"], {A: "https://b.test"}, tmp_path)
    plan.offer_unnamed_to_all()
    assert reached(plan, O, "/responses") == "https://a.test/v1/responses"
    assert reached(plan, A, "/v1/messages") == "https://b.test/v1/messages"


@pytest.mark.parametrize(
    ("dotenv", "environment", "left"),
    [
        ('export OPENAI_BASE_URL="https://a.test/v1"\r\n', {}, True),
        ("\ufeffOPENAI_API_BASE = https://a.test/v1 # ours", {}, True),
        ("", {"OPENAI_API_BASE": "https://a.test/v1"}, True),
        ("", {O: "a.test"}, True),
        ("# OPENAI_BASE_URL=https://a.test/v1\nOPENAI_BASE_URL=\n", {}, False),
        ("OPENAI_BASE_URL=https://api.openai.com/v1", {}, False),
    ],
)
def test_a_variable_is_left_alone_where_setting_it_would_divert_calls(tmp_path, dotenv, environment, left):
    (tmp_path / ".env").write_text(dotenv, "utf-8")
    plan = Plan([], environment, tmp_path / "below")
    assert (O not in plan.variables(""), len(plan.left_alone)) == (left, left)


def test_a_frameworks_own_variable_gets_a_route(tmp_path):
    plan = Plan([], {"ANTHROPIC_API_URL": "https://a.test"}, tmp_path)
    assert reached(plan, "ANTHROPIC_API_URL", "/v1/messages") == "https://a.test/v1/messages"


def test_a_variable_left_over_from_an_earlier_run_counts_as_unset(tmp_path):
    plan = Plan([], {A: "http://127.0.0.1:8787/to/anthropic"}, tmp_path, port=8787)
    assert reached(plan, A, "/v1/messages") == DEFAULTS[A]


@pytest.mark.parametrize(
    ("upstreams", "environment", "expected"),
    [
        ([], {}, "true"),
        (["https://api.anthropic.com"], {}, "true"),
        ([], {"ENABLE_TOOL_SEARCH": "false"}, None),
        ([], {A: "https://a.test"}, None),
        (["http://localhost:9"], {}, None),
    ],
)
def test_claude_code_keeps_the_tool_search_that_it_would_have_had(tmp_path, upstreams, environment, expected):
    assert Plan(upstreams, environment, tmp_path).variables("").get("ENABLE_TOOL_SEARCH") == expected


def anthropic_sdk(base):
    with anthropic.Anthropic(base_url=base, api_key="k") as client:
        client.messages.create(**PROMPT, max_tokens=9)


def ai_sdk(base):
    """As OpenCode and the Vercel AI SDK call Anthropic."""
    urllib.request.urlopen(base.rstrip("/") + "/messages", b'{"messages": []}').read()


def openai_sdk(base):
    with openai.OpenAI(base_url=base, api_key="k") as client:
        client.responses.create(model="m", input="Hi")


def azure_sdk(base):
    with openai.AzureOpenAI(base_url=base, api_key="k", api_version="2026-01-01") as client:
        client.chat.completions.create(**PROMPT)


def genai_sdk(base):
    urllib.request.urlopen(base.rstrip("/") + "/v1/models/m:generateContent", b'{"contents": []}').read()


@pytest.mark.parametrize("given_by", ["variable", "name", "bare"])
@pytest.mark.parametrize(
    ("name", "client", "path"),
    [
        ("anthropic", anthropic_sdk, ""),
        ("anthropic", anthropic_sdk, "/v1/team/anthropic/"),
        ("anthropic", ai_sdk, "/v1"),
        ("anthropic", ai_sdk, "/gateway/anthropic"),
        ("openai", openai_sdk, "/v1/"),
        ("openai", openai_sdk, "/backend-api/codex"),
        ("openai", openai_sdk, "/v1beta/openai/"),
        ("openai", openai_sdk, "/openai/deployments/shop"),
        ("openai", azure_sdk, "/openai"),
        ("gemini", genai_sdk, ""),
        ("gemini", genai_sdk, "/gateway/google"),
    ],
)
def test_the_upstream_sees_what_it_would_have_seen(provider, tmp_path, given_by, name, client, path):
    base = provider.url + path
    variable = {"anthropic": A, "openai": O, "gemini": G}[name]
    upstreams = {"variable": [], "name": [f"{name}={base}"], "bare": [base]}[given_by]
    plan = Plan(upstreams, {variable: base} if given_by == "variable" else {}, tmp_path)
    client(base)
    with Proxy(plan.routes, LogWriter(tmp_path)) as proxy:
        client(plan.variables(proxy.url)[variable])
    direct, recorded = ((path, body) for path, _, body in provider.calls)
    assert (recorded, proxy.calls_logged) == (direct, 1)
