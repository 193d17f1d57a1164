import json

import pytest

from inspector.logs import Log, streams_in
from inspector.tracker.reports import violations
from tests.builders import START
from tests.make_samples import trace, traced_calls
from tests.sample_traces import Call, batch, genai_attributes, langfuse_attributes, openinference_attributes, span

STORY = ["first", "append", "append", "rewrite", "tools"]
CALLS = [Call(*each) for each in enumerate(traced_calls("genai.otlp.jsonl"))]
CHAT_CALLS = [Call(*each) for each in enumerate(traced_calls("langfuse.otlp.jsonl"))]
NO_PROMPT = {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 5}


def edits(found):
    verdicts, problems = found
    return [each.edit for each in verdicts], problems


def spans(attributes_of, calls=CALLS):
    return [span(attributes_of(call), call.start) for call in calls]


def test_spans_without_markers_are_never_unmarked(tmp_path):
    def uncached(call):
        return genai_attributes(call) | {
            "gen_ai.usage.cache_read.input_tokens": 0,
            "gen_ai.usage.cache_creation.input_tokens": 0,
        }

    (path := tmp_path / "spans").write_bytes(batch("any", *spans(uncached, CALLS[:3])))
    log = Log(streams_in(str(path)))
    verdicts = list(log.read())
    assert len(verdicts) == 3 and "unmarked" not in [each.cause for each in verdicts]
    assert [each for verdict in verdicts for each in violations(verdict, log.tracker.memo)] == []


@pytest.mark.parametrize(("scope", "tools"), [("any", None), ("pydantic-ai", ())])
def test_missing_tools_are_not_logged_unless_the_library_always_logs_them(read, scope, tools):
    (verdict,), _ = read(batch(scope, span(genai_attributes(CALLS[0]) | {"gen_ai.tool.definitions": None}, START)))
    assert verdict.request.head.tools == tools


@pytest.mark.parametrize(("model", "read_tokens"), [("gpt-5.4", 0), ("qwen3", None)])
def test_pydantic_ai_leaves_out_a_zero(read, model, read_tokens):
    absent = dict.fromkeys(["gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_creation.input_tokens"])
    attributes = genai_attributes(CALLS[0]) | absent | {"gen_ai.request.model": model}
    (verdict,), _ = read(batch("pydantic-ai", span(attributes, START)))
    assert verdict.request.usage.read == read_tokens


def test_spans_are_judged_in_the_order_they_started_across_batches(tmp_path, read):
    lines = [batch("any", each) for each in reversed(spans(genai_attributes))]
    assert edits(read(b"".join(lines))) == (STORY, [])
    (path := tmp_path / "growing").write_bytes(lines[0])
    log = Log(streams_in(str(path)))
    assert (len(list(log.read())), log.outdated()) == (1, False)
    with path.open("ab") as file:
        file.write(lines[1])
    assert (len(list(log.read())), log.outdated()) == (1, True)


def inner(call, attributes, **more):
    return span(attributes, call.start + 0.1, call.end - 0.1, **more)


TWICE = {
    "the SDK's own span": lambda call: batch("com.anthropic.sdk.python", inner(call, NO_PROMPT, parentSpanId=f"o{call.number}")),
    "a child with the prompt": lambda call: batch("inner", inner(call, openinference_attributes(call), parentSpanId=f"o{call.number}")),
    "an unrelated span within": lambda call: batch("inner", inner(call, openinference_attributes(call))),
    "the same span again": lambda call: batch("outer", span(genai_attributes(call), call.start, name=f"o{call.number}")),
    "a span of a tool": lambda call: batch("outer", inner(call, {"gen_ai.operation.name": "execute_tool"})),
}  # fmt: skip


@pytest.mark.parametrize("other", TWICE.values(), ids=TWICE)
def test_a_call_counts_once(read, other):
    lines = [
        other(call) + batch("outer", span(genai_attributes(call), call.start, name=f"o{call.number}")) for call in CALLS
    ]
    assert edits(read(b"".join(lines))) == (STORY, [])


def test_parallel_calls_of_one_size_are_two(read):
    call = CALLS[0]
    verdicts, _ = read(batch("any", inner(call, genai_attributes(call)), span(genai_attributes(call), call.start)))
    assert len(verdicts) == 2


UNREADABLE = {
    "no content": (NO_PROMPT, "capture content"),
    "parts without content": (NO_PROMPT | {"gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text"}]}]}, "capture content"),
    "cut": (NO_PROMPT | {"gen_ai.input.messages": '[{"role": "us'}, "length limit"),
    "hidden": ({"openinference.span.kind": "LLM", "input.value": "__REDACTED__"}, "capture content"),
}  # fmt: skip


@pytest.mark.parametrize(("attributes", "reason"), UNREADABLE.values(), ids=UNREADABLE)
def test_a_span_without_its_prompt_is_reported_and_its_batch_is_read(read, attributes, reason):
    found, (problem,) = edits(read(batch("any", span(attributes, START), *spans(genai_attributes))))
    assert (found, reason in problem) == (STORY, True)


