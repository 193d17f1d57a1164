import copy
import random
from math import inf

import pytest
from msgspec.structs import replace

from inspector.tracker import ImpossibleEdit, Tracker, WhatIf
from inspector.tracker.prompt import Request, Thread, Usage
from inspector.tracker.prompt.builder import MessageBuilder
from inspector.tracker.prompt.head import NOT_LOGGED
from inspector.tracker.prompt.history import History
from inspector.tracker.whatif.preview import INSERTED, PROMPT, PRUNED, REPLY, SUMMARY
from tests.builders import MARK, START, body, prose, said, text, tool, tool_turn, usage
from tests.sample_providers import Anthropic, LocalServer, OpenAI

TOOLS, HEAD = 3, 4
EVERY = 10


def history(turns=4):
    return [*said("a"), *(message for turn in range(turns) for message in tool_turn(f"t{turn}"))]


def played(bodies, url="", answer=lambda request, now: None):
    tracker, times = Tracker(), range(START, START + EVERY * len(bodies), EVERY)
    pairs = zip(bodies, times, strict=True)
    return tracker, [tracker.track(each, answer(each, now), url=url, time=now, session="s") for each, now in pairs]


def growing(messages, **options):
    return [body(messages[:end], **options) for end in range(1, len(messages) + 1, 2)]


def what_if(turns=4, **options):
    return WhatIf(*played(growing(history(turns), **options)))


class Conversation:
    """The same edits, made for real, on a body's parts. Every message holds one block."""

    def __init__(self, pick):
        self.pick, self.waited = pick, 0
        self.tools, self.system = [tool(name) for name in ("read", "grep", "edit")], prose("system", 1500)
        self.messages = said("a")
        for turn in range(pick.randrange(3, 14)):
            talk = said(["", f"reply{turn}", f"prompt{turn}"], pick.randrange(20, 600))[1:]
            self.messages += tool_turn(f"t{turn}", pick.randrange(50, 3000)) if pick.random() < 0.7 else talk

    def edit(self, preview, name):
        index = self.pick.randrange(1, len(self.messages))
        getattr(self, name)(preview, index)

    def kind(self, index):
        return self.messages[index]["content"][0]["type"]

    def whole_turns(self, first, last):
        return slice(first - (self.kind(first) == "tool_result"), last + 1 + (self.kind(last) == "tool_use"))

    def delete(self, preview, index):
        last = min(index + self.pick.randrange(3), len(self.messages) - 1)
        preview.delete(HEAD + index, HEAD + last)
        del self.messages[self.whole_turns(index, last)]

    def insert(self, preview, index):
        preview.insert(HEAD + index)
        note = {"role": "user", "content": [{"type": "text", "text": INSERTED}]}
        self.messages.insert(self.whole_turns(index, index).start, note)

    def append(self, preview, index):
        preview.append()
        for role, words in (("assistant", REPLY), ("user", PROMPT)):
            self.messages.append({"role": role, "content": [{"type": "text", "text": words}]})

    def rewrite(self, preview, index, words=None):
        index += self.kind(index) == "tool_use"
        if words is None:
            preview.rewrite(HEAD + index, text=(words := prose(f"new{self.pick.random()}", 200)))
        else:
            preview.prune(HEAD + index)
        self.messages[index]["content"][0]["text" if self.kind(index) == "text" else "content"] = words

    def prune(self, preview, index):
        self.rewrite(preview, index, PRUNED)

    def compact(self, preview, index):
        preview.compact(HEAD + index)
        summary = {"role": "user", "content": [{"type": "text", "text": SUMMARY}]}
        self.messages[: self.whole_turns(index, index).stop] = [summary]

    def move_tool(self, preview, index):
        source, to = self.pick.sample(range(TOOLS), 2)
        preview.move_tool(source, to)
        self.tools.insert(to, self.tools.pop(source))

    def rewrite_system(self, preview, index):
        self.system = prose(f"rules{self.pick.random()}", 1400)
        preview.rewrite(TOOLS, text=self.system)

    def wait(self, preview, index):
        preview.wait(seconds := self.pick.choice([60, 290, 400, 4000]))
        self.waited += seconds


