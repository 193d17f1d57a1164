"""What is particular to request logs: their fields, their damage, and other recorders."""

import gzip
import json

import pytest

from inspector.logs.base import times
from inspector.logs.log import Log
from inspector.logs.registry import NotALog, streams_in
from inspector.logs.text_loader import load_text
from inspector.samples import samples_folder
from inspector.tracker.reports import row
from tests.builders import ANTHROPIC, START, body, line, log, prose, said, usage

BODIES = [body(names) for names in ("a", "abc", "abcde", "axcdefg")]
CLEAN = log(*BODIES)
LINES = CLEAN.splitlines(keepends=True)


@pytest.fixture
def opened(tmp_path):
    def open_with(data, name="log.jsonl"):
        (tmp_path / name).write_bytes(data)
        return Log(streams_in(str(tmp_path / name)))

    return open_with


def rows(verdicts):
    return [row(verdict) | {"line": None, "conversation": None} for verdict in verdicts]


ANSWER = usage(100, 2000)
SPELLINGS = {
    "no response": ({"response": None}, {"response": {}}),
    "list of events": ({"response": ANSWER}, {"response": [{"type": "message_start", "message": ANSWER}]}),
    "boto3's status": ({"response": {"status": 429}}, {"response": {"ResponseMetadata": {"HTTPStatusCode": 429}}}),
    "status beside it": ({"response": {"status": 429}}, {"response": {}, "status": 429}),
    "error beside it": ({"response": {"error": "refused"}}, {"response": None, "error": "refused"}),
    "vLLM's error": ({"response": {"error": "refused"}}, {"response": {"object": "error", "message": "refused"}}),
    "AWS's error": ({"response": {"error": "refused"}}, {"response": {"__type": "ThrottlingException"}}),
    "an error page": ({"response": {"error": "refused"}}, {"response": "<html>Bad Gateway</html>"}),
    "empty response": ({"response": None}, {"response": ""}),
    "null usage": ({"response": {"status": 200}}, {"response": {"status": 200, "usage": None, "content": None}}),
    "null counts": ({"response": {"status": 200}}, {"response": usage(None, None, None)}),
    "counts as floats": ({"response": ANSWER}, {"response": usage(100.0, 2000.0)}),
    "response as text": ({"response": ANSWER}, {"response": json.dumps(ANSWER)}),
    "status as text": ({"response": {"status": 429}}, {"response": {"status": "429"}}),
    "status with its reason": ({"response": {"status": 429}}, {"response": {"status": "429 Too Many Requests"}}),
    "status as a float": ({"response": {"status": 429}}, {"response": {"status": 429.0}}),
    "status_code": ({"response": {"status": 429}}, {"response": {"status_code": 429}}),
    "a status that is not HTTP's": ({"response": ANSWER | {"status": None}}, {"response": ANSWER | {"status": "done"}}),
    "null tools": ({"request": body("abc", tools=[])}, {"request": body("abc") | {"tools": None}}),
    "strings for lists": (
        {"request": body("a", system="Be brief.", mark=None)},
        {"request": body([{"role": "user", "content": prose("a")}], mark=None) | {"system": "Be brief."}},
    ),
}


@pytest.mark.parametrize(("usual", "other"), SPELLINGS.values(), ids=SPELLINGS)
def test_another_spelling_of_a_field_gives_the_same_row(opened, usual, other):
    expected, found = (rows(opened(line(**{"request": body("abc")} | each)).read()) for each in (usual, other))
    assert found == expected != []


def test_lines_out_of_time_order_are_judged_in_file_order_and_never_as_expired(opened):
    verdicts = opened(b"".join(line(each, at=at) for each, at in zip(BODIES, (900, 910, 0), strict=False))).read()
    assert [(verdict.edit, verdict.cause) for verdict in verdicts] == [("first", None), *[("append", None)] * 2]


def test_a_cut_archive_keeps_what_it_holds(opened):
    found = opened(gzip.compress(CLEAN * 20)[:-30], "log.jsonl.gz")
    assert len(list(found.read())) > 4
    assert [problem.line for problem in found.problems] == [0]


def test_a_lone_surrogate_in_a_prompt_is_hashed_and_shown(opened):
    cut = [{"role": "user", "content": [{"type": "text", "text": "half \ud83d"}]}]
    first, second = opened(log(body(cut), body(cut + said("abc")[1:]))).read()
    assert (first.served.tip.segment.preview, second.edit) == ("half \ufffd", "append")


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-12-01T09:00:00Z", "2026-12-01t09:00:00z", "2026-12-01 10:00:00+01:00", "2026-12-01T04:00:00.000-0500",
        "2026-12-01 09:00:00", "2026-12-01 09:00:00 UTC", "2026/12/01 09:00:00", "Tue, 01 Dec 2026 09:00:00 GMT",
        "20261201T090000Z", START, str(START), START * 1000, str(START * 1000), START * 10**9,
    ],
)  # fmt: skip
def test_timestamps(spelling):
    assert times.seconds(spelling) == START


