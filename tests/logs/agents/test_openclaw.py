import pytest

from inspector.logs import load_text
from inspector.logs.containers.files import zstd
from tests.agent_runs import OpenClaw
from tests.agent_runs.agent import PROJECT, dumps
from tests.agent_runs.reading import edits_in, events_of, logs_in, read, texts_of, usage_due, usage_of, verdicts_in
from tests.agent_runs.story import turn

AGENT = OpenClaw


def entries(session):
    return [{"type": "session", "version": 3, "id": "older", "cwd": PROJECT}, *session.records]


def test_a_reset_starts_a_conversation(agent, session):
    agent.add(session, "reset", reason="new")
    turn(agent, session)
    last = verdicts_in(agent.folder)[-1]
    assert (last.edit, texts_of(last)) == ("first", ["Go on."])


def test_a_new_window_with_no_copies_starts_a_conversation(agent, session):
    session.records = []
    agent.log_start(session)
    turn(agent, session)
    assert (edits_in(agent.folder)[-1], len(logs_in(agent.folder))) == ("first", 2)


def test_a_rewind_and_an_announcement_are_events(agent, session):
    turn(agent, session, "Undone.")
    agent.undo(session)
    turn(agent, session)
    announcement = {"timestamp": agent.tick(), "__openclaw": {"runId": "announce:v1:helper"}}
    agent.add(session, "message", message=session.records[-1]["message"] | announcement)
    assert events_of(verdicts_in(agent.folder))[2:] == [[], ["session_copied"], ["subagent_announced"]]


def test_a_trim_and_then_a_clearing_are_each_one_rewrite(agent, session):
    for mode in ("soft", "soft", "hard", "hard"):
        agent.log_prune(session, session.tools[0], mode)
        turn(agent, session)
    verdicts = verdicts_in(agent.folder)
    assert [verdict.edit for verdict in verdicts[2:]] == ["rewrite", "append"] * 2
    assert all(load_text(node.segment) for verdict in verdicts for node in verdict.served.tip.after(0))


def test_a_rewind_takes_back_the_prunes_that_came_after_its_target(agent, session):
    agent.log_prune(session, session.tools[0], "soft")
    turn(agent, session, "Kept.")
    agent.ask(session, "Undone.")
    agent.log_prune(session, session.tools[0], "hard")
    agent.reply(session, "Done.")
    agent.undo(session)
    turn(agent, session)
    results = [texts_of(verdict)[3][:9] for verdict in verdicts_in(agent.folder)[2:]]
    assert results == ["(trimmed ", "[cleared]", "(trimmed "]


def test_a_reply_that_the_gateway_wrote_is_neither_a_call_nor_sent(agent, session):
    mirror = {"role": "assistant", "provider": "openclaw", "model": "delivery-mirror", "content": "Delivered."}
    agent.add(session, "message", message=mirror)
    turn(agent, session)
    verdicts = verdicts_in(agent.folder)
    assert (len(verdicts), texts_of(verdicts[-1])[-2:]) == (3, ["It adds up.", "Go on."])


def test_a_reply_without_a_response_id_has_its_entrys(agent, session):
    agent.database.execute("UPDATE transcript_events SET event_json = json_remove(event_json, '$.message.responseId')")
    assert verdicts_in(agent.folder)[-1].request.id == session.records[-1]["id"]


@pytest.mark.parametrize("damage", ["x'00ff'", "substr(event_zstd, 1, 20)"])
def test_a_damaged_compressed_row_is_reported(agent, session, damage):
    agent.database.execute(f"UPDATE transcript_events SET event_zstd = {damage} WHERE event_json IS NULL")
    verdicts, problems = read(agent.folder)
    assert (len(verdicts), ["compressed content" in problem.reason for problem in problems]) == (2, [True])


def test_rows_that_were_rewritten_outdate_the_log(agent, session):
    agent.database.execute("CREATE TABLE transcript_rewrite_watermarks (session_id, generation)")
    (log,) = logs_in(agent.folder)
    list(log.read())
    agent.insert("transcript_rewrite_watermarks", session_id=agent.windows[session.id][0], generation="next")
    assert log.outdated()


def test_an_older_file_is_openclaws_and_not_pis(agent, session, home):
    agent.append(home / ".openclaw/agents/main/sessions/older.jsonl.deleted.1", *entries(session))
    verdicts = verdicts_in(home)
    assert (usage_of(verdicts), verdicts[0].request.thread.agent) == (usage_due(agent), "OpenClaw")


def test_a_file_that_was_imported_into_the_database_counts_once(agent, session):
    snapshot = {"type": "custom", "customType": "model-snapshot", "id": "snapshot", "parentId": None}
    header, first, *rest = entries(session)
    agent.append(agent.folder / "older.jsonl", header, first, snapshot, *rest)
    assert usage_of(verdicts_in(agent.folder)) == usage_due(agent)


def test_a_session_that_goes_on_after_its_import_was_not_rewound(agent, session, home):
    header, *rest = entries(session)
    header |= {"id": agent.windows[session.id][0], "timestamp": 1}
    agent.append(home / ".openclaw/agents/main/sessions/older.jsonl", header, *rest)
    turn(agent, session)
    agent.database.execute("VACUUM INTO ?", [str(home / "openclaw-agent.sqlite")])
    verdicts = verdicts_in(home)
    assert (events_of(verdicts), verdicts[-1].request.thread.forked_from) == ([[], [], []], None)


def test_a_cold_archive_is_read(agent, session, home):
    lines = [{"kind": "header", "version": 1, "sessionId": "older", "generation": "first"}]
    lines += [
        {"kind": "event", "row": {"seq": seq, "event_json": dumps(each)}} for seq, each in enumerate(entries(session))
    ]
    lines.append({"kind": "identity", "row": {"event_id": "x", "seq": 0}})
    (home / "cold.jsonl.zst").write_bytes(zstd.compress("\n".join(map(dumps, lines)).encode()))
    verdicts = verdicts_in(home)
    assert (usage_of(verdicts), verdicts[0].request.thread.project) == (usage_due(agent), PROJECT)
    assert load_text(verdicts[0].served.tip.segment) == "Read the cart."