EDITS = ["delete", "insert", "append", "rewrite", "prune", "compact", "move_tool", "rewrite_system", "wait"]


def facts(verdict):
    served = verdict.served
    where = verdict.key, verdict.edit, verdict.at, [(edit.kind, edit.at) for edit in verdict.edits]
    # An automatic cache's boundary falls among tokens, so which segment it follows depends on their estimated sizes.
    boundary = verdict.boundary if served.markers else None
    return where, boundary, verdict.cause, served.read, served.write, verdict.cost_usd


@pytest.mark.parametrize("seed", range(150))
def test_a_preview_equals_the_log_in_which_the_edit_happened(seed):
    pick = random.Random(seed)
    real = Conversation(pick)
    model, mark = pick.choice([("claude-sonnet-4-6", MARK), ("claude-opus-4-8", MARK), ("gpt-5.4", None)])
    answer = Anthropic().answer if mark and pick.random() < 0.5 else lambda request, now: None
    bodies = growing(real.messages, model=model, mark=mark)
    tracker, verdicts = played(bodies, answer=answer)
    preview, real.messages = WhatIf(tracker, verdicts), copy.deepcopy(real.messages)
    for name in pick.sample(EDITS, pick.randint(1, 3)):
        if len(real.messages) > 1:
            real.edit(preview, name)

    previewed = preview.outcome.verdict
    edited = body(real.messages, tools=real.tools, system=real.system, model=model, mark=mark)
    # The real request reports its size and nothing of the cache, so that both verdicts are predictions.
    size, now = {"usage": {"input_tokens": previewed.served.prompt}}, verdicts[-1].request.time + real.waited
    happened = tracker.track(edited, size, time=now, session="s")
    assert facts(previewed) == facts(happened)
    # The log can only share its tokens out by bytes, where the preview knows each segment's own.
    assert previewed.lost_tokens == pytest.approx(happened.lost_tokens, abs=0.03 * happened.served.prompt)


@pytest.mark.parametrize("to", range(HEAD + 5, HEAD + 8))
def test_a_moved_marker_equals_the_log_in_which_it_was_moved(to):
    tracker, verdicts = played(bodies := growing(history()))
    previewed = WhatIf(tracker, verdicts).move_marker(to).verdict
    bodies[-1]["messages"][to - HEAD]["content"][0]["cache_control"] = MARK
    del bodies[-1]["messages"][-1]["content"][0]["cache_control"]
    assert facts(previewed) == facts(tracker.track(bodies[-1], time=verdicts[-1].request.time, session="s"))


@pytest.mark.parametrize("provider", [Anthropic, OpenAI, LocalServer])
def test_a_preview_comes_close_to_what_the_provider_then_reports(provider):
    provider, messages = provider(), history(6)
    # Far from the model's usual density, which only the log's usage shows.
    provider.characters_per_token, provider.model = 6, provider.model.replace("opus-4-8", "sonnet-4-6")
    tools, system = [tool("read"), tool("grep"), tool("edit")], prose("system", 1500)

    def sent(messages):
        texts = [each | {"content": [text("so", 5), *each["content"]]} for each in messages]
        return provider.body(tools, system, [texts[i] if i % 2 else each for i, each in enumerate(messages)])

    tracker, verdicts = played([sent(messages[:end]) for end in range(1, 14, 2)], provider.url, provider.answer)
    previewed = WhatIf(tracker, verdicts).delete(HEAD + 7, HEAD + 9).verdict
    edited, now = sent(messages[:5] + messages[7:]), verdicts[-1].request.time
    real = tracker.track(edited, provider.answer(edited, now), url=provider.url, time=now)
    assert (previewed.key, previewed.cause) == (real.key, real.cause)
    for count in ("prompt", "read"):
        assert getattr(previewed.served, count) == pytest.approx(getattr(real.served, count), rel=0.03)


