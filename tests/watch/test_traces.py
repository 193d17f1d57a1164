"""Rotated logs and documents, followed live."""

import gzip

from tests import sample_traces
from tests.make_samples import traced_calls
from tests.watch.logs import save, turns


def test_a_conversation_goes_on_when_its_log_is_rotated_and_packed(tmp_path, watch):
    path = save(tmp_path / "logs" / "run.jsonl", turns(2))
    screen = watch(path.parent)
    screen.lists(2)
    older = path.rename(path.with_name("run.jsonl.1"))
    save(path, turns(3, first=3))
    screen.lists(3)
    save(path.with_name("run.jsonl.1.gz"), gzip.compress(older.read_bytes()))
    older.unlink()
    save(path, turns(4, first=4))
    screen.lists(4)
    screen.until(lambda: [verdict.edit for verdict in screen.verdicts.values()] == ["first", *["append"] * 3])


def test_a_document_that_is_rewritten_at_each_call(tmp_path, watch):
    calls = traced_calls("generations.json")
    path = save(tmp_path / ".devtools" / "generations.json", sample_traces.ai_sdk([]))
    screen = watch(path.parent)
    for count in range(1, len(calls) + 1):
        path.write_bytes(sample_traces.ai_sdk(calls[:count]))
        screen.shows("generations.json", count)
    screen.until(lambda: not screen.problems)
