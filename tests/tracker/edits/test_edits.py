import random

import pytest

from inspector.tracker import Place, Tracker
from tests.builders import body, prose, said, text, tool, tool_turn

REMINDER = {"type": "text", "text": "<system-reminder>Keep the plan current.</system-reminder>"}


def last(*bodies, **options):
    tracker = Tracker()
    return [tracker.track(each, **options) for each in bodies][-1]


def with_reminder(names, index):
    messages = said(names)
    messages[index]["content"].append(REMINDER)
    return messages


@pytest.mark.parametrize(
    ("before", "now", "edit", "position"),
    [
        ("abc", "abc", "retry", None),
        ("abc", "abcde", "append", None),
        ("abcdefg", "abcfghi", "delete", 3),
        ("abcdefg", "cdefghi", "delete", 0),
        ("abcde", "axybcdefg", "insert", 1),
        ("abcde", "abxdefg", "rewrite", 2),
        ("abcde", "xbcdefg", "rewrite", 0),
        ("abcdefg", "xfghi", "compaction", 0),
        ("abcdefghi", "axghijk", "compaction", 1),
        ("abcdefg", "abc", "rewind", 3),
        ("abcdefg", "abcxy", "rewind", 3),
        ("abcdefg", "abx", "rewind", 2),
        ("abcdefg", "adebcfg", "move", 1),
        (with_reminder("abcde", 2), with_reminder("abcdefg", 6), "move", 2),
        (with_reminder("abcde", 4), with_reminder("abcdefg", 6), "move", 4),
        (with_reminder("abcde", 2), said("abcdefg"), "delete", 2),
        (with_reminder("abcde", 4), with_reminder("abcxy", 4), "rewind", 3),
    ],
)
def test_kind_and_place(before, now, edit, position):
    verdict = last(body(before), body(now))
    assert (verdict.edit, verdict.at) == (edit, None if position is None else Place("messages", position))


@pytest.mark.parametrize(
    ("tools", "at", "nature"),
    [
        ([tool("read"), tool("edit"), tool("grep")], (1, "edit"), "tool order"),
        ([tool("read"), tool("new"), tool("grep"), tool("edit")], (1, "new"), "tool added"),
        ([tool("read"), tool("grep"), tool("edit"), tool("new")], (3, "new"), "tool added"),
        ([tool("read"), tool("grep")], (2, "edit"), "tool removed"),
        ([tool("read"), tool("grep", "Now faster."), tool("edit")], (1, "grep"), "text"),
    ],
)
def test_tool_edits(tools, at, nature):
    verdict = last(body("abc"), body("abcde", tools=tools))
    assert (verdict.edit, verdict.at.position, verdict.change.nature) == ("tools", at[0], nature)
    assert verdict.at.name in (at[1], "grep")


def test_the_earliest_edit_names_the_request_and_all_are_kept():
    verdict = last(body("abcdefg"), body("abxdefg", system="other " + prose("system", 1500)))
    assert (verdict.edit, [edit.kind for edit in verdict.edits]) == ("system", ["system", "rewrite"])


def test_a_summary_after_the_kept_prompts_is_a_compaction():
    messages = [*said("a"), *said("c"), {"role": "user", "content": [text("Summary of the work so far")]}]
    assert last(body("abcdefghi"), body(messages)).edit == "compaction"


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_of_interleaved_conversations(seed):
    rng, tracker, names = random.Random(seed), Tracker(), iter(range(10**6))
    chats = [{"opening": f"task{i}", "turns": [], "id": None} for i in range(3)]

    def turn():
        return tool_turn(f"t{next(names)}", 20)

    for _ in range(80):
        chat = rng.choice(chats)
        turns = chat["turns"]
        edit = rng.choice(["append", "delete", "insert", "rewrite", "rewind", "compaction"])
        edit = "first" if chat["id"] is None else edit if len(turns) > 5 else "append"
        index = rng.randrange(1, max(len(turns) - 2, 2))
        position = {"rewrite": 2 + 2 * index, "compaction": 0, "first": None, "append": None}.get(edit, 1 + 2 * index)
        if edit == "delete":
            del turns[index]
        elif edit == "insert":
            turns.insert(index, turn())
        elif edit == "rewrite":
            turns[index][1]["content"][0]["content"] += "!"
        elif edit == "rewind":
            del turns[index:]
        elif edit == "compaction":
            chat["opening"], turns[:] = f"notes{next(names)}", turns[-2:]
        turns.append(turn())
        verdict = tracker.track(body([*said([chat["opening"]], 20), *(m for each in turns for m in each)]))
        assert (verdict.edit, verdict.at and verdict.at.position) == (edit, position)
        assert chat["id"] in (None, verdict.conversation)
        chat["id"] = verdict.conversation
    assert len({chat["id"] for chat in chats}) == 3


