import pytest

from inspector.logs import Log, load_text, streams_in
from inspector.logs.agents.claude_code.message_hashes import message_hash
from tests.claude_code import MODEL, Transcript, context, digest, edits, read, result, text, usage, use

TOOLS = [{"name": "Read", "input_schema": {}}, {"name": "Later", "defer_loading": True}]
Q1, A1, Q2, Q3 = (
    digest(role, [text(words)]) for role, words in [("user", "q1"), ("assistant", "a1"), ("user", "q2"), ("user", "q3")]
)


class Exact(Transcript):
    def __init__(self):
        super().__init__(version="2.1.358")
        self.shape("plain", "Be brief.").user("q1").send("r1", [Q1])

    def shape(self, name, system):
        return self.note("api-request-shape", shapeHash=name, shape={"system": [text(system)], "tools": TOOLS})

    def send(self, name, tail, **fields):
        defaults = {"id": name, "shapeHash": "plain", "params": {"model": MODEL}, "keep": 0, "tail": tail}
        return self.note("api-request", **defaults | fields)

    def answer(self, uuid, request):
        return self.reply(uuid, requestRef=request)


def asked_again():
    return Exact().answer("a1", "r1").user("q2")


def two_turns():
    return asked_again().send("r2", [A1, Q2], base="r1", keep=1).answer("a2", "r2")


CASES = {
    "base, keep and tail": (two_turns(), "first append", "q1|a1|q2"),
    "a resume lists every hash again": (
        asked_again().send("r2", [Q1, A1, Q2]).answer("a2", "r2"),
        "first append",
        "q1|a1|q2",
    ),
    "a rewind": (
        two_turns().user("q3", "a1").send("r3", [Q3], base="r2", keep=2).answer("a3", "r3"),
        "first append rewind",
        "q1|a1|q3",
    ),
    "rows joined": (
        Exact()
        .reply("t1", block=use("t1"), message={"id": "m"}, requestRef="r1")
        .result("t1")
        .use("t2", "m")
        .result("t2")
        .note(
            "api-request",
            id="r2",
            shapeHash="plain",
            base="r1",
            keep=1,
            tail=[digest("assistant", [use("t1"), use("t2")]), digest("user", [result("t1"), result("t2")])],
        )
        .reply("a2", requestRef="r2"),
        "first append",
        "q1|t1|t2|out t1|out t2",
    ),
    "blobs, one an empty system message": (
        asked_again()
        .note("api-request-blob", hash="b1", message={"role": "system", "content": []})
        .note("api-request-blob", hash="b2", message={"role": "user", "content": "as sent"})
        .send("r2", [A1, "b1", "b2"], base="r1", keep=1)
        .answer("a2", "r2"),
        "first append",
        "q1|a1|as sent",
    ),
    "a hash that nothing matches": (
        asked_again().send("r2", [A1, "other"], base="r1", keep=1).answer("a2", "r2"),
        "first append",
        "q1|a1|not logged",
    ),
    "a lost base falls back on the tree": (
        asked_again().send("r2", [Q2], base="lost", keep=2).answer("a2", "r2"),
        "first append",
        "q1|a1|q2",
    ),
    "another shape": (
        asked_again().shape("new", "Be thorough.").send("r2", [Q1, A1, Q2], shapeHash="new").answer("a2", "r2"),
        "first system",
        "q1|a1|q2",
    ),
    "a compaction": (
        two_turns().compact().send("r3", [digest("user", [text("summary")])]).answer("a3", "r3"),
        "first append compaction",
        "summary",
    ),
    "a side request": (
        asked_again().send("s", [Q2], querySource="title").send("r2", [Q1, A1, Q2]).answer("a2", "r2"),
        "first first append",
        "q1|a1|q2",
    ),
}


@pytest.mark.parametrize(("transcript", "kinds", "last"), CASES.values(), ids=CASES)
def test_contexts_and_edits(tmp_path, transcript, kinds, last):
    log, verdicts = read(transcript.write(tmp_path))
    assert (edits(verdicts), "|".join(context(verdicts[-1])), log.problems) == (kinds, last, [])


def test_a_request_shows_when_sent_and_is_completed_in_place(tmp_path):
    transcript = Exact()
    log = Log(streams_in(str(transcript.write(tmp_path))))
    (sent,) = log.read()
    transcript.answer("a1", "r1").use("t1", "a1").write(tmp_path)
    (answered,) = log.read()
    assert (sent.request.pending, answered.request.pending, answered.request.id) == (True, False, "a1")
    assert (sent.conversation, sent.number) == (answered.conversation, answered.number)


@pytest.mark.parametrize(
    ("ended", "status"),
    [
        (Exact().row("system", "error", subtype="api_error", error={"status": 529}), 529),
        (Exact().reply("error", message={"model": "<synthetic>"}, apiErrorStatus=400), 400),
        (Exact().reply("a1", message={"usage": None, "stop_reason": "end_turn"}, requestRef="r1"), None),
    ],
)
def test_a_request_that_ends_without_usage(tmp_path, ended, status):
    _, (verdict,) = read(ended.write(tmp_path))
    assert (verdict.request.pending, verdict.request.status, verdict.request.usage) == (False, status, None)