def test_an_unedited_request_loses_nothing():
    outcome = what_if().outcome
    assert (outcome.verdict.edit, outcome.verdict.lost_tokens, outcome.extra_usd) == ("retry", 0, 0)
    assert not outcome.verdict.reported


@pytest.mark.parametrize(
    ("edit", "arguments", "kind", "when"),
    [
        ("delete", (HEAD + 3,), "delete", "after"),
        ("delete", (HEAD + 8,), "rewind", "at once"),
        ("insert", (HEAD + 3,), "insert", "never"),
        ("rewrite", (HEAD + 2,), "rewrite", "never"),
        ("prune", (HEAD, HEAD + 8), "rewrite", "at once"),
        ("compact", (HEAD + 6,), "compaction", "after"),
        ("move_tool", (0,), "tools", "never"),
        ("insert", (1,), "tools", "never"),
        ("insert", (TOOLS,), "system", "never"),
        ("wait", (301,), "retry", "never"),
    ],
)
def test_each_edit_has_its_kind_and_its_payback(edit, arguments, kind, when):
    outcome = getattr(what_if(), edit)(*arguments)
    assert outcome.verdict.edit == kind
    assert outcome.when.startswith(when)


def test_payback_is_when_the_two_logs_have_cost_the_same():
    messages = history()
    payback = what_if().delete(HEAD + 3).payback

    def cost(last, later):
        tracker, verdicts = played(growing(messages))
        return sum(tracker.track(body(last), time=verdicts[-1].request.time).cost_usd for _ in range(1 + later))

    shorter = messages[:3] + messages[5:]
    assert cost(shorter, payback - 1) > cost(messages, payback - 1)
    assert cost(shorter, payback) <= cost(messages, payback) + 1e-9


def test_an_edit_is_free_once_the_cache_has_expired():
    preview = what_if()
    assert preview.wait(301).verdict.cause == "expired"
    assert preview.delete(HEAD + 3).when == "at once, as the cache was lost anyway"


def test_stable_first_saves_while_a_tool_keeps_changing():
    messages = history()
    tools = [[tool("status", f"at 10:0{i}"), tool("read", tokens=900), tool("grep", tokens=900)] for i in range(5)]
    preview = WhatIf(*played([body(messages[: 2 * i + 1], tools=tools[i]) for i in range(5)]))
    assert preview.move_tool(0).saving_usd == 0
    outcome = preview.move_marker(1)
    assert outcome.spared_tokens == outcome.verdict.served.token_map.at(outcome.verdict.served.tip.up_to(2).offset)
    assert outcome.later.endswith("if status keeps changing")
    assert outcome.payback <= 1


def test_a_marker_short_of_the_end_costs_every_later_request():
    outcome = what_if().move_marker(HEAD + 6)
    assert (outcome.saving_tokens, outcome.payback) == (0, inf)
    assert outcome.saving_usd < 0 and "more tokens and costs" in outcome.later


def test_edits_stack_and_undo_and_leave_the_log_alone():
    tracker, verdicts = played(bodies := growing(history()))
    preview = WhatIf(tracker, verdicts)
    start, first = preview.outcome, preview.delete(HEAD + 5)
    assert [edit.kind for edit in preview.insert(HEAD + 1).verdict.edits] == ["insert", "delete"]
    assert (preview.edits, preview.undo(), preview.undo(), preview.undo(), preview.edits) == (2, first, start, start, 0)
    preview.compact(HEAD + 8)
    preview.send()
    after = tracker.track(bodies[-1], time=verdicts[-1].request.time)
    assert (after.edit, after.number, after.lost_tokens) == ("retry", 6, 0)


def test_a_sent_request_refreshes_the_cache():
    preview = what_if()
    preview.wait(200)
    preview.send()
    assert (preview.edits, preview.wait(200).verdict.cause, preview.wait(200).verdict.cause) == (0, None, "expired")


