import pytest

from tests.builders import MARK, prose
from tests.every_format import records, written
from tests.make_samples import trace
from tests.watch.logs import run, save

FIRST = records(trace("litellm.jsonl"))[0]


def test_a_changed_tool_fails_the_check(capsys, tmp_path):
    path = save(tmp_path / "payloads.jsonl", trace("litellm.jsonl"))
    status, out, _ = run(capsys, "check", path, "--allow", "rewrite")
    assert (status, "ci_status" in out) == (1, True)


def test_a_call_to_anthropic_is_in_chat_form_and_keeps_its_markers(read):
    messages = [
        {"role": "system", "content": prose("system", 1500)},
        {"role": "user", "content": "Hi", "cache_control": MARK},
    ]
    usage = {"prompt_tokens": 1600, "prompt_tokens_details": {"cached_tokens": 0}, "cache_creation_input_tokens": 1597}
    call = {"model": "claude-sonnet-4-6", "api_base": "https://api.anthropic.com/v1/messages", "messages": messages}
    (verdict,), _ = read(written([FIRST | call | {"response": {"usage": usage}}]))
    request = verdict.request
    assert (request.host, len(request.head.system), len(request.history.markers)) == ("api.anthropic.com", 1, 1)
    assert (request.usage.prompt, request.usage.write) == (1600, 1597)


def test_a_responses_call(read):
    items = [
        {"role": "user", "content": "Hi"},
        {"type": "function_call", "call_id": "c", "name": "read", "arguments": "{}"},
    ]
    call = {"call_type": "aresponses", "messages": items, "model_parameters": {"instructions": "Be brief."}}
    (verdict,), _ = read(written([FIRST | call]))
    assert [node.segment.kind for node in verdict.served.tip.after(0)] == ["text", "text", "tool_use"]


def test_only_calls_that_reached_a_model_count(read):
    failed = {"status": "failure", "response": {}, "error_information": {"error_code": "429"}}
    verdicts, problems = read(
        written([FIRST | {"cache_hit": True}, FIRST | {"call_type": "aembedding"}, FIRST | failed])
    )
    assert ([each.request.status for each in verdicts], problems) == ([429], [])


@pytest.mark.parametrize(
    ("content", "reason"),
    [("redacted-by-litellm", "redacted"), ("a... (litellm_truncated skipped 90 chars) ...z", "cut a long string")],
)
def test_a_prompt_that_litellm_removed_is_reported(read, content, reason):
    verdicts, (problem,) = read(written([FIRST | {"messages": [{"role": "user", "content": content}]}]))
    assert (verdicts, reason in problem) == ([], True)


def test_a_model_call_of_a_type_that_is_not_read_is_reported(read):
    assert read(written([FIRST | {"call_type": "agenerate_content"}])) == (
        [],
        ["a call of the type agenerate_content is not read"],
    )


def test_spend_logs_are_refused_with_the_reason_even_in_a_folder(capsys, tmp_path):
    spent = {"request_id": "1", "spend": 0.1, "model": "gpt-5.4", "messages": "{}", "proxy_server_request": "{}"}
    save(tmp_path / "logs" / "spend.jsonl", written([spent]))
    status, _, err = run(capsys, "report", tmp_path / "logs")
    assert (status, "spend logs cut long strings" in err) == (2, True)
