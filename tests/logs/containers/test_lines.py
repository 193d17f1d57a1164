import json
import random

import pytest

from inspector.logs.containers import JSON_LINES, lines, repaired


@pytest.mark.parametrize("seed", range(10))
def test_lines_of_any_length_have_their_numbers_and_offsets(tmp_path, monkeypatch, seed):
    for name, size in {"BUFFER": 16, "LONG_LINE": 24, "LINE_LIMIT": 60}.items():
        monkeypatch.setattr(lines, name, size)
    rng, skipped = random.Random(seed), []
    written = [b"x" * rng.randrange(90) + b"\n" for _ in range(60)]
    (path := tmp_path / "log").write_bytes(data := b"".join(written))
    records = list(JSON_LINES.open(str(path), "", False).records(True, lambda number, why: skipped.append(number)))
    assert [record[:2] for record in records] == [(line, n) for n, line in enumerate(written, 1) if len(line) <= 60]
    assert skipped == [n for n, line in enumerate(written, 1) if len(line) > 60]
    assert all(data.startswith(line, offset) for line, _, offset in records)


@pytest.mark.parametrize("final", [False, True])
def test_a_file_that_is_replaced_between_two_reads_gives_nothing_of_the_new_one(tmp_path, final):
    (path := tmp_path / "log").write_bytes(b'{"old": 1}\n' * 300_000)
    (new := tmp_path / "new").write_bytes(b'{"new": 1}\n' * 300_000)
    cursor = JSON_LINES.open(str(path), "", False)
    records = cursor.records(final, print)
    next(records)
    new.replace(path)
    if final:
        with pytest.raises(OSError, match="replaced"):
            list(records)
    else:
        assert {line for line, _, _ in records} == {b'{"old": 1}\n'}
    assert cursor.is_outdated()


@pytest.mark.parametrize("seed", range(50))
def test_lone_surrogates_become_replacement_characters_and_nothing_else_changes(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices(["\ud83d", "\ude00", "\\", "ud83d", "\\ude00", "a"], k=8))
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert [json.loads(each) for each in repaired(json.dumps({"t": text}).encode())] == [{"t": expected}]
