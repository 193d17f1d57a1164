import json

import pytest

from inspector.tracker import MalformedRequest, Place, Tracker
from tests.builders import MARK, body, prose, said, tool, tool_turn

CONVERSE = "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6-v1%3A0/converse"
GEMINI = "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-flash:generateContent"


def key(request):
    return Tracker().track(request).key


def plain(**changes):
    return body([*said("a"), *tool_turn("one")], mark=None) | changes


def altered(change):
    request = plain()
    change(request)
    return request


def call(request):
    return request["messages"][1]["content"][0]


@pytest.mark.parametrize(
    "same",
    [
        json.dumps(plain(), indent=2, ensure_ascii=True),
        body([*said("a"), *tool_turn("one")]),
        plain(system=prose("system", 1500), max_tokens=7, metadata={"user_id": "x"}),
        altered(lambda r: r["messages"][0].update(content=prose("a"))),
        altered(lambda r: r["messages"][1].update(content=[dict(reversed(call(r).items()))])),
        altered(lambda r: r["messages"][2]["content"][0].update(content=[{"type": "text", "text": prose("one", 800)}])),
        altered(lambda r: r["messages"][2]["content"][0].update(is_error=False)),
        altered(lambda r: r["tools"].insert(0, tool("later") | {"defer_loading": True})),
        altered(lambda r: r["system"].insert(0, {"type": "text", "text": "x-anthropic-billing-header: cch=1;"})),
    ],
)
def test_not_content(same):
    assert key(same) == key(plain())


@pytest.mark.parametrize(
    "change",
    [
        lambda r: call(r)["input"].update(cache_control=MARK),
        lambda r: r["messages"][2]["content"][0].update(is_error=True),
        lambda r: r["tools"][0].update(input_schema=dict(reversed(r["tools"][0]["input_schema"].items()))),
        lambda r: r["system"].append({"type": "text", "text": "x-anthropic-billing-header: cch=1;"}),
        lambda r: r["messages"][0]["content"][0].update(novel_field=1),
    ],
)
def test_content(change):
    assert key(altered(change)) != key(plain())


def test_huge_integers_are_not_rounded():
    one, other = (altered(lambda r, n=n: call(r)["input"].update(n=2**70 + n)) for n in (0, 1))
    assert key(one) != key(other)


def test_split_and_merged_turns_have_one_key():
    first, second = said("a")[0], said("b")[0]
    merged = {"role": "user", "content": first["content"] + second["content"]}
    assert key(body([first, second])) == key(body([merged]))


def test_base64_and_signatures_are_not_text():
    blocks = [
        {"type": "image", "source": {"type": "base64", "data": "QUJD" * 250_000}},
        {"type": "thinking", "thinking": "", "signature": "QUJD" * 250_000},
    ]
    assert (
        Tracker().track({"model": "claude-opus-5", "messages": [{"role": "user", "content": blocks}]}).served.prompt
        < 2500
    )


def test_chat_places_count_in_the_messages_array():
    def chat(system, names):
        return {"model": "gpt-5", "messages": [{"role": "system", "content": system}, *said(names)]}

    tracker = Tracker()
    tracker.track(chat("one", "abc"))
    assert tracker.track(chat("one", "xbc")).at == Place("messages", 1)
    assert tracker.track(chat("two", "xbc")).at == Place("system", 0)


