"""A compaction is followed from the call that wrote its summary."""

import pytest

from inspector.tracker import Tracker
from tests.builders import prose
from tests.traffic import APIS, RULES, URLS, reply, request, turns, verdicts

HISTORY = turns(7)
NOTES = "Der Warenkorb rundet jetzt richtig, und als Nächstes fehlt noch ein Test für Gutscheine mit Mindestwert."
ASK = "Write a summary of the conversation so far. " + "Keep every decision and each open task. " * 6
PASTED = "\n".join(f"[{index}] {text}" for index, text in enumerate(HISTORY))
SUMMARISERS = {
    "appended": lambda api: request(api, [*HISTORY, "Done.", ASK]),
    "no tools": lambda api: request(api, [*HISTORY, "Done.", "Now write a handoff."], tools=()),
    "another head": lambda api: request(api, [*HISTORY, "Done.", "Fasse zusammen."], "Du fasst zusammen.", ()),
    "pasted": lambda api: request(api, [f"Summarise this:\n{PASTED}"], "You condense.", ()),
}
OPENINGS = {
    "alone": lambda api: request(api, [f"Bisher: {NOTES}\n\nWeiter."]),
    "as a reply": lambda api: request(api, ["Was bisher?", NOTES, "Weiter."]),
    "with a tail": lambda api: request(api, [f"Bisher: {NOTES}", *HISTORY[-2:], "Done.", "Weiter."]),
    "in the system prompt": lambda api: request(api, ["Weiter."], f"{RULES}\n{NOTES}"),
}


def conversation(api):
    return [request(api, HISTORY[:count]) for count in (1, 3, 5, 7)]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("summariser", SUMMARISERS)
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_request_that_opens_with_a_reply_is_a_compaction(api, summariser, opening):
    steps = [*conversation(api), (SUMMARISERS[summariser](api), reply(api, NOTES)), OPENINGS[opening](api)]
    *_, main, call, after = verdicts(api, steps)
    assert (call.summarises, call.parent, call.fails_check) == (True, main.conversation, False)
    assert (after.edit, after.conversation) == ("compaction", main.conversation)
    assert not after.fails_check


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "summariser",
    [
        lambda api: request(api, [*HISTORY, "Done.", "Fasse zusammen."]),
        lambda api: request(api, [f"Fasse zusammen:\n{PASTED}"], "Du hilfst.", ()),
    ],
    ids=["appended", "pasted"],
)
def test_the_reply_is_enough_where_no_wording_is_known(api, summariser):
    found = verdicts(api, [*conversation(api), (summariser(api), reply(api, NOTES)), OPENINGS["alone"](api)])
    assert (found[-1].edit, found[-1].conversation) == ("compaction", found[0].conversation)


@pytest.mark.parametrize("summariser", SUMMARISERS)
@pytest.mark.parametrize(
    ("opening", "edit"), [(["Was bisher?", NOTES, "Weiter."], "compaction"), (["Hallo!"], "first")]
)
def test_without_replies_in_the_log_a_fresh_start_is_still_told_apart(summariser, opening, edit):
    steps = [*conversation("chat"), SUMMARISERS[summariser]("chat"), request("chat", opening)]
    assert verdicts("chat", steps)[-1].edit == edit


@pytest.mark.parametrize(("summariser", "cause"), [("appended", None), ("another head", "edit"), ("pasted", "edit")])
def test_the_call_loses_only_what_had_been_sent(summariser, cause):
    body = SUMMARISERS[summariser]("messages")
    body["messages"][-1]["content"] += prose("Follow this format", 3000)
    *_, main, call = verdicts("messages", [*conversation("messages"), body])
    history = main.served.prompt - main.served.token_map.at(main.request.head.tip.offset)
    assert (call.cause, call.bar.lost) == (cause, pytest.approx(history if cause else 0, rel=0.05))


def test_a_summary_by_another_model_could_have_read_nothing():
    call = verdicts("chat", [*conversation("chat"), SUMMARISERS["pasted"]("chat") | {"model": "gpt-5-nano"}])[-1]
    assert (call.summarises, call.cause) == (True, None)


