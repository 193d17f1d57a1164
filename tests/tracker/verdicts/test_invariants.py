"""What holds of every verdict, on random traffic."""

import random

import pytest

from inspector.tracker import Summariser, Tracker, overview
from inspector.tracker.reports import row, violations
from inspector.tracker.text import health_of
from inspector.tracker.verdicts import tool_advice
from tests.builders import START, prose
from tests.traffic import APIS, RULES, URLS, reply, request

ASK = "Write a summary of the conversation so far. " * 6
SYSTEMS = [RULES, RULES, RULES, f"09:00 {RULES}", f"09:01 {RULES}", "Be brief."]
TOOLS = [("read", "grep")] * 4 + [("grep", "read"), ("read",), ()]


def changed(rng, history):
    fresh = [prose(rng.getrandbits(30), rng.choice([1, 40, 900])) for _ in range(2)]
    cut = rng.randrange(len(history))
    return rng.choice(
        [
            *[[*history, *fresh]] * 6,
            history,
            fresh[:1],
            history[cut // 2 * 2 :],
            [*history[:cut], fresh[0], *history[cut + 1 :]],
            [*history, fresh[0], ASK],
            [f"Summary: {history[-1]}"],
            ["Summarise:\n" + "\n".join(history)],
        ]
    )


def response(rng, api, history):
    prompt = 5000 + sum(map(len, history)) // 4
    read = rng.choice([0, prompt - 50, rng.randrange(prompt)])
    counts = {"input_tokens": 3, "cache_read_input_tokens": read, "cache_creation_input_tokens": prompt - read}
    if api != "messages":
        counts = {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": read}}
    return rng.choice([None, {"status": 500}, *[reply(api, history[-1]) | {"usage": counts}] * 5])


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("seed", range(3))
def test_random_traffic(api, seed):
    rng, tracker = random.Random(seed), Tracker()
    summariser = Summariser(tracker)
    histories, time, failures, numbers = [[prose(name)] for name in "ab"], START, 0, set()
    for _ in range(120):
        lane = rng.randrange(2)
        history = histories[lane] = changed(rng, histories[lane])
        time += rng.choice([0.1, 5, 5, 5, 400, 4000])
        body = request(api, history, rng.choice(SYSTEMS), rng.choice(TOOLS))
        sent = tracker.track(body, url=URLS[api], time=time, session=rng.choice(["", "", "s"]), pending=True)
        verdict = tracker.complete(sent, response(rng, api, history))
        summariser.add(verdict)
        failures += bool(violations(verdict, tracker.memo))

        assert (verdict.conversation, verdict.number) == (sent.conversation, sent.number) not in numbers
        numbers.add((verdict.conversation, verdict.number))
        assert 0 <= verdict.lost_tokens <= verdict.served.prompt - verdict.served.read
        assert verdict.parent != verdict.conversation
        assert row(verdict)["summary"].endswith(".") and tool_advice(verdict).line
        assert verdict.loss is None or (verdict.fix and verdict.loss.explanation.brief)
        assert verdict.why_larger == "" or verdict.cause == "edit"
    totals = overview(summariser.summaries(advise=True)).totals
    assert totals.check_failures == failures and health_of(totals) == "breaks"