@pytest.mark.parametrize("never", [None, "", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"])
def test_a_time_that_was_never_set_is_unknown(never):
    assert times.seconds(never) is None


DAMAGE = {
    "null request": (b'{"request": null, "response": {}}', "no request"),
    "empty request": (b'{"type": "call", "request": {}}', "no request"),
    "endless wait": (line(body("a"), first_byte_ms=1e308).strip(), "first_byte_ms"),
    "wrong type": (b'{"request": {"messages": "hello"}}', "messages"),
    "wrong type inside": (b'{"request": {"messages": [{"role": "user", "content": 7}]}}', "content"),
    "wrong usage": (line(body("a"), {"usage": {"input_tokens": "many"}}).strip(), "input_tokens"),
    "ambiguous date": (line(body("a"), timestamp="01/02/2026").strip(), "01/02/2026"),
    "no request": (b'{"hello": 1}', "no request"),
    "nested message": (b'{"request": {"messages": [' + b"[" * 50_000 + b"]" * 50_000 + b"]}}", "nested"),
}


@pytest.mark.parametrize(("damage", "reason"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_line_is_skipped_and_reported(opened, damage, reason):
    found = opened(b"".join([*LINES[:2], damage + b"\n", *LINES[2:]]))
    assert rows(found.read(final=True)) == rows(opened(CLEAN).read())
    assert [(problem.line, reason in problem.reason) for problem in found.problems] == [(3, True)]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b'{"hello": 1}\n', "no request"),
        (LINES[0][:99], "first line is damaged: it is not JSON"),
    ],
)
def test_what_is_not_a_log_says_why(opened, data, reason):
    with pytest.raises(NotALog, match=reason):
        opened(data)


def test_bare_bodies(opened):
    verdicts = opened(b"".join(json.dumps(each).encode() + b"\n" for each in BODIES)).read()
    assert [verdict.edit for verdict in verdicts] == ["first", "append", "append", "rewrite"]


def test_a_half_written_line_waits_unless_the_read_is_final(opened):
    live, final = opened(CLEAN[:-50]), opened(CLEAN[:-50])
    assert len(list(live.read())) == len(list(final.read(final=True))) == 3
    assert (live.problems, [problem[1:] for problem in final.problems]) == ([], [(4, "it is cut short")])


@pytest.mark.parametrize(
    "now",
    [LINES[0], b"".join(LINES[::-1]) + LINES[0], CLEAN.replace(b"x lorem", b"y lorem"), None],
    ids=["truncated", "replaced", "edited", "deleted"],
)
def test_a_changed_file_is_outdated_and_gives_no_other_text(opened, tmp_path, now):
    found = opened(CLEAN)
    segment = list(found.read())[-1].change.now
    path = tmp_path / "log.jsonl"
    path.unlink() if now is None else path.write_bytes(now)
    assert (found.outdated(), load_text(segment)) == (True, None)


def test_claude_trace(opened):
    start = {"type": "message_start", "message": {"id": "m1", "content": [], "usage": usage(0, 3000)["usage"]}}
    sent = {"timestamp": START, "method": "POST", "url": ANTHROPIC, "headers": {}, "body": body("a")}
    records = [
        {"request": {"timestamp": START, "method": "GET", "url": "https://api.anthropic.com/hello"}, "response": None},
        {"request": sent | {"url": ANTHROPIC + "/count_tokens"}, "response": {"status_code": 200, "body": {"input_tokens": 9}}},
        {"request": sent, "response": {"timestamp": START + 5, "status_code": 200, "body_raw": f"data: {json.dumps(start)}\n\n"}},
        {"request": sent | {"timestamp": START + 1, "body": body("x")}, "response": None},
    ]  # fmt: skip
    found = opened(b"".join(json.dumps(record).encode() + b"\n" for record in records))
    first, parallel = found.read()
    assert (first.request.id, first.served.prompt, found.problems) == ("m1", 3003, [])
    assert parallel.predicted_read == 0


def test_claude_tap(opened):
    record = {
        "timestamp": "2026-12-01T09:00:04+00:00",
        "duration_ms": 4000,
        "upstream_base_url": "https://api.anthropic.com",
        "request": {"method": "POST", "path": "/v1/messages?beta=true", "headers": {}, "body": body("a")},
        "response": {"status": 200, "body": {"usage": usage(100, 0)["usage"]}},
    }
    (verdict,) = opened(json.dumps(record).encode()).read()
    assert (verdict.request.time, verdict.request.host, verdict.served.read) == (START, "api.anthropic.com", 100)


def test_an_impossible_prefill_time_is_unknown(opened):
    (verdict,) = opened(line(body("a"), {"usage": {"prompt_tokens": 9}, "timings": {"prompt_ms": -1}})).read()
    assert verdict.request.usage.prefill_seconds is None


def test_one_file_may_mix_format_1_with_the_lines_of_other_recorders(tmp_path):
    samples = [
        samples_folder() / name for name in ("healthy.jsonl", "traces/claude-trace.jsonl", "traces/claude-tap.jsonl")
    ]
    (mixed := tmp_path / "mixed.jsonl").write_bytes(b"".join(path.read_bytes() for path in samples))

    def calls(path):
        return [(each.key, each.request.time) for each in Log(streams_in(str(path))).read(final=True)]

    assert calls(mixed) == [call for path in samples for call in calls(path)]
