"""The public building blocks: the chain, the stable prefix, the append-only log, the memo and the two trackers."""

from hashlib import sha256

import pytest

from inspector.tracker import (
    AppendOnlyLog,
    DigestMemo,
    KeyChain,
    MessageBuilder,
    PromptHashTracker,
    StablePrefix,
    ToolSchemaTracker,
)
from inspector.tracker.dialects import anthropic
from inspector.tracker.prompt.chain import ROOT


def message(text, role="user", part="messages"):
    return MessageBuilder(DigestMemo(), role, part).content(text).done()


def chain(letters):
    return KeyChain.of(message(letter).segments[0] for letter in letters)


def tools(spec):
    """`a b2` is tool a, and tool b in its second version."""
    definitions = [{"name": word[0], "description": word[1:]} for word in spec.split()]
    return MessageBuilder(DigestMemo(), "tool", "tools").tools(definitions).done()


def test_keys_follow_the_formula():
    first, second = chain("ab").after(0)
    assert first.key == sha256(first.segment.digest).digest()
    assert second.key == sha256(first.key + second.segment.digest).digest()


def test_keys_are_the_same_in_every_run():
    digest = sha256(b'["user","text",""]\na').digest()
    assert chain("a").keys == [sha256(digest).hexdigest()]


def test_the_role_is_part_of_the_digest():
    assert message("a").segments[0].digest != message("a", "assistant").segments[0].digest


@pytest.mark.parametrize(
    ("before", "now", "valid"),
    [("abc", "abc", 3), ("ab", "abc", 2), ("abc", "ab", 2), ("abc", "ac", 1), ("ab", "ba", 0), ("", "ab", 0)],
)
def test_valid_prefix_against_saved_keys(before, now, valid):
    assert chain(now).valid_prefix(chain(before).keys) == chain(now).valid_prefix(chain(before)) == valid


def test_no_baseline_has_no_valid_prefix():
    assert chain("abc").valid_prefix(None) == 0


def test_stable_prefix_counts_versions_and_reuses_its_chain():
    prefix, seen = StablePrefix(), []
    assert prefix.fingerprint is None
    for system in ("one", "two", "two", "one"):
        head = prefix.build([tools("a b")], [message(system, "system", "system")])
        seen.append((prefix.version, head.tip))
    assert [version for version, _ in seen] == [1, 2, 2, 3]
    assert seen[0][1] is seen[3][1]
    fingerprint = prefix.fingerprint
    prefix.invalidate()
    assert prefix.build([tools("a b")], [message("one", "system", "system")]).tip is not seen[0][1]
    assert (prefix.version, prefix.fingerprint) == (4, fingerprint)


@pytest.mark.parametrize(
    ("before", "now", "kept"), [("ab", "abc", 2), ("abc", "ab", 2), ("abc", "axc", 1), ("abc", "c", 0), ("ab", "ab", 2)]
)
def test_sync_keeps_the_longest_stable_prefix(before, now, kept):
    log = AppendOnlyLog()
    log.extend(map(message, before))
    old = log.history.chained(ROOT)
    assert log.sync([message(letter) for letter in now]) == kept
    tip = log.history.chained(ROOT)
    assert tip.keys == chain(now).keys
    assert tip.up_to(kept) is old.up_to(kept)


def test_replace_tail_and_truncate():
    log = AppendOnlyLog()
    log.replace_tail(message("x"))
    assert len(log) == 0
    log.extend(map(message, "abc"))
    log.replace_tail(message("x"))
    assert log.messages == [message(letter) for letter in "abx"]
    log.truncate(1)
    assert log.history.messages() == [message("a")]


def test_memo_parses_each_piece_once_until_invalidated():
    memo, parsed = DigestMemo(), []

    def parse(memo, value):
        parsed.append(value["content"])
        return anthropic.message(memo, value)

    a, b = (b'{"role":"user","content":"%b"}' % letter for letter in (b"a", b"b"))
    memo.messages(parse, [a])
    memo.messages(parse, [a, b, a])
    memo.invalidate()
    memo.messages(parse, [b])
    assert parsed == ["a", "b", "b"]


def test_memo_holds_recent_text_and_loads_older_text():
    memo = DigestMemo(lambda segment: "loaded", budget=1000)
    segments = [memo.segment("messages", "user", "text", b"%d" % i * 400) for i in range(9)]
    assert (memo.text(segments[0]), memo.text(segments[-1])) == ("loaded", "8" * 400)


def test_prompt_hash_tracker():
    tracker, one, two = PromptHashTracker(), message("one").segments, message("two").segments
    assert tracker.last_hash is None
    assert [tracker.check(blocks) for blocks in (one, one, two)] == [True, False, True]
    assert (tracker.last_hash, tracker.track.changes) == (two[0].digest, 1)
    tracker.reset()
    assert tracker.check(two)


@pytest.mark.parametrize(
    ("before", "now", "changes"),
    [
        ("a b", "a b", {}),
        ("a b", "c a b", {"added": ("c",)}),
        ("a b", "b", {"removed": ("a",)}),
        ("a b", "a b2", {"changed": ("b",)}),
        ("a b c", "c a b", {"moved": ("c",)}),
    ],
)
def test_tool_changes(before, now, changes):
    tracker = ToolSchemaTracker()
    assert not tracker.track(tools(before).segments).stable
    found = tracker.track(tools(now).segments)
    assert {name: getattr(found, name) for name in found.__struct_fields__ if getattr(found, name)} == changes
    assert found.stable == (not changes)


@pytest.mark.parametrize(
    ("window", "requests", "unstable"),
    [
        (5, ["a b"], ""),
        (5, ["a b", "a b"] + ["a2 b"] * 5, "a"),
        (5, ["a b", "a b"] + ["a2 b"] * 6, ""),
        (0, ["a b", "a2 b"], "a"),
        (0, ["a b", "a2 b", "a2 b"], ""),
        (5, ["a", "a b"], "b"),
        (5, ["a b", "a2 b", "b a2"], "a"),
        (5, ["a b", "a b2", "b2 a"], "b"),
        (5, ["a b", "a", "a b"], "b"),
    ],
)
def test_tool_stability_over_the_window(window, requests, unstable):
    tracker = ToolSchemaTracker(window)
    for spec in requests:
        tracker.track(tools(spec).segments)
    assert tracker.report().unstable == tuple(unstable)


def test_stable_first_order_duplicates_and_reset():
    tracker = ToolSchemaTracker()
    for spec in ("a b c c9", "a b2 c c9"):
        tracker.track(tools(spec).segments)
    report = tracker.report()
    assert report.stable_first() == (["a", "c", "c (2)", "b"], 3)
    assert (report.stable_prefix, report.duplicates, report.is_stable("z")) == (1, ("c",), False)
    assert report.tools[1].strip(report.request, 12) == [False, True]
    tracker.reset()
    assert tracker.report().tools == ()


def test_text_that_is_held_on_demand_is_fetched_once_and_held_from_then_on():
    fetched = []
    memo = DigestMemo(lambda segment: fetched.append(segment) or "first", holds_on_demand=True)
    first = memo.segment("messages", "user", "text", b"first")
    assert [memo.text(first), memo.text(first)] == ["first", "first"]
    assert memo.text(memo.segment("messages", "user", "text", b"second")) == "second"
    assert fetched == [first]
