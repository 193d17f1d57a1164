import json
import os

import pytest
import yaml

from inspector.logs.containers import JsonDocument, NotALog, Refused, YamlDocument, document

JSON = JsonDocument(("log", "items"), opening=b"log")
YAML = YamlDocument(("log", "items"), opening=b"log")
WRITERS = {JSON: lambda value: json.dumps(value, indent=1), YAML: yaml.safe_dump}
both = pytest.mark.parametrize("container", WRITERS, ids=["json", "yaml"])


class Written:
    """A document on disk, with a cursor in it."""

    def __init__(self, folder, container):
        self.path, self.container, self.problems = folder / "document", container, []
        self.cursor = container.open(str(self.path), "", False)

    def write(self, *numbers, cut=None):
        self.write_text(WRITERS[self.container]({"before": [1], "log": {"items": [{"n": n} for n in numbers]}})[:cut])

    def write_text(self, text):
        changed = self.path.stat().st_mtime + 1 if self.path.exists() else 1
        self.path.write_bytes(text.encode())
        os.utime(self.path, (changed, changed))
        return self

    def records(self, final=False):
        return list(self.cursor.records(final, lambda number, reason: self.problems.append(reason)))

    def values(self, final=False):
        return [json.loads(data) for data, _, _ in self.records(final)]


@both
def test_a_rewrite_that_adds_records_is_read_on(tmp_path, container):
    found = Written(tmp_path, container)
    found.write(1, 2)
    assert (found.values(), found.values()) == ([{"n": 1}, {"n": 2}], [])
    found.write(1, 2, 3)
    assert (found.cursor.is_outdated(), found.values()) == (False, [{"n": 3}])


@both
@pytest.mark.parametrize("now", [(1,), (1, 9), (9, 2, 3)])
def test_any_other_rewrite_outdates_it(tmp_path, container, now):
    found = Written(tmp_path, container)
    found.write(1, 2)
    found.records()
    found.write(*now)
    assert (found.values(), found.cursor.is_outdated()) == ([], True)


@both
def test_a_record_has_its_line_and_is_found_again(tmp_path, container):
    found = Written(tmp_path, container)
    found.write(7, 7, 8)
    lines, records = found.path.read_text().splitlines(), found.records()
    first_lines = [number for number, line in enumerate(lines, 1) if line.strip().startswith(("{", "- n"))]
    assert [number for _, number, _ in records] == first_lines[-3:]
    assert [container.fetch(str(found.path), "", key) for _, _, key in records] == [data for data, _, _ in records]


@pytest.mark.parametrize(
    ("container", "text"),
    [
        (JSON, '\ufeff{"log": {"items": [{"n": "é"}, {"n": "ü"}]}}'),
        (JSON, '{"a":   NaN, "log": {"items": [{"n": 1}, {"n": 2}]}}'),
        (YAML, "log: {items: [{n: 1}, {n: 2}]}"),
        (YAML, "log:\r\n  items:\r\n  - &a {n: é}\r\n  - m: *a\r\n  - n: 3\r\nafter: 1\r\n"),
    ],
)
def test_a_record_is_found_again_however_it_is_written(tmp_path, container, text):
    found = Written(tmp_path, container).write_text(text)
    records = found.records()
    assert len(records) > 1
    assert [container.fetch(str(found.path), "", key) for _, _, key in records] == [data for data, _, _ in records]


def test_half_written_json_waits_unless_the_read_is_final(tmp_path):
    found = Written(tmp_path, JSON)
    found.write(1)
    found.records()
    found.write(1, 2, cut=-9)
    assert (found.cursor.is_outdated(), found.records(), found.problems) == (False, [], [])
    assert (found.records(final=True), len(found.problems)) == ([], 1)


def test_fields_come_first_and_lenient_json_is_repaired(tmp_path):
    found = Written(tmp_path, JsonDocument(("items",), opening=b"", fields=("id", "absent")))
    found.write_text('{"items": [{"n": NaN}, {"n": "\\ud83d"}], "time": 1, "id": "a"}')
    assert found.values() == [{"id": "a"}, {"n": None}, {"n": "\ufffd"}]


@both
def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch, container):
    monkeypatch.setattr(document, "DOCUMENT_LIMIT", 20)
    found = Written(tmp_path, container)
    found.write(1, 2)
    (part,) = container.parts(str(found.path), b"log")
    with pytest.raises(Refused, match="more than"):
        list(part.opening)


def test_a_file_without_the_words_is_not_parsed(tmp_path):
    (path := tmp_path / "document").write_text("log: [")
    (part,) = YamlDocument(("log",), opening=b"log", holds=(b"model",)).parts(str(path), b"log")
    with pytest.raises(NotALog, match="no model call"):
        list(part.opening)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
HOSTILE_YAML = {
    "aliases that double": (BOMB + "log: {items: [*a59]}", "aliases expand"),
    "one alias again and again": (f"a: &a {'x' * 100_000}\nlog: {{items: [[{'*a, ' * 999}]]}}", "aliases expand"),
    "an alias of itself": ("log: {items: [&a [*a]]}", "to itself"),
    "deep nesting": ("log: {items: " + "[" * 900, "nested"),
    "endless nesting": ("log: {items: " + "[" * 200_000, "it is n"),
    "an unknown tag": ("log: {items: [!secret x]}", "not valid YAML at line 1"),
    "a merge conflict": ("log:\n  items:\n  - n: 1\n<<<<<<< ours\n  - n: 2\n", "not valid YAML at line"),
}


@pytest.mark.parametrize(("text", "reason"), HOSTILE_YAML.values(), ids=HOSTILE_YAML)
def test_hostile_yaml_is_refused(tmp_path, text, reason):
    found = Written(tmp_path, YAML).write_text(text)
    assert (found.records(final=True), [reason in problem for problem in found.problems]) == ([], [True])


def test_yaml_builds_no_object_and_keeps_aliases_and_bytes(tmp_path):
    made = tmp_path / "made"
    items = f"[&a {{n: !!binary aGk=}}, *a, {{n: !!python/object/apply:os.mkdir ['{made}']}}]"
    found = Written(tmp_path, YAML).write_text(f"log: {{items: {items}}}")
    assert (found.values(), made.exists()) == ([*[{"n": {"!!binary": "aGk="}}] * 2, {"n": None}], False)
