import json

import pytest

from inspector.logs import Log, streams_in
from tests.make_samples import trace

USAGE = json.dumps({"inputTokens": {"total": 3000, "cacheRead": 2048}, "outputTokens": {"total": 9}})


def generations(*steps):
    return json.dumps({"runs": [], "steps": [{"run_id": "r", "output": "{}", **step} for step in steps]}).encode()


def test_a_running_step_waits_and_is_read_once_it_ends(tmp_path):
    steps = json.loads(trace("generations.json"))["steps"]
    running = steps[1] | dict.fromkeys(["raw_request", "raw_response", "raw_chunks", "output"])
    (path := tmp_path / "generations.json").write_bytes(generations(steps[0], running))
    log = Log(streams_in(str(path)))
    assert (len(list(log.read(final=True))), log.problems) == (1, [])
    path.write_bytes(generations(*steps[:2]))
    assert (log.outdated(), len(list(Log(streams_in(str(path))).read()))) == (True, 2)


def test_a_body_given_as_text_whose_model_is_in_the_url(read):
    sent = json.dumps({"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]})
    step = {
        "provider": "google.generative-ai",
        "model_id": "gemini-2.5-pro",
        "raw_request": json.dumps(sent),
        "usage": USAGE,
    }
    (verdict,), _ = read(generations(step))
    assert (verdict.request.model, verdict.served.prompt, verdict.served.read) == ("gemini-2.5-pro", 3000, 2048)


@pytest.mark.parametrize("sends_own_form", [True, False], ids=["the gateway", "no body"])
def test_the_sdks_own_form_stands_in_for_a_missing_body(read, sends_own_form):
    def step(*results):
        prompt = [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Go"}]},
        ]
        for number, result in enumerate(results):
            call = {"toolCallId": f"c{number}", "toolName": "read"}
            prompt.append({"role": "assistant", "content": [{"type": "tool-call", "input": {}, **call}]})
            prompt.append({"role": "tool", "content": [{"type": "tool-result", "output": {"value": result}, **call}]})
        prompt[-1]["content"][-1]["providerOptions"] = {"anthropic": {"cacheControl": {"type": "ephemeral"}}}
        given = json.dumps({"prompt": prompt, "tools": [{"name": "read", "inputSchema": {}}]})
        return {
            "model_id": "anthropic/claude-sonnet-4.6",
            "input": given,
            "raw_request": given if sends_own_form else None,
        }

    verdicts, problems = read(generations(step(), step("long"), step("long", "b"), step("cut", "b", "c")))
    assert ([each.edit for each in verdicts], problems) == (["first", "append", "append", "rewrite"], [])
    assert not verdicts[0].request.markers_logged
