import json
from pathlib import Path

import pytest

from inspector.logs import Log, load_text, streams_in
from inspector.logs.containers.files import zstd
from tests.builders import START, prose
from tests.pi import edits, open_log, read

MAIN, CHILD, REVERT = (f"01a2d37a-{n}000-7000-8000-000000000000" for n in "258")
OLD_TURN, NEW_TURN = (f"01a2d37a-{n}000-7000-8000-000000000000" for n in "36")
SAMPLE = next((Path(__file__).parents[3] / "sample_sessions/codex").glob("*.jsonl"))


def record(kind, at=None, **payload):
    return {"type": kind, "payload": payload} | ({} if at is None else {"timestamp": START + at})


def meta(thread=MAIN, at=0, **more):
    return record("session_meta", at, id=thread, cwd="/shop", base_instructions={"text": prose("rules")}, **more)


def turn(model="gpt-5.4", **more):
    return record("turn_context", model=model, **more)


def say(role, text, at=None):
    return record("response_item", at, type="message", role=role, content=[{"type": "input_text", "text": text}])


def counts(prompt, **more):
    return {"input_tokens": prompt, "cached_input_tokens": 0, **more}


def count(total, at=None, **more):
    info = {"total_token_usage": counts(total * 1000), "last_token_usage": counts(2000, **more)}
    return record("event_msg", at, type="token_count", info=info)


def used(name, thread=MAIN, at=None):
    return record("token_usage_record", at, response_id=name, thread_id=thread, model="other", usage=counts(2000))


def exchange(n, at=None):
    return [say("user", f"question {n}", at), say("assistant", f"answer {n}", at), count(n, at)]


def tools(*names):
    definitions = [{"type": "function", "name": name} for name in names]
    return record("response_item", type="additional_tools", role="developer", tools=definitions)


def compacted(*items):
    return record("compacted", message="", replacement_history=[item["payload"] for item in items])


def rollback(turns):
    return record("event_msg", type="thread_rolled_back", num_turns=turns)


CALL = record("response_item", type="function_call", name="shell", call_id="c", arguments="{}")
OUTPUT = record("response_item", type="function_call_output", call_id="c", output="listing")
OPENING = [meta(), turn(), *exchange(1), *exchange(2)]


def write(folder, records, name=MAIN, first=0):
    path, at = folder / f"rollout-2026-12-01T09-00-00-{name}.jsonl", START
    with path.open("w") as file:
        for ordinal, each in enumerate(records, first):
            at = each.get("timestamp", at + 2)
            print(json.dumps({"timestamp": at, "ordinal": ordinal} | each), file=file)
    return path


def sent(verdict):
    return [segment.preview for message in verdict.request.history.messages() for segment in message.segments]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        pytest.param([count(2), *exchange(3)], "append", id="repeated count"),
        pytest.param([record("event_msg", type="token_count", info=None)], "", id="count without info"),
        pytest.param([*exchange(3)[:2], used("r"), count(3)], "append", id="usage record and count"),
        pytest.param([*exchange(3)[:2], used("r"), used("r")], "append", id="repeated usage record"),
        pytest.param([*exchange(3)[:2], used("r"), *exchange(4)], "append append", id="resumed by an older version"),
        pytest.param([rollback(1), *exchange(3)], "rewind", id="rollback"),
        pytest.param([rollback(0), *exchange(3)], "append", id="rollback of nothing"),
        pytest.param(
            [compacted(say("user", "question 1")), count(2), *exchange(3), *exchange(4)],
            "compaction append",
            id="compaction",
        ),
        pytest.param([record("compacted", message="so far"), *exchange(3)], "compaction", id="old compaction"),
        pytest.param([meta(at=50), *exchange(3)], "append", id="header written again"),
        pytest.param([tools("late"), *exchange(3)], "append", id="tools appended"),
        pytest.param(
            [record("new", info=3), record("event_msg", type="new", info=3), record("response_item", type="new")],
            "",
            id="unknown types",
        ),
        pytest.param([say("user", "half an emoji \ud83d"), *exchange(3)], "append", id="lone surrogate"),
    ],
)
def test_edits(tmp_path, records, expected):
    assert edits(read(write(tmp_path, OPENING + records))[2:]) == expected


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        pytest.param([CALL, count(3), OUTPUT], [], id="count before the tool's output"),
        pytest.param([CALL, OUTPUT, count(3)], [], id="count after the tool's output"),
        pytest.param([say("assistant", "cut"), *exchange(3)], ["cut", "question 3"], id="interrupted call"),
        pytest.param(
            [say("user", "gone"), say("user", "<turn_aborted>\n"), rollback(1), *exchange(3)],
            ["question 3"],
            id="injected text is no turn",
        ),
    ],
)
def test_a_call_sends_what_came_before_its_output(tmp_path, records, expected):
    last = read(write(tmp_path, OPENING + records))[-1]
    assert sent(last) == ["question 1", "answer 1", "question 2", "answer 2", *expected]