@pytest.mark.parametrize(
    ("request_body", "response", "counts"),
    [
        (plain(), {"usage": {"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 5}}, (100, 90, 5)),
        (plain(), {"usage": {"input_tokens": 5, "cache_read_input_tokens": None}}, (5, None, None)),
        (plain(), {"usage": {"prompt_tokens": 100, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 5}}, (100, 90, 5)),
        ({"messages": said("a")}, {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 64}}}, (100, 64, None)),
        ({"messages": said("a")}, {"usage": {"prompt_tokens": 100, "prompt_cache_hit_tokens": 64}}, (100, 64, None)),
        ({"messages": said("a")}, {"usage": {"prompt_tokens": 100}}, (100, None, None)),
        ({"messages": said("a")}, {"usage": {"prompt_tokens": 100, "queue_time": 0.1}}, (100, 0, None)),
        ({"input": "a"}, {"usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 64}}}, (100, 64, None)),
        ({"contents": "a"}, {"usageMetadata": {"promptTokenCount": 100}}, (100, 0, None)),
        ({"messages": said("a")}, {"usage": {"inputTokens": 5, "cacheReadInputTokenCount": 95}}, (100, 95, None)),
    ],
)  # fmt: skip
def test_usage(request_body, response, counts):
    usage = Tracker().track(request_body, response).request.usage
    assert (usage.prompt, usage.read, usage.write) == counts


def test_a_cache_point_is_a_marker_and_not_a_block():
    def converse(names):
        messages = [{"role": m["role"], "content": [{"text": m["content"][0]["text"]}]} for m in said(names, 900)]
        messages[-1]["content"].append({"cachePoint": {"type": "default"}})
        return {"messages": messages}

    tracker = Tracker()
    tracker.track(converse("abc"), url=CONVERSE)
    verdict = tracker.track(converse("abcde"), url=CONVERSE)
    assert (verdict.edit, verdict.boundary, verdict.served.route.rules.assumed) == (
        "append",
        ("messages", 2, None),
        False,
    )
    assert verdict.cost_usd > 0


def test_gemini_reads_both_spellings():
    camel = {
        "systemInstruction": {"parts": [{"text": "s"}]},
        "contents": [{"parts": [{"functionCall": {"name": "f"}}]}],
    }
    snake = {"system_instruction": "s", "contents": [{"parts": [{"function_call": {"name": "f"}, "text": None}]}]}
    assert key(camel) == key(snake)
    assert Tracker().track(camel, url=GEMINI).request.model == "gemini-2.5-flash"


def test_a_thread_is_rebuilt_from_its_parent():
    tracker, (reply, answer) = Tracker(), tool_turn("one")
    tracker.track(body("a", thread={"type": "create"}), {"id": "m1", "content": reply["content"]})
    delta = {
        "model": "claude-sonnet-4-6",
        "thread": {"type": "continue", "previous_message_id": "m1"},
        "messages": [answer],
    }
    verdict = tracker.track(delta)
    assert (verdict.edit, verdict.key, verdict.boundary) == ("append", key(plain()), ("messages", 0, None))


@pytest.mark.parametrize("output_logged", [True, False])
def test_previous_response_id_then_everything_again(output_logged):
    tracker, head = Tracker(), {"model": "gpt-5", "instructions": prose("rules", 2000)}
    items = [{"role": message["role"], "content": message["content"][0]["text"]} for message in said("abcde")]
    tracker.track(head | {"input": items[:1]}, {"id": "r1", **({"output": items[1:2]} if output_logged else {})})
    delta = tracker.track(head | {"previous_response_id": "r1", "input": items[2:3]})
    again = tracker.track(head | {"input": items})
    assert (delta.edit, again.edit, again.cause) == ("append", "append", None)


def test_a_missing_parent_is_not_logged_and_never_a_delete():
    tracker = Tracker()
    tracker.track({"model": "gpt-5", "input": said("abc")})
    verdict = tracker.track({"model": "gpt-5", "previous_response_id": "gone", "input": "more"})
    assert (verdict.edit, verdict.cause) == ("first", None)
    assert "not logged" in verdict.summary


def test_content_before_a_compaction_block_is_ignored():
    tracker, summary = Tracker(), {"role": "assistant", "content": [{"type": "compaction", "content": "So far..."}]}
    tracker.track(body("abcde"), session="s")
    verdict = tracker.track(body([*said("abcde"), summary, *said("f")]), session="s")
    assert (verdict.edit, verdict.served.tip.position, verdict.request.history.depth) == ("compaction", 6, 2)


@pytest.mark.parametrize(
    "broken",
    [{}, {"messages": "a"}, {"messages": [1]}, {"messages": [{"content": "a"}]}, {"messages": [{"role": "user", "content": 1}]}, "{"],
)  # fmt: skip
def test_a_malformed_body_is_refused(broken):
    with pytest.raises(MalformedRequest):
        Tracker().track(broken)


def test_an_interaction_continues_its_parent():
    tracker, head = Tracker(), {"model": "gemini-3.8-flash", "system_instruction": "Be brief."}
    tracker.track(head | {"input": "a"}, {"id": "i1"})
    response = {"usage": {"total_input_tokens": 90, "total_cached_tokens": 0}}
    verdict = tracker.track(head | {"previous_interaction_id": "i1", "input": "b"}, response)
    assert (verdict.edit, verdict.served.prompt, verdict.reported) == ("append", 90, True)


def test_a_role_that_is_not_text_is_refused():
    with pytest.raises(MalformedRequest, match="role"):
        Tracker().track({"model": "gpt-5", "input": [*said("a"), {"role": 1, "content": "a"}]})


def test_a_malformed_body_that_the_provider_refused_is_a_failed_request():
    assert Tracker().track({"model": "m", "messages": [{"content": "a"}]}, {"status": 400}).request.failed


@pytest.mark.parametrize("how", ["stored", "resent", "endpoint"])
def test_a_history_that_the_server_compacted_starts_at_its_summary(how):
    tracker, summary = Tracker(), {"type": "compaction", "encrypted_content": "QUJD"}
    head = {"model": "gpt-5.4", "instructions": prose("rules", 2000)}
    if how != "endpoint":
        head["context_management"] = [{"type": "compaction"}]
    url = "https://api.openai.com/v1/responses"
    tracker.track(
        head | {"input": said("abc")},
        {"id": "r1", "output": [summary]},
        url=url + ("/compact" if how == "endpoint" else ""),
    )
    rest = (
        {"input": [*said("abc"), summary, *said("d")]}
        if how == "resent"
        else {"input": said("d"), "previous_response_id": "r1"}
    )
    verdict = tracker.track(head | rest, url=url)
    assert (verdict.edit, verdict.request.history.depth) == ("compaction", 2)


def test_an_interactions_steps_are_prompts_replies_and_results():
    steps = [
        {"type": "user_input", "content": [{"type": "text", "text": "Which?"}]},
        {"type": "function_call", "id": "c1", "name": "read", "arguments": {}},
        {"type": "function_result", "call_id": "c1", "result": "This"},
    ]
    prompt, call, result = (node.segment for node in Tracker().track({"input": steps}).served.tip.after(0))
    assert (prompt.is_prompt, prompt.preview) == (True, "Which?")
    assert (result.kind, result.call) == ("tool_result", call.call)
