from inspector.tracker import DigestMemo, Tracker
from inspector.tracker.dialects import anthropic, histories
from tests.builders import said


def test_the_conversation_used_longest_ago_is_let_go(monkeypatch):
    monkeypatch.setattr(histories, "_RECENT_MESSAGES", 8)
    recent, memo = histories.RecentHistories(), DigestMemo()

    def history(names):
        return recent.history([anthropic.message(memo, each) for each in said(names)], 0)

    kept, dropped = history("abcd"), history("efgh")
    history("abcd")
    history("ijkl")
    assert history("abcd") is kept
    assert history("efgh") is not dropped


def test_a_response_that_was_let_go_is_not_logged(monkeypatch):
    monkeypatch.setattr(histories, "_STORED_RESPONSES", 1)
    tracker = Tracker()
    for name in ("old", "new"):
        tracker.track({"model": "gpt-5", "input": name}, {"id": name, "output": []})
    follows = [tracker.track({"previous_response_id": name, "input": "a"}).request.follows for name in ("old", "new")]
    assert follows == [None, "new"]