@pytest.mark.parametrize(
    ("was", "now", "nature"),
    [
        ("It is 2026-12-01T09:00:03Z.", "It is 2026-12-01T09:04:51Z.", "clock"),
        ("Time: 9:59 AM", "Time: 10:00 AM", "clock"),
        ("Today is 2026-12-01.", "Today is 2026-12-02.", "date"),
        ("Today is Monday, November 30, 2026", "Today is Tuesday, December 1, 2026", "date"),
        ("/tmp/3f2b9c1e-77aa-4d10-9e21-0c5d8e7f6a41.json", "/tmp/b81d04aa-1c2f-4e55-8a90-f3e2d1c0b9a8.json", "id"),
        ("9 steps left", "10 steps left", "counter"),
        ("one two", "one  two\n", "whitespace"),
        ("Git status:\nM cart.py", "Git status:\nM cart.py\n?? notes.txt", "git status"),
        ("Be brief.", "Be thorough.", "text"),
    ],
)
def test_nature_of_a_change(was, now, nature):
    before, after = (body(names, system=prose("rules", 1500) + note) for names, note in (("abc", was), ("abcde", now)))
    assert last(before, after).change.nature == nature


def edited_turn(change):
    bodies = []
    for step in range(2):
        messages = [*said("a"), *tool_turn("one"), *tool_turn("two"), *(tool_turn("three") * step)]
        messages[1]["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"})
        messages[1]["content"][1]["input"] = {"path": "a", "limit": 1}
        messages[2]["content"].append({"type": "image", "source": {"type": "base64", "data": "QUJD" * 500}})
        if step:
            change(messages[1]["content"], messages[2]["content"])
        bodies.append(body(messages))
    return last(*bodies)


@pytest.mark.parametrize(
    ("change", "nature"),
    [
        (lambda reply, answer: reply[1].update(input={"limit": 1, "path": "a"}), "key order"),
        (lambda reply, answer: reply[1].update(input={"path": "a", "limit": True}), "text"),
        (lambda reply, answer: reply[1].update(id="toolu_other"), "id"),
        (lambda reply, answer: answer[0].update(content="[elided]"), "pruned result"),
        (lambda reply, answer: reply.pop(0), "dropped thinking"),
        (lambda reply, answer: answer.pop(), "dropped image"),
    ],
)
def test_nature_of_a_history_edit(change, nature):
    verdict = edited_turn(change)
    assert (verdict.change.nature, verdict.cause) == (nature, "edit")
    assert "lorem" not in verdict.summary + verdict.fix


def test_a_sliding_window_is_named_and_counted_as_it_recurs():
    verdict = last(body("abcdefg"), body("cdefghi"), body("efghijk"))
    assert (verdict.change.nature, verdict.loss.occurrence) == ("sliding window", 2)


def test_a_last_result_that_comes_back_pruned_is_a_rewrite():
    before = [*said("a"), *tool_turn("one")]
    verdict = last(body(before), body([*said("a"), *tool_turn("one", tokens=5), *tool_turn("two")]))
    assert (verdict.edit, verdict.change.nature, len(verdict.edits[0].added)) == ("rewrite", "pruned result", 1)


def test_a_rewind_in_a_history_without_a_typed_prompt():
    opening = [{"role": "user", "content": [REMINDER]}, *tool_turn("one")]
    assert last(body([*opening, *tool_turn("two")]), body([*opening, *tool_turn("other")])).edit == "rewind"
