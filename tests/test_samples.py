import pytest

from inspector.logs.log import Log
from inspector.logs.registry import streams_in
from inspector.tracker.reports import row
from inspector.tui.demo.playback import samples_folder
from tests.make_samples import STORIES, TRACES, sample, trace

SHOWS = {
    "healthy": [],
    "history-edits": ["delete 2 messages", "insert 1 message", "rewrite pruned result", "compaction"],
    "unstable-tool": ["tools clock"] * 6,
    "clock-in-system-prompt": ["system clock"] * 5,
    "expiry": ["append idle", "append idle"],
    "openai-chat": ["rewrite pruned result"],
    "local-server": ["rewrite pruned result"],
    "demo": [
        *("delete 2 messages", "insert 1 message", "rewrite pruned result"),
        *("tools clock", "tools clock", "append idle", "compaction"),
    ],
}


def verdicts_of(name):
    log = Log(streams_in(str(samples_folder() / f"{name}.jsonl")))
    verdicts = list(log.read(final=True))
    assert not log.problems
    return verdicts


@pytest.mark.parametrize("name", STORIES)
def test_a_sample_is_what_its_script_writes(name):
    is_current = (samples_folder() / f"{name}.jsonl").read_bytes().splitlines() == sample(name).splitlines()
    assert is_current, "run python -m tests.make_samples"


@pytest.mark.parametrize("name", STORIES)
def test_a_sample_tells_its_story(name):
    events = [each for each in verdicts_of(name) if each.is_edit or each.is_break]
    told = [f"{each.edit} {'idle' if each.cause == 'expired' else each.why}".strip() for each in events]
    assert told == SHOWS[name]


@pytest.mark.parametrize("name", STORIES)
def test_the_cache_model_predicts_what_the_simulated_provider_read(name):
    for verdict in verdicts_of(name):
        assert verdict.predicted_read == pytest.approx(verdict.served.read, abs=130)


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_is_what_its_script_writes(tmp_path, name):
    """By its rows, since compressors and YAML writers differ in their bytes."""
    (tmp_path / name).write_bytes(trace(name))
    kept, fresh = (
        [row(verdict) | {"conversation": None, "line": None} for verdict in Log(streams_in(str(folder / name))).read()]
        for folder in (samples_folder() / "traces", tmp_path)
    )
    assert kept == fresh != [], "run python -m tests.make_samples"


def test_the_demo_has_a_side_conversation():
    assert len({verdict.conversation for verdict in verdicts_of("demo")}) == 2


def test_the_readme_describes_every_sample():
    readme = (samples_folder() / "README.md").read_text("utf-8")
    names = [path.name + "/" * path.is_dir() for path in samples_folder().iterdir() if path.name != "README.md"]
    assert [name for name in names if f"`{name}`" not in readme] == []
