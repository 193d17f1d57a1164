import os

import pytest

from inspector.cli import main
from tests.builders import body, log


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("a shopping list\n"), "holds no request"),
        (os.mkfifo, "neither a file nor a folder"),
        (lambda path: path.write_bytes(log(body("a"))), "needs a terminal"),
        (lambda path: path.write_bytes(log(body("a"))[:50]), "needs a terminal"),
        (lambda path: path.touch(), "needs a terminal"),
        (lambda path: None, "needs a terminal"),
    ],
    ids=["no log", "pipe", "log", "half a line", "empty", "missing"],
)
def test_only_what_can_never_be_a_log_is_refused_for_its_path(tmp_path, capsys, make, message):
    make(path := tmp_path / "run.jsonl")
    assert main([str(path)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "alerts", "has_project"), [([], True, True), (["logs", "--no-alerts"], False, False)]
)
def test_the_app_is_told_of_alerts_and_whether_paths_were_given(monkeypatch, words, alerts, has_project):
    given = {}
    monkeypatch.setattr("inspector.tui.InspectorApp", lambda paths, **options: given.update(options))
    main(words)
    assert (given["alerts"], given["project"] is not None) == (alerts, has_project)
