import json

import pytest

from inspector.tracker import Tracker
from inspector.tracker.dialects import assemble
from inspector.tracker.dialects.replies import final_text
from tests.builders import said

CHAT = {"model": "m", "messages": said("a")}
RESPONSES = {"model": "gpt-5.4", "input": "a"}
GEMINI = {"contents": "a"}


def usage_of(request, response, url=""):
    return Tracker().track(request, response, url=url).request.usage


def events(*each):
    return assemble("".join(f"data: {json.dumps(event)}\n\n" for event in each).encode())


def one_pass(kind, tokens, **more):
    return {"type": kind, "input_tokens": tokens, "output_tokens": 1, **more}


CASES = {
    "Kimi's stream": (CHAT, events({"choices": [{"delta": {}, "usage": {"prompt_tokens": 100, "cached_tokens": 64}}]}), (100, 64, None, None)),
    "Groq's stream": (CHAT, events({"choices": [], "x_groq": {"usage": {"prompt_tokens": 100, "queue_time": 1}}}), (100, 0, None, None)),
    "Mistral": (CHAT, {"usage": {"prompt_tokens": 100, "num_cached_tokens": 64, "completion_tokens": 7}}, (100, 64, None, 7)),
    "Qwen's writes": (CHAT, {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 0, "cache_creation_input_tokens": 90}}}, (100, 0, 90, None)),
    "a gateway's filler zero": (CHAT, {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 0}, "prompt_cache_hit_tokens": 64}}, (100, 64, None, None)),
    "a gateway's uncached count": (CHAT, {"usage": {"prompt_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 5}}, (100, 90, 5, None)),
    "a write without a read": (CHAT, {"usage": {"input_tokens": 5, "cache_creation_input_tokens": 95}}, (100, 0, 95, None)),
    "reasoning counted apart": (CHAT, {"usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 110, "completion_tokens_details": {"reasoning_tokens": 3}}}, (100, None, None, 10)),
    "reasoning counted within": (CHAT, {"usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107, "completion_tokens_details": {"reasoning_tokens": 3}}}, (100, None, None, 7)),
    "llama.cpp's timings alone": (CHAT, {"timings": {"cache_n": 64, "prompt_n": 36, "predicted_n": 7}}, (100, 64, None, 7)),
    "Ollama's stream": (CHAT, assemble(b'{"message": {"content": "a"}, "done": false}\n{"done": true, "prompt_eval_count": 100, "prompt_eval_cached_count": 64, "eval_count": 7}\n'), (100, 64, None, 7)),
    "Bedrock's metrics alone": (CHAT, {"amazon-bedrock-invocationMetrics": {"inputTokenCount": 36, "cacheReadInputTokenCount": 64, "outputTokenCount": 7}}, (100, 64, None, 7)),
    "Converse with nothing cached": (CHAT, {"usage": {"inputTokens": 100, "outputTokens": 7}}, (100, 0, None, 7)),
    "Gemini's thoughts": (GEMINI, {"usage_metadata": {"prompt_token_count": 100, "candidates_token_count": 7, "thoughts_token_count": 3}}, (100, 0, None, 10)),
    "an Interaction's stream": (RESPONSES, events({"event_type": "interaction.completed", "interaction": {"usage": {"total_input_tokens": 100, "total_cached_tokens": 64, "total_output_tokens": 7, "total_thought_tokens": 3}}}), (100, 64, None, 10)),
}  # fmt: skip


@pytest.mark.parametrize(("request_body", "response", "counts"), CASES.values(), ids=CASES)
def test_usage_is_found_wherever_a_server_puts_it(request_body, response, counts):
    usage = usage_of(request_body, response)
    assert (usage.prompt, usage.read, usage.write, usage.output) == counts


def test_the_price_list_reads_the_usage_of_other_providers():
    response = {"usage": {"tokens": {"input_tokens": 100, "output_tokens": 7}, "cached_tokens": 64}}
    usage = usage_of(CHAT, response, "https://api.cohere.com/v2/chat")
    assert (usage.prompt, usage.read, usage.output) == (100, 64, 7)


@pytest.mark.parametrize(
    ("reported", "read"), [([None, 64, None], [None, 64, 0]), ([0, 64, None], [0, 64, None]), ([None] * 2, [None] * 2)]
)
def test_silence_is_zero_from_a_server_that_reports_only_hits(reported, read):
    tracker = Tracker()
    responses = [{"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": n}}} for n in reported]
    assert [tracker.track(CHAT, response).request.usage.read for response in responses] == read


@pytest.mark.parametrize(
    ("item", "summed"),
    [
        ({"type": "tool_search_call", "execution": "server"}, True),
        ({"type": "tool_search_call", "execution": "client"}, False),
        ({"type": "image_generation_call"}, True),
        ({"type": "function_call"}, False),
    ],
)
def test_a_hosted_tool_adds_up_several_passes(item, summed):
    assert usage_of(RESPONSES, {"output": [item], "usage": {"input_tokens": 100}}).summed is summed


def test_an_advisors_pass_is_kept_beside_the_counts():
    passes = [one_pass("message", 50), one_pass("advisor_message", 70, model="big"), one_pass("message", 50)]
    usage = usage_of(CHAT, {"usage": {"input_tokens": 100, "iterations": passes}})
    assert (usage.prompt, usage.summed) == (100, True)
    assert [(model, each.prompt) for model, each in usage.extra_passes] == [("big", 70)]


def test_a_compacting_call_is_measured_by_the_pass_that_read_its_prompt():
    passes = [one_pass("compaction", 10, cache_read_input_tokens=990), one_pass("message", 100)]
    usage = usage_of(CHAT, {"usage": {"input_tokens": 100, "iterations": passes}})
    assert (usage.prompt, usage.read, usage.extra_passes[0][1].prompt) == (1000, 990, 100)


@pytest.mark.parametrize(
    ("kinds", "reason"),
    [(["thinking_mismatch_allowed"], None), (["thinking_mismatch_allowed", "thinking_dropped"], "thinking_dropped")],
)
def test_only_a_change_that_was_made_is_a_diagnosis(kinds, reason):
    found = Tracker().track(CHAT, {"input_transformations": [{"type": kind} for kind in kinds]}).request.diagnosis
    assert (found and found.reason) == reason


TEXT = {"type": "text", "text": "So far"}


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ({"content": [{"type": "thinking", "thinking": "Hm"}, TEXT]}, "So far"),
        ({"content": [TEXT, {"type": "tool_use"}]}, ""),
        ({"choices": [{"message": {"content": "So far", "tool_calls": None}}]}, "So far"),
        ({"choices": [{"message": {"content": "So far", "tool_calls": [{}]}}]}, ""),
        ({"output": [{"type": "reasoning", "content": [TEXT]}, {"type": "message", "content": [TEXT]}]}, "So far"),
        ({"output": {"message": {"content": [{"text": "So"}, {"text": "far"}]}}}, "So\nfar"),
        ({"candidates": [{"content": {"parts": [{"text": "Hm", "thought": True}, {"text": "So far"}]}}]}, "So far"),
        (events({"event_type": "step.start", "index": 0, "step": {"type": "model_output"}}, *({"event_type": "step.delta", "index": 0, "delta": TEXT | {"text": text}} for text in ("So ", "far"))), "So far"),
        (events(*({"choices": [{"delta": {"content": half}}]} for half in "\ud83d\ude00\ud83d")), "😀\ufffd"),
    ],
)  # fmt: skip
def test_a_replys_text_is_found_in_every_api(response, text):
    assert final_text(response) == text


def test_silence_is_zero_from_a_provider_known_to_report_only_hits():
    assert usage_of(CHAT, {"usage": {"prompt_tokens": 100}}, "https://api.moonshot.ai/v1/chat/completions").read == 0