def test_a_failed_span(read):
    attributes = openinference_attributes(CALLS[0]) | {
        "output.value": None,
        "server.address": "llm.test",
        "server.port": 443,
    }
    (verdict,), _ = read(batch("any", span(attributes, START, status={"code": 2})))
    assert (verdict.request.failed, verdict.request.host) == (True, "llm.test")


def test_token_counts_stand_in_for_a_reply_that_was_dropped(read):
    counts = {"llm.token_count.prompt": 2000, "llm.token_count.prompt_details.cache_write": 1990, "output.value": None}
    (verdict,), _ = read(
        batch("any", span(openinference_attributes(CALLS[0]) | counts, START, droppedAttributesCount=52))
    )
    usage = verdict.request.usage
    assert (usage.prompt, usage.read, usage.write) == (2000, 0, 1990)


def flat(prefix, value):
    if not isinstance(value, dict | list):
        return {prefix: value}
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, each in pairs for key, leaf in flat(f"{prefix}.{name}", each).items()}


def framework_attributes(call):
    messages = [
        {"message": each | {"tool_calls": [{"tool_call": made} for made in each.get("tool_calls", ())]}}
        for each in call.body["messages"]
    ]
    return {
        "openinference.span.kind": "LLM",
        "llm.model_name": call.body["model"],
        # It resembles a body, and has no tools.
        "input.value": {"model": call.body["model"], "messages": call.body["messages"]},
        **flat("llm.input_messages", messages),
        **flat("llm.tools", [{"tool": {"json_schema": json.dumps(tool)}} for tool in call.body["tools"]]),
    }


def older_openllmetry_attributes(call):
    messages = [
        each | {"tool_calls": [made["function"] | {"id": made["id"]} for made in each.get("tool_calls", ())]}
        for each in call.body["messages"]
    ]
    functions = [
        tool["function"] | {"parameters": json.dumps(tool["function"]["parameters"])} for tool in call.body["tools"]
    ]
    return {"llm.request.type": "chat", **flat("gen_ai.prompt", messages), **flat("llm.request.functions", functions)}


def langchain_attributes(call):
    def made(each):
        return {"id": each["id"], "name": each["function"]["name"], "args": json.loads(each["function"]["arguments"])}

    messages = [each | {"tool_calls": [*map(made, each.get("tool_calls", ()))]} for each in call.body["messages"]]
    given = messages + [{"role": "tool", "content": tool} for tool in call.body["tools"]]
    prompt, read, _ = call.counts
    usage = {"input": prompt - read, "input_cache_read": read}
    return langfuse_attributes(call) | {
        "langfuse.observation.input": given,
        "langfuse.observation.usage_details": usage,
    }


@pytest.mark.parametrize("attributes_of", [framework_attributes, older_openllmetry_attributes, langchain_attributes])
def test_other_shapes_of_a_prompt(read, attributes_of):
    found = read(batch("any", *spans(attributes_of, CHAT_CALLS)))
    assert edits(found) == (STORY, [])
    calls = [node.segment.name for node in found[0][-1].served.tip.after(0) if node.segment.kind == "tool_use"]
    assert len(calls) == 4 and all(calls)


def test_langfuses_own_counts_exclude_what_was_read(read):
    verdicts, _ = read(batch("any", *spans(langchain_attributes, CHAT_CALLS)))
    assert [(each.served.prompt, each.served.read) for each in verdicts] == [call.counts[:2] for call in CHAT_CALLS]


def test_a_flattened_prompt_that_lost_attributes_is_not_compared(read):
    verdicts, (problem,) = read(
        batch("any", span(framework_attributes(CHAT_CALLS[0]), START, droppedAttributesCount=3))
    )
    assert (verdicts, "OTEL_ATTRIBUTE_COUNT_LIMIT" in problem) == ([], True)


def test_structured_attributes(read):
    def pairs(**fields):
        return {"kvlistValue": {"values": [{"key": key, "value": value} for key, value in fields.items()]}}

    part = pairs(type={"stringValue": "text"}, content={"stringValue": "Hello"})
    message = pairs(role={"stringValue": "user"}, parts={"arrayValue": {"values": [part]}})
    found = span(NO_PROMPT, START)
    found["attributes"].append({"key": "gen_ai.input.messages", "value": {"arrayValue": {"values": [message]}}})
    (verdict,), _ = read(batch("any", found))
    assert verdict.served.tip.segment.preview == "Hello"


def test_one_pretty_printed_batch(read):
    resources = [json.loads(line)["resourceSpans"][0] for line in trace("genai.otlp.jsonl").splitlines()]
    assert edits(read(json.dumps({"resourceSpans": resources}, indent=2).encode())) == (STORY, [])
