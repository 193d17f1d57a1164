import random
from math import inf

import pytest

from inspector.tracker import Tracker, WhatIf
from inspector.tracker.views import chain_rows
from tests.builders import ANTHROPIC, body, said, usage

LOCAL = "http://localhost:8080/v1/chat/completions"


@pytest.mark.parametrize("seed", range(10))
def test_segments_that_no_edit_touched_keep_their_size(seed):
    chance, tracker, verdicts, prompt = random.Random(seed), Tracker(), [], 0
    for length in range(1, 15, 2):
        # Usage gives texts of one length very different sizes.
        read, prompt = prompt, prompt + chance.choice([400, 3000, 9000]) + 4000 * (length == 1)
        verdicts.append(
            tracker.track(body(said([f"m{n}" for n in range(length)])), usage(read, prompt - read, 0), url=ANTHROPIC)
        )
    before = {row.now.segment.digest: row.tokens for row in chain_rows(verdicts[-1]) if row.now}
    preview = WhatIf(tracker, verdicts)
    outcome = chance.choice([preview.delete, preview.insert, preview.prune])(chance.randrange(5, 14))
    for row in chain_rows(outcome.verdict):
        if row.kind in ("kept", "rekeyed"):
            assert row.tokens == pytest.approx(before[row.now.segment.digest], abs=3)


def on_a_local_server(*systems):
    """It takes a millisecond for each token that it computes."""
    tracker, verdicts = Tracker(), []
    for number, system in enumerate(systems):
        messages = [{"role": "system", "content": system}, *said([f"m{n}" for n in range(2 * number + 3)], 1000)]
        prompt = 1000 * len(messages)
        read = prompt - 2000 if number and system == systems[number - 1] else 0
        timings = {"cache_n": read, "prompt_ms": prompt - read}
        verdicts.append(
            tracker.track(
                {"model": "qwen", "messages": messages},
                {"usage": {"prompt_tokens": prompt}, "timings": timings},
                url=LOCAL,
            )
        )
    return WhatIf(tracker, verdicts)


def test_a_local_server_loses_seconds_and_a_shorter_prompt_saves_it_none():
    outcome = on_a_local_server("Be brief.", "Be brief.").delete(2, 3)
    assert outcome.extra_seconds == pytest.approx(outcome.verdict.lost_tokens / 1000, rel=0.02)
    assert "s of prefill)" in outcome.now and (outcome.payback, outcome.when[:21]) == (inf, "never in prefill time")


def test_a_local_server_is_paid_back_in_seconds():
    outcome = on_a_local_server("It is 09:00:01.", "It is 09:00:02.", "It is 09:00:03.").delete(0)
    assert outcome.saving_seconds > 5 and outcome.payback == 0 and "saves ~" in outcome.later
