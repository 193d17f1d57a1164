import sys
import time

import pytest

from inspector.scan import FileTree
from inspector.watch.file_events import POLL_SECONDS, Changes


@pytest.mark.parametrize(
    ("platform", "quiet_seconds", "is_often"),
    [("linux", None, False), ("linux", 1, True), ("linux", 601, False), ("darwin", None, True), ("darwin", 601, True)],
)
def test_files_are_polled_often_while_they_change_or_events_cannot_be_relied_on(
    tmp_path, monkeypatch, platform, quiet_seconds, is_often
):
    changes = Changes(FileTree([tmp_path]), print, print)
    if quiet_seconds is not None:
        changes.favour_changed([str(tmp_path / "run.jsonl")])
    later = time.monotonic() + (quiet_seconds or 0)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr(time, "monotonic", lambda: later)
        seconds = changes.seconds_to_wait
    assert (seconds == POLL_SECONDS) == is_often
