import pytest

from inspector.tracker import Summariser, Tracker, overview
from tests.builders import START, prose, said
from tests.sample_providers import LocalServer


def local_run(changing_tool_first):
    """A chat with a clock in one tool, on a server whose first request is slow."""
    server, tracker = LocalServer(), Tracker()
    summariser = Summariser(tracker)
    for number in range(8):
        texts = {"status": f"At 09:0{number}", "read": prose("read", 400), "grep": prose("grep", 400)}
        names = ("status", "read", "grep") if changing_tool_first else ("read", "grep", "status")
        tools = [{"type": "function", "function": {"name": name, "description": texts[name]}} for name in names]
        history = [
            {"role": each["role"], "content": each["content"][0]["text"]} for each in said("abcdefghijklmno", 60)
        ]
        messages = [{"role": "system", "content": prose("system", 600)}, *history[: 2 * number + 1]]
        request = {"model": server.model, "tools": tools, "messages": messages}
        response = server.answer(request, START)
        if number == 0:
            response["timings"]["prompt_ms"] *= 1.5
        summariser.add(tracker.track(request, response, url=server.url, time=START + 10 * number))
    return overview(summariser.summaries(advise=True))


def test_advice_for_a_local_server_saves_what_following_it_does():
    before, after = local_run(changing_tool_first=True), local_run(changing_tool_first=False)
    saved = {advice.id: advice.saved for advice in before.advice}
    assert saved["stable_tools_first"] == pytest.approx(before.totals.seconds - after.totals.seconds, rel=0.15)
    assert saved["changes_last"] < before.totals.seconds - 1