def test_a_large_edit_stays_in_its_conversation():
    tracker = Tracker()
    verdicts = [tracker.track(each) for each in growing(history())]
    assert WhatIf(tracker, verdicts).compact(HEAD + 8).verdict.edit == "compaction"


def test_a_call_takes_only_its_own_result_where_ids_repeat():
    messages = history()
    for message in messages[1:]:
        block = message["content"][0]
        block["id" if "id" in block else "tool_use_id"] = "call_0"
    preview = WhatIf(*played(growing(messages)))
    before = preview.segments
    preview.delete(HEAD + 3)
    assert preview.segments == before[: HEAD + 3] + before[HEAD + 5 :]


def test_deleting_the_only_image_changes_the_settings_as_it_really_would():
    messages = said("abc")
    messages[2]["content"].insert(0, {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}})
    tracker, verdicts = played([body(messages)])
    previewed = WhatIf(tracker, verdicts).delete(HEAD + 2).verdict
    assert previewed.served.route.settings == tracker.track(body("abc")).served.route.settings == {}


def test_a_request_that_awaits_its_response_is_taken_as_answered():
    tracker = Tracker()
    verdicts = [tracker.track(body("a"), usage(0, 3000), time=0), tracker.track(body("abc"), time=9, pending=True)]
    assert WhatIf(tracker, verdicts).outcome.verdict.edit == "retry"


def test_a_transcript_keeps_the_head_that_it_does_not_log():
    tracker, messages, verdicts = Tracker(), History(), []
    for turn, each in enumerate(history()):
        messages = messages.add(MessageBuilder(tracker.memo, each["role"]).content(each["content"]).done())
        if each["role"] == "user":
            prompt, read = 20_000 + 450 * turn, verdicts[-1].served.prompt if verdicts else 0
            request = Request(NOT_LOGGED, messages, "claude-sonnet-4-6", turn, Usage(prompt, read, prompt - read))
            verdicts.append(tracker.observe(replace(request, thread=Thread("t"), markers_logged=False)))
    preview = WhatIf(tracker, verdicts)
    assert preview.outcome.verdict.served.read == 23_600
    served = preview.delete(3).verdict.served
    assert (served.prompt, served.read) == (22_700, 20_900)
    assert 19_000 < preview.rewrite(0).verdict.served.read == preview.move_marker(2).verdict.served.read < 20_000


def test_an_unpriced_model_has_no_payback():
    outcome = what_if(model="house-model", mark=None).delete(HEAD + 3)
    assert outcome.payback is None and "$" not in outcome.summary and "unknown" in outcome.summary


@pytest.mark.parametrize(
    ("edit", "arguments", "reason"),
    [
        ("delete", (HEAD, HEAD + 8), "at least one message"),
        ("delete", (99,), "no such segment"),
        ("insert", (-1,), "no such segment"),
        ("insert", (HEAD, ""), "cannot be empty"),
        ("compact", (TOOLS,), "Only messages"),
        ("move_tool", (HEAD,), "Only a tool"),
        ("move_tool", (TOOLS - 1,), "change nothing"),
        ("move_marker", (99,), "no such segment"),
        ("move_marker", (TOOLS,), "already"),
        ("move_marker", (0, 1), "no marker"),
        ("wait", (-5,), "forward"),
    ],
)
def test_an_impossible_edit_says_why_and_changes_nothing(edit, arguments, reason):
    preview = what_if()
    with pytest.raises(ImpossibleEdit, match=reason):
        getattr(preview, edit)(*arguments)
    assert preview.edits == 0


def test_markers_and_waiting_need_a_log_that_has_them():
    tracker = Tracker()
    preview = WhatIf(tracker, [tracker.track(body("abc", model="gpt-5.4", mark=None))])
    with pytest.raises(ImpossibleEdit, match="takes no markers"):
        preview.move_marker(0)
    with pytest.raises(ImpossibleEdit, match="no times"):
        preview.wait(60)
