"""What a conversation's first request could have shared with another."""

import pytest
from orjson import dumps

from inspector.tracker import Tracker
from inspector.tracker.dialects import BodyParser, Exchange, body_of
from tests.builders import ANTHROPIC, MARK, START, prose, usage
from tests.traffic import APIS, RULES, URLS, request, verdicts

QUESTIONS = ["Where is my order?", "Can I pay by card?", "Do you ship abroad?", "Is the teapot in stock?"]
SKILLS = ["- export the ledger", "- import an invoice", "- reconcile accounts", "- archive a customer"]
DIFFERENCES = {
    "clock": lambda n: {"system": f"It is 09:00:0{n}.\n{RULES}"},
    "id": lambda n: {
        "system": f"Job 3f2a9c1e-000{n}-4a4a.\n{RULES}\nFiles are in /jobs/3f2a9c1e-000{n}-4a4a.\n{RULES}\n{RULES}"
    },
    "text": lambda n: {"system": f"The customer is {['Ana', 'Bo', 'Cleo', 'Dimitri'][n]}.\n{RULES}"},
    "order": lambda n: {"system": "\n".join([*SKILLS[n:], *SKILLS[:n], RULES])},
    "tool order": lambda n: {"tools": [*"abcd"[n:], *"abcd"[:n]]},
}


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("nature", DIFFERENCES)
def test_one_small_difference_is_named_and_fails_check_at_the_third(api, nature):
    if (api, nature) == ("local", "tool order"):
        pytest.skip("its template puts the tools after the system prompt")
    found = verdicts(api, [request(api, [text], **DIFFERENCES[nature](n)) for n, text in enumerate(QUESTIONS)])
    assert [(each.edit, each.cause) for each in found] == [("first", None)] + [("first", "unshared")] * 3
    assert [each.fails_check for each in found] == [False, False, True, True]
    assert (found[1].change.nature, found[1].at.part) == (nature, "tools" if nature == "tool order" else "system")
    assert found[1].lost_tokens > 0.8 * found[1].served.prompt


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("system", "every"),
    [
        (lambda n: RULES, 10),
        (lambda n: f"prompt {n} " + "abcd"[n] * 30_000, 10),
        (lambda n: f"09:00:0{n} {RULES}", 9e4),
    ],
    ids=["shared", "unrelated", "expired anyway"],
)
def test_nothing_was_there_to_share_or_it_was_shared(api, system, every):
    if api == "local" and every > 10:
        pytest.skip("its cache does not expire")
    steps = [request(api, [text], system(n), tools=()) for n, text in enumerate(QUESTIONS)]
    assert {each.cause for each in verdicts(api, steps, every)} == {None}


@pytest.mark.parametrize("api", ["chat", "responses", "gemini", "local"])
def test_a_clock_at_the_very_end_costs_an_automatic_cache_nothing(api):
    steps = [request(api, [text], f"{RULES} 09:00:0{n}", tools=()) for n, text in enumerate(QUESTIONS)]
    assert {each.cause for each in verdicts(api, steps)} == {None}


@pytest.mark.parametrize("api", ["chat", "gemini"])
def test_a_template_in_the_users_message(api):
    steps = [request(api, [f"At 09:00:0{n}: {RULES} {text}"], "Help.", ()) for n, text in enumerate(QUESTIONS)]
    last = verdicts(api, steps)[-1]
    assert (last.cause, last.at.part) == ("unshared", "messages")


@pytest.mark.parametrize(("mark", "cause"), [({"cache_control": MARK}, "unshared"), ({}, "unmarked")])
def test_a_shared_system_prompt_without_a_marker_of_its_own(mark, cause):
    steps = [request("messages", [text]) | {"system": RULES, "cache_control": None} | mark for text in QUESTIONS]
    last = verdicts("messages", steps)[-1]
    assert (last.cause, last.fails_check, "Mark the" in last.fix) == (cause, True, True)


def test_markers_that_a_gateway_drops_are_no_all_clear():
    last = verdicts("messages", [(request("messages", [text]), usage(0, 0, 9000)) for text in QUESTIONS])[-1]
    assert (last.cause, "reach the provider" in last.fix) == ("unexplained", True)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("starts", [(0, 0.01, 0.02, 6), (0.02, 0, 0.01, 6)], ids=["in order", "as answered"])
def test_a_cold_fan_out_loses_all_but_one_write(api, starts):
    tracker = Tracker()
    parser, found = BodyParser(tracker.memo), []
    for text, start in zip(QUESTIONS, starts, strict=True):
        exchange = Exchange(body_of(dumps(request(api, [text])))[0], url=URLS[api], time=START + start, first_byte=2)
        found.append(tracker.observe(parser.parse(exchange)))
    assert [each.why for each in found] == ["", "in parallel", "in parallel", ""]
    assert not any(each.fails_check for each in found)


def test_parallel_questions_about_one_document_are_a_fan_out_too():
    tracker = Tracker()
    parser = BodyParser(tracker.memo)
    document = {"type": "text", "text": prose("report", 5000), "cache_control": MARK}
    for index, text in enumerate(QUESTIONS[:2]):
        body = {"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content": [document, text]}]}
        exchange = Exchange(body_of(body)[0], usage(0, 5000), ANTHROPIC, START + index / 100, first_byte=2)
        verdict = tracker.observe(parser.parse(exchange))
    assert verdict.why == "in parallel"