def test_a_summary_that_is_kept_and_answered_was_an_ordinary_turn():
    steps = [SUMMARISERS["appended"]("chat"), request("chat", [*HISTORY, "Done.", ASK, NOTES, "Thanks."])]
    first, *_, last = verdicts("chat", [*conversation("chat"), *steps])
    assert (last.conversation, last.edit, last.cause) == (first.conversation, "append", None)


def test_a_conversation_can_go_on_while_it_is_summarised():
    steps = [SUMMARISERS["appended"]("chat"), request("chat", [*HISTORY, "Done.", "And the tax?"])]
    first, *_, last = verdicts("chat", [*conversation("chat"), *steps])
    assert (last.conversation, last.edit) == (first.conversation, "append")


def test_the_next_step_of_a_pipeline_is_no_compaction():
    steps = [(request("chat", [prose("Draft a note on")]), reply("chat", NOTES)), request("chat", [f"Check: {NOTES}"])]
    assert verdicts("chat", steps)[-1].edit == "first"


def test_a_title_call_before_the_first_real_request_joins_its_session():
    tracker = Tracker()
    bodies = [request("chat", ["Hi"], "Give it a title.", ()), request("chat", ["Hi"])]
    bodies += [request("chat", ["Look"], "You explore.", ["read"]), request("chat", ["A new chat"])]
    title, main, subagent, other = (tracker.track(body, session="s") for body in bodies)
    assert (tracker.parent_of(title.conversation), subagent.parent) == (main.conversation, main.conversation)
    assert (main.parent, other.parent) == (None, None)


@pytest.mark.parametrize("tools", [(), ("read",)])
def test_a_title_call_that_repeats_the_history_is_a_side_call_and_no_summary(tools):
    title = request("chat", [*HISTORY[:4], "Give this chat a title."], "You name things.", ())
    steps = [request("chat", HISTORY[:3], tools=tools), title, request("chat", HISTORY[:5], tools=tools)]
    _, call, after = verdicts("chat", steps)
    assert (call.parent == after.conversation, call.summarises, call.why, after.edit) == (
        True,
        False,
        "cold side call",
        "append",
    )


def test_a_call_to_a_compacting_endpoint_is_a_side_call():
    tracker = Tracker()
    main = tracker.track(request("responses", ["Hi"]), reply("responses", "Hello.") | {"id": "r1"})
    summary = {"type": "compaction", "encrypted_content": "c2VhbGVk"}
    compact = {"model": "gpt-5.2", "previous_response_id": "r1"}
    call = tracker.track(compact, {"id": "r2", "output": [summary]}, url=f"{URLS['responses']}/compact")
    after = tracker.track(request("responses", []) | {"input": [summary, {"role": "user", "content": "Go on."}]})
    assert (call.summarises, after.edit, after.conversation) == (True, "compaction", main.conversation)


def test_a_second_compaction_soon_after_the_first():
    steps = [[f"Summary of the work so far: {name}", *turns(2, name=name)] for name in ("first", "second")]
    tracker = Tracker()
    assert [tracker.track(request("chat", texts), session="s").edit for texts in steps] == ["first", "compaction"]


def test_an_agent_without_tools_that_takes_over_is_no_side_call_for_long():
    steps = [request("chat", turns(count), prose("You advise", 3000), ()) for count in (9, 11, 13)]
    edited = request("chat", turns(15)[2:], prose("You advise", 3000), ())
    *_, third, last = verdicts("chat", [*conversation("chat"), *steps, edited])
    assert (third.summarises, last.conversation, last.edit, last.loss.charged_to) == (
        False,
        third.conversation,
        "delete",
        None,
    )


@pytest.mark.parametrize("api", APIS)
def test_notes_that_were_asked_for_in_unknown_words_are_followed_into_the_system_prompt(api):
    call = request(api, [f"Fasse zusammen:\n{PASTED}"], "Du hilfst.", ()), reply(api, NOTES)
    found = verdicts(api, [*conversation(api), call, OPENINGS["in the system prompt"](api)])
    assert (found[-1].edit, found[-1].conversation) == ("compaction", found[0].conversation)
