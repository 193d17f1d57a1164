import pytest

from inspector.logs.log import Log
from inspector.logs.registry import streams_in
from inspector.tui.demo.playback import samples_folder
from tests.make_samples import STORIES, sample

SHOWS = {
    "healthy": [],
    "history-edits": ["delete edit", "insert edit", "rewrite pruned result", "compaction"],
    "unstable-tool": ["tools clock"] * 6,
    "clock-in-system-prompt": ["system clock"] * 5,
    "expiry": ["append idle", "append idle"],
    "openai-chat": ["rewrite pruned result"],
    "local-server": ["rewrite pruned result"],
    "demo": [
        *("delete edit", "insert edit", "rewrite pruned result"),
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


def test_the_demo_has_a_side_conversation():
    assert len({verdict.conversation for verdict in verdicts_of("demo")}) == 2


def test_the_readme_describes_every_sample():
    readme = (samples_folder() / "README.md").read_text("utf-8")
    names = [path.name + "/" * path.is_dir() for path in samples_folder().iterdir() if path.name != "README.md"]
    assert [name for name in names if f"`{name}`" not in readme] == []