def test_a_call_starts_with_its_input_and_keeps_its_turns_model(tmp_path):
    records = [meta(), turn(), say("user", "go", at=10), say("assistant", "done", at=400), used("r", at=401)]
    request = read(write(tmp_path, records))[0].request
    assert (request.time, request.model, request.id) == (START + 10, "gpt-5.4", "r")


def test_tools_are_the_head_only_where_they_are_logged(tmp_path):
    old = read(write(tmp_path, OPENING))[0].request.head
    new = read(write(tmp_path, [meta(), tools("exec"), say("developer", "be brief"), *exchange(1)]))[0].request.head
    assert (old.tools, old.segments("system")[0].preview[:5]) == (None, "rules")
    assert (new.segments("tools")[0].name, [each.preview for each in new.segments("system")]) == ("exec", ["be brief"])


@pytest.mark.parametrize(("appended", "effort"), [([], "high"), (["configuration_update"], "low")])
def test_effort_is_a_setting_unless_it_is_appended(tmp_path, appended, effort):
    change = [turn(effort="high"), *(record("response_item", type=kind) for kind in appended)]
    verdicts = read(write(tmp_path, [meta(), turn(effort="low"), *exchange(1), *change, *exchange(2)]))
    assert verdicts[1].request.settings == (("effort", effort),)


def test_a_constant_zero_is_no_report_of_writes(tmp_path):
    records = [count(n, cache_write_input_tokens=write) for n, write in enumerate([0, 500, 0], 1)]
    assert [each.request.usage.write for each in read(write(tmp_path, [meta(), *records]))] == [None, 500, 0]


def based_on(rollout, end):
    return {"history_base": {"thread_id": rollout, "end_ordinal_exclusive": end}}


def test_a_revert_stays_in_its_thread_and_a_fork_can_build_on_it(tmp_path):
    main = write(tmp_path, OPENING)
    revert = write(tmp_path, [meta(at=100, **based_on(MAIN, 5)), *exchange(3)], f"{MAIN}_{REVERT}", 5)
    fork = write(tmp_path, [meta(CHILD, 200, forked_from_id=MAIN, **based_on(REVERT, 9)), *exchange(4)], CHILD, 9)
    verdicts = read(fork, revert, main)
    assert edits(verdicts) == "first append rewind append"
    assert [each.conversation == verdicts[0].conversation for each in verdicts] == [True, True, True, False]
    assert sent(verdicts[3]) == ["question 1", "answer 1", "question 3", "answer 3", "question 4"]
    assert all(
        set(streams_in(str(path))[0].header.names) & set(streams_in(str(main))[0].header.names)
        for path in (revert, fork)
    )


def test_a_missing_base_is_shown_as_not_logged(tmp_path):
    verdicts = read(write(tmp_path, [meta(**based_on(REVERT, 5)), count(2), *exchange(3)]))
    assert [sent(verdict) for verdict in verdicts] == [["not logged", "question 3"]]


SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": MAIN}}}


@pytest.mark.parametrize(
    ("header", "copied", "own"),
    [
        pytest.param({}, [turn(turn_id=OLD_TURN), *exchange(1, 105)], [turn(turn_id=NEW_TURN)], id="older turn"),
        pytest.param({}, exchange(1, 100.5), [], id="stamped with the copy"),
        pytest.param({}, exchange(1, 3), [], id="original stamps"),
        pytest.param({"subagent_history_start_ordinal": 5}, exchange(1, 105), [], id="start ordinal"),
        pytest.param({}, [*exchange(1, 105)[:2], used("r", MAIN), count(1)], [], id="parent's usage record"),
    ],
)
def test_copied_lines_are_context_and_not_calls(tmp_path, header, copied, own):
    opening = [meta(CHILD, 100, forked_from_id=MAIN, source=SPAWNED, **header), meta(at=100)]
    path = write(tmp_path, [*opening, *copied, *own, *exchange(2, 110)], CHILD)
    (verdict,) = read(path)
    assert sent(verdict) == ["question 1", "answer 1", "question 2"]
    assert streams_in(str(path))[0].header.subagent
    assert verdict.request.thread.parent.endswith(MAIN)


