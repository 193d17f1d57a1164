"""Models and settings as gateways and SDKs spell them."""

import pytest
from msgspec.json import decode, encode

from inspector.tracker import DigestMemo, Tracker
from inspector.tracker.dialects import Body, BodyParser, Exchange
from tests.builders import body, said, usage
from tests.traffic import URLS, request, turns

GATEWAY = "https://llm.example.com/v1/"


def conversation(api, path, usage):
    tracker = Tracker()
    bodies = [request("chat", turns(count)) | {"model": "house-model"} for count in (1, 3, 5)]
    if api == "messages":
        bodies = [body | {"system": body["messages"].pop(0)["content"], "tools": []} for body in bodies]
    return [tracker.track(body, {"usage": usage}, url=GATEWAY + path, time=n * 10) for n, body in enumerate(bodies)]


def test_no_marker_and_no_cache_counts_on_a_marker_api_is_no_hit():
    assert conversation("messages", "messages", {"input_tokens": 9000})[-1].cause == "unmarked"


def test_an_unknown_model_that_never_reads_may_need_markers():
    usage = {"prompt_tokens": 9000, "prompt_tokens_details": {"cached_tokens": 0}}
    last = conversation("chat", "chat/completions", usage)[-1]
    assert (last.cause, "marker" in last.fix) == ("unexplained", True)


@pytest.mark.parametrize(
    ("api", "fields", "setting"),
    [
        ("messages", {"betas": ["one"]}, "betas"),
        ("messages", {"extra_headers": {"anthropic-beta": "one"}}, "betas"),
        ("converse", {"additionalModelRequestFields": {"anthropic_beta": ["one"]}}, "betas"),
        ("converse", {"outputConfig": {"textFormat": "one"}}, "format"),
    ],
)
def test_a_setting_is_found_wherever_it_was_logged(api, fields, setting):
    body = decode(encode(request(api, ["Hello"]) | fields), type=Body)
    assert (setting, "one") in BodyParser(DigestMemo()).parse(Exchange(body, url=URLS[api])).settings


@pytest.mark.parametrize(("first_write", "cause"), [(4000, "unmarked"), (0, "unexplained")])
def test_an_unknown_model_that_reports_a_write_is_held_to_its_markers(first_write, cause):
    tracker = Tracker()
    for number, length in enumerate((1, 5, 9)):
        sent = body(said("abcdefghi"[:length], 600), model="house-model")
        del sent["messages"][-1]["content"][-1]["cache_control"]
        read, write = (4000, 0) if number else (4000 - first_write, first_write)
        last = tracker.track(sent, usage(read, write, 600 * length), url=GATEWAY + "messages", time=number * 10)
    assert last.cause == cause
