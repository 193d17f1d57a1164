import json

import anthropic
import pytest

from inspector.record import LogWriter
from inspector.tracker import Tracker
from tests.builders import body, prose, said

CHAT = {"model": "claude-sonnet-4-6", "messages": [{"role": "system", "content": prose("rules", 2000)}, *said("abc")]}
DECLARED = [{"function_declarations": [{"name": "read"}]}]
MCP = {"type": "mcp", "server_label": "docs", "server_url": "https://example.test/mcp"}


def key(request):
    return Tracker().track(request).key


def weather(city: str, unit=object()):  # noqa: B008
    """Look it up."""


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [
        (body("a") | {"thinking": anthropic.NOT_GIVEN, "tool_choice": anthropic.omit, "timeout": object()}, body("a")),
        ({"model": "m", "messages": said("a"), "extra_body": {"system": "s"}}, {"messages": said("a"), "system": "s"}),
        ({"messages": [{"role": "user", "content": "a\ud83d"}]}, {"messages": [{"role": "user", "content": "a\ufffd"}]}),
        ({"modelId": "m", "body": json.dumps(body("a", anthropic_version="1"))}, body("a")),
        (
            {"contents": ["a", {"text": "b"}], "config": {"system_instruction": "s", "tools": DECLARED, "http_options": {"timeout": 1}}},
            {"contents": [{"parts": [{"text": "a"}, {"text": "b"}]}], "systemInstruction": {"parts": {"text": "s"}}, "tools": DECLARED},
        ),
        (
            {"contents": "a", "config": {"tools": [weather]}},
            {"contents": "a", "tools": [{"functionDeclarations": [{"name": "weather", "description": "Look it up.", "parameters": "city: str, unit"}]}]},
        ),
    ],
    ids=["sentinels", "extra_body", "lone surrogate", "invoke_model", "config", "function"],
)  # fmt: skip
def test_the_tracker_and_the_writer_take_arguments_as_the_sdk_sends_them(tmp_path, arguments, sent):
    writer = LogWriter(tmp_path)
    assert writer.append(arguments)
    logged = json.dumps(json.loads(writer.path.read_text())["request"])
    assert key(arguments) == key(logged) == key(sent)


def test_betas_are_a_setting_in_any_order():
    one, other = (Tracker().track(body("a", betas=betas)).request.settings for betas in (["x", "y"], ["y", "x"]))
    assert one == other == (("betas", "x,y"),)


def test_an_mcp_servers_credentials_are_never_shown_and_its_key_is_the_released_one():
    server = MCP | {"server_url": "https://example.test/Hidden1/mcp?k=1", "authorization": "Hidden2"}
    tracker = Tracker()
    verdict = tracker.track({"model": "gpt-5", "input": "a", "tools": [server]})
    segment = verdict.request.head.tip.segment
    assert verdict.key == "e276faa56eb2de0bbcc93f7ca5015ba61b62c525e4ce88d23d3343bd9dabf6b8"
    assert "Hidden" not in tracker.memo.text(segment) + segment.preview


def test_an_mcp_servers_secret_path_is_never_shown_but_its_change_is():
    tracker = Tracker()
    for secret in ("Hidden1", "Hidden2"):
        verdict = tracker.track(
            {"input": said("abc"), "tools": [MCP | {"server_url": f"https://example.test/{secret}/mcp"}]}, session="s"
        )
    assert verdict.edit == "tools"
    assert "Hidden" not in tracker.memo.text(verdict.request.head.tip.segment)


@pytest.mark.parametrize(
    ("points", "marked"),
    [
        ([{"location": "message", "role": "system"}], [(1, 300)]),
        ([{"location": "message", "index": 0}, {"location": "message", "index": "-1"}], [(1, 300), (4, 300)]),
        ([{"location": "message", "role": "user", "control": {"ttl": "1h"}}], [(2, 3600), (4, 3600)]),
        ([{"location": "message", "index": 9}, {"location": "tool_config"}], []),
    ],
)
def test_litellms_injection_points_are_markers(points, marked):
    served = Tracker().track(CHAT | {"cache_control_injection_points": points}).served
    assert [(node.depth, lifetime) for node, lifetime in served.markers] == marked