def test_a_quick_call_of_a_subagent_is_not_taken_for_a_copy(tmp_path):
    records = [meta(CHILD, 100, forked_from_id=MAIN), meta(at=100), *exchange(1, 100)[:2], used("r", CHILD, 100.2)]
    assert edits(read(write(tmp_path, records, CHILD))) == "first"


def test_a_packed_copy_counts_once(tmp_path):
    plain = write(tmp_path, OPENING)
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    assert edits(read(packed)) == edits(read(packed, plain)) == "first append"


def test_a_field_of_the_wrong_type_costs_one_line(tmp_path):
    log = Log(streams_in(str(write(tmp_path, [*OPENING, turn(model=7), *exchange(3)]))))
    assert edits(log.read()) == "first append append"
    assert [problem.line for problem in log.problems] == [len(OPENING) + 1]


def test_the_sample_reads_the_same_line_by_line(tmp_path):
    first, *rest = SAMPLE.read_bytes().splitlines(keepends=True)
    (path := tmp_path / SAMPLE.name).write_bytes(first)
    log, live = Log(streams_in(str(path))), []
    for line in rest:
        with path.open("ab") as file:
            file.write(line)
        live += log.read()
    whole = read(path)
    assert [(v.edit, v.served.tip.key, v.loss) for v in live] == [(v.edit, v.served.tip.key, v.loss) for v in whole]
    assert [verdict.loss.cause for verdict in whole if verdict.loss] == ["expired"]
    assert whole[-1].edit == "compaction"


def test_every_segment_can_be_loaded_again():
    for verdict in read(SAMPLE):
        assert all(load_text(node.segment) is not None for node in verdict.served.tip.after(0))


def event(kind, **fields):
    return record("event_msg", type=kind, **fields)


@pytest.mark.parametrize("role", [1, ["user"], {"name": "user"}, True])
def test_a_role_that_is_not_text_costs_one_line(tmp_path, role):
    log = open_log(write(tmp_path, [*OPENING, say(role, "odd"), *exchange(3)]))
    assert edits(log.read()) == "first append append"
    assert [problem.line for problem in log.problems] == [len(OPENING) + 1]


def test_output_version_tier_and_provider(tmp_path):
    def applied(tier):
        return event("thread_settings_applied", thread_settings={"service_tier": tier, "model_provider_id": "azure"})

    records = [meta(cli_version="0.150.1"), applied("default"), turn(), *exchange(1), applied("priority"), turn()]
    first, second = read(write(tmp_path, [*records, say("user", "more"), CALL, count(2, output_tokens=70)]))
    request = second.request
    assert (first.request.settings, request.settings) == ((), (("service_tier", "priority"),))
    assert (request.usage.output, request.thread.version, request.provider) == (70, "0.150.1", "azure")


def test_one_response_id_for_every_call_is_not_one_call(tmp_path):
    second = record("token_usage_record", response_id="relay", usage=counts(2100))
    records = [meta(), turn(), *exchange(1)[:2], used("relay"), *exchange(2)[:2], second, second]
    assert edits(read(write(tmp_path, records))) == "first append"


def test_a_changed_sandbox_is_an_event_and_a_new_date_is_none(tmp_path):
    records = [
        *OPENING,
        turn(current_date="2026-12-02"),
        *exchange(3),
        turn(sandbox_policy={"type": "x"}),
        *exchange(4),
    ]
    assert [verdict.request.events for verdict in read(write(tmp_path, records))[2:]] == [
        (),
        (("turn_settings", "sandbox"),),
    ]


@pytest.mark.parametrize(
    ("last", "activity"),
    [("task_started", "working"), ("task_complete", "waiting"), ("turn_aborted", "waiting"), ("error", "working")],
)
def test_what_a_session_is_doing_and_its_latest_title(tmp_path, last, activity):
    ending = [event("task_started"), event(last), event("thread_name_updated", thread_name="Coupons")]
    log = open_log(write(tmp_path, [*OPENING, *ending]))
    list(log.read())
    assert [(load_text(thread.title), each) for thread, each in log.sessions()] == [("Coupons", activity)]


def test_an_editors_prompt_is_titled_by_what_was_typed(tmp_path):
    prompt = "# Context from my IDE setup:\n\n## Open tabs:\n- cart.py\n\n## My request for Codex:\nFix the cart\n"
    notice = say("user", "<environment_context>/shop</environment_context>")
    (verdict,) = read(write(tmp_path, [meta(), turn(), notice, say("user", prompt), *exchange(1)[1:]]))
    assert load_text(verdict.request.thread.title) == "Fix the cart"
    assert verdict.request.history.messages()[0].segments[0].name == "environment_context"