@pytest.mark.parametrize("api", APIS)
def test_the_same_question_under_other_instructions_starts_a_conversation(api):
    steps = [
        request(api, texts, f"Tier: {tier}.") for tier in ("basic", "gold") for texts in (["Hi"], ["Hi", "a", "b"])
    ]
    found = verdicts(api, steps)
    assert [each.edit for each in found] == ["first", "append", "first", "append"]
    assert not any(each.gated_edits for each in found)


@pytest.mark.parametrize("api", ["messages", "chat"])
@pytest.mark.parametrize(
    "varied",
    [lambda n: {"system": "abcd"[n] * (5000 + 900 * n) + RULES}, lambda n: {"tools": ["abcd"[n], "efgh"[n]] * 4}],
    ids=["passages before the instructions", "tools chosen for each question"],
)
def test_a_large_difference_counts_once_it_is_a_pattern(api, varied):
    found = verdicts(api, [request(api, [text], **varied(n)) for n, text in enumerate(QUESTIONS)])
    assert [each.cause for each in found] == [None, None, "unshared", "unshared"]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("apart", [300, 3000])
def test_a_template_with_several_fields(api, apart):
    names = ["Ana", "Bartholomew", "Cleo", "Di"]
    fixed = " ".join(f"Rule {n * n} holds." for n in range(1500))
    systems = [f"For {name}. {fixed[:apart]} At 09:00:0{n}. {fixed[apart:]}" for n, name in enumerate(names)]
    found = verdicts(api, [request(api, [text], system) for text, system in zip(QUESTIONS, systems, strict=True)])
    assert [each.cause for each in found] == [None] + ["unshared"] * 3
    assert found[-1].fails_check
    assert found[-1].lost_tokens > 0.6 * found[-1].served.prompt


def test_a_clock_is_named_in_a_block_that_holds_the_question_too():
    steps = [request("chat", [f"At 09:00:0{n}: {RULES} {text}"], "Help.", ()) for n, text in enumerate(QUESTIONS)]
    assert verdicts("chat", steps)[-1].change.nature == "clock"


NO_READ = {"usage": {"prompt_tokens": 9000, "prompt_tokens_details": {"cached_tokens": 0}}}


@pytest.mark.parametrize(("api", "response", "silent"), [("messages", usage(0, 9000), 1), ("chat", NO_READ, 2)])
def test_a_shared_prefix_that_is_never_read_is_no_all_clear(api, response, silent):
    found = verdicts(api, [(request(api, [text]), response) for text in QUESTIONS])
    assert [each.cause for each in found] == [None] * silent + ["unexplained"] * (4 - silent)


def test_a_cache_key_for_each_question():
    found = verdicts("chat", [(request("chat", [text]) | {"prompt_cache_key": text}, NO_READ) for text in QUESTIONS])
    assert [each.why for each in found] == ["", "", "cache key", "cache key"]
    assert not any(each.fails_check for each in found)


def test_a_cache_key_that_keeps_changing_in_a_conversation_fails_check():
    steps = [request("chat", list("abcde"[:n])) | {"prompt_cache_key": str(n)} for n in (1, 3, 5)]
    assert [each.fails_check for each in verdicts("chat", steps)] == [False, False, True]


def test_a_document_that_is_kept_behind_each_new_turn_has_moved():
    document = {"role": "user", "content": prose("report", 3000)}
    steps = [request("chat", texts) for texts in (QUESTIONS[:1], QUESTIONS[:3])]
    last = verdicts("chat", [step | {"messages": [*step["messages"], document]} for step in steps])[-1]
    assert (last.edit, last.change.nature, last.cause) == ("move", "moved text", "edit")


@pytest.mark.parametrize("api", ["messages", "chat"])
def test_a_clock_before_instructions_that_longer_passages_follow(api):
    systems = [f"At 09:00:0{n}: {RULES} " + "abcd"[n] * 2 * len(RULES) for n in range(4)]
    last = verdicts(api, [request(api, [text], systems[n], ()) for n, text in enumerate(QUESTIONS)])[-1]
    assert (last.cause, last.change.nature, last.fails_check) == ("unshared", "clock", True)


def test_a_question_ahead_of_the_document_that_all_ask_about():
    document = {"role": "user", "content": prose("report", 5000)}
    steps = [request("chat", [text * 20]) for text in QUESTIONS]
    last = verdicts("chat", [step | {"messages": [*step["messages"], document]} for step in steps])[-1]
    assert (last.cause, last.at.part, last.fails_check) == ("unshared", "messages", True)


def test_a_short_form_around_each_question_is_no_break():
    steps = [request("chat", [f"Invoice {n}: {prose('form', 250)}" + "abcd"[n] * 3000]) for n in range(4)]
    assert {each.cause for each in verdicts("chat", steps)} == {None}


@pytest.mark.parametrize("api", APIS)
def test_a_clock_that_ticks_only_every_few_conversations_fails_check_at_its_second_tick(api):
    bodies = [request(api, [f"Question {n}?"], **DIFFERENCES["clock"](n // 3)) for n in range(9)]
    found = verdicts(api, bodies)
    assert [n for n, each in enumerate(found) if each.is_break] == [3, 6]
    assert [n for n, each in enumerate(found) if each.fails_check] == [6]
