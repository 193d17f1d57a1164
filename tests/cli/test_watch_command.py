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


@pytest.mark.parametrize(("words", "expected"), [([], (0, True)), (["logs", "--no-alerts"], (1, False))])
def test_the_app_is_given_the_paths_and_the_choice_of_alerts(monkeypatch, words, expected):
    given = []
    monkeypatch.setattr("inspector.tui.InspectorApp", lambda paths, alerts, **more: given.append((len(paths), alerts)))
    main(words)
    assert given == [expected]