def test_markers_settings_and_places(tmp_path):
    marks = [
        {"path": ["system", 0], "value": {"type": "ephemeral", "ttl": "1h"}},
        {"path": ["messages", 2, "content", 0], "value": {"type": "ephemeral"}},
    ]
    params = {"model": MODEL, "output_config": {"effort": "low"}}
    transcript = asked_again().user("q3")
    both = digest("user", [text("q2"), text("q3")])
    transcript.send("r2", [Q1, A1, both], cacheControl=marks, params=params).answer("a2", "r2")
    served = read(transcript.write(tmp_path))[1][-1].served
    marked = [(str(node.place), node.segment.preview, seconds) for node, seconds in served.markers]
    assert marked == [("system[1]", "Be brief.", 3600), ("messages[2]", "q2", 300)]
    assert served.request.settings == (("effort", "low"),)
    assert [segment.name for segment in served.request.head.segments("tools")] == ["Read"]


def test_a_file_that_spans_an_upgrade_shows_no_edit(tmp_path):
    transcript = Exact()
    transcript.rows = Transcript().user("q1").row("attachment", "x", attachment={"type": "x"}).reply("a1").rows
    transcript.last = "a1"
    transcript.shape("plain", "Be brief.").user("q2").send("r2", [Q1, A1, Q2]).answer("a2", "r2")
    assert edits(read(transcript.write(tmp_path))[1]) == "first append"


@pytest.mark.parametrize("with_parent", [True, False])
def test_a_fork_finds_the_text_of_copied_rows(tmp_path, with_parent):
    parent = Exact().answer("a1", "r1")
    fork = parent.fork().user("q2").note("api-request", id="r2", shapeHash="plain", tail=[Q1, A1, Q2])
    paths = [fork.reply("a2", requestRef="r2").write(tmp_path), *([parent.write(tmp_path)] if with_parent else [])]
    _, verdicts = read(*paths)
    assert (edits(verdicts), context(verdicts[-1])) == ("first append", ["q1", "a1", "q2"])


def test_a_summarising_call_is_a_side_call_with_its_cost(tmp_path):
    calls = Transcript(at=60, agentId="model-calls", isSidechain=True)
    sent = {"model": MODEL, "from": {"runs": [{"last": "a2"}, {"agentId": "model-calls", "last": "x"}]}}
    came = {"requestId": "r9", "usage": usage(20_000, 9)}
    calls.row("attachment", "sent", attachment={"type": "model_call", "source": "compact", "sent": sent})
    calls.user("Summarise", isMeta=True).row("attachment", "came", attachment={"type": "model_call", "came": came})
    _, (main, _, side) = read(two_turns().write(tmp_path), calls.write(tmp_path, "calls.jsonl.record"))
    assert (side.edit, side.request.model, side.request.usage.read) == ("first", MODEL, 20_000)
    assert context(side) == ["q1", "a1", "q2", "a2", "Summarise"]
    assert side.request.thread.parent == main.request.thread.id
    assert load_text(side.request.thread.title) == "compact call"


def test_every_segment_can_be_fetched_again(tmp_path):
    _, verdicts = read(CASES["blobs, one an empty system message"][0].write(tmp_path))
    texts = [load_text(node.segment) for node in verdicts[-1].served.tip.after(1)]
    assert texts == ["Be brief.", "q1", "a1", "as sent"]


def test_a_hash_ignores_markers_and_key_order():
    marked = {"cache_control": {"type": "ephemeral"}, "text": "thé", "type": "text"}
    assert message_hash("user", [marked]) == digest("user", [text("thé")])


def test_a_call_without_a_record_after_exact_ones_claims_nothing_unlogged(tmp_path):
    params = {"model": MODEL, "thinking": {"type": "adaptive"}}
    transcript = asked_again().send("r2", [Q1, A1, Q2], params=params).answer("a2", "r2").user("q3")
    verdict = read(transcript.reply("a3", message={"usage": usage(0, 20_100)}).write(tmp_path))[1][-1]
    assert (verdict.edit, verdict.cause, verdict.suspects) == ("append", "unexplained", ())
    assert not verdict.request.head.logged and context(verdict) == ["q1", "a1", "q2", "a2", "q3"]


def test_a_blob_whose_role_is_not_text_is_reported(tmp_path):
    transcript = Exact().note("api-request-blob", hash="b", message={"role": 1, "content": "x"})
    assert [problem.line for problem in read(transcript.write(tmp_path))[0].problems] == [4]


@pytest.mark.parametrize(("served", "is_fast"), [("fast", True), ("standard", False), (None, True)])
def test_the_speed_that_was_served_outranks_the_one_asked_for(tmp_path, served, is_fast):
    transcript = asked_again().send("r2", [Q1, A1, Q2], params={"model": MODEL, "speed": "fast"})
    transcript.reply("a2", message={"usage": usage(1, 2) | {"speed": served}}, requestRef="r2")
    assert (("speed", "fast") in read(transcript.write(tmp_path))[1][-1].request.settings) is is_fast
