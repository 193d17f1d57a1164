"""The SQLite container, with OpenCode's tables."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inspector.logs import NotALog, streams_in
from inspector.logs.containers import Refused, database_version, sqlite, sqlite_access
from tests.agent_runs import OpenCode
from tests.agent_runs.opencode import SECRET
from tests.agent_runs.reading import files_in, logs_in, read, verdicts_in
from tests.watch.logs import run

# In a process of its own, since locks are held by processes. Each line asks for that many more calls.
_WRITER = """
import pathlib, sys
from tests.agent_runs import OpenCode
with OpenCode(pathlib.Path(sys.argv[1])) as agent:
    agent.database.execute(f"PRAGMA wal_autocheckpoint = {sys.argv[2]}")
    session = agent.start("Title")
    for line in sys.stdin:
        for _ in range(int(line)):
            agent.ask(session, "Go on.")
            agent.reply(session, "Going on.")
        print(flush=True)
"""


@pytest.fixture
def start_writer(tmp_path):
    started = []

    def start(calls, checkpoint_pages=0):
        command = [sys.executable, "-c", _WRITER, tmp_path, str(checkpoint_pages)]
        root = Path(__file__).parents[3]
        writer = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        started.append(writer)
        write_calls(writer, calls)
        return writer

    yield start
    for writer in started:
        with writer:
            writer.kill()


def write_calls(writer, calls):
    writer.stdin.write(b"%d\n" % calls)
    assert writer.stdout.readline()


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in files_in(folder)}


def one_turn(agent, title="Title"):
    session = agent.start(title)
    agent.ask(session, f"Begin {title}.")
    agent.reply(session, "Begun.")
    return session


def still_running(writer, folder):
    pass


def closed(writer, folder):
    writer.stdin.close()
    writer.wait()


def killed(writer, folder):
    writer.kill()
    writer.wait()


def copied_without_its_index(writer, folder):
    killed(writer, folder)
    (folder / "opencode.db-shm").unlink()


def closed_beside(log):
    def leave(writer, folder):
        start_of_log = (folder / "opencode.db-wal").read_bytes()[:9000]
        closed(writer, folder)
        (folder / "opencode.db-wal").write_bytes(log(start_of_log))

    return leave


STATES = {
    "running": still_running,
    "closed": closed,
    "killed": killed,
    "no index": copied_without_its_index,
    "an empty log": closed_beside(lambda log: b""),
    "a log that is cut short": closed_beside(lambda log: log[:100]),
    "a log with a wrong checksum": closed_beside(lambda log: log[:200] + b"damage" + log[206:]),
}


@pytest.mark.parametrize("leave", STATES.values(), ids=STATES)
def test_every_commit_is_seen_and_no_file_changes(tmp_path, start_writer, leave):
    leave(start_writer(3), tmp_path)
    before = contents(tmp_path)
    assert len(verdicts_in(tmp_path)) == 3
    assert contents(tmp_path) == before


def test_an_agent_that_never_waits_writes_on_while_it_is_read(tmp_path, start_writer):
    writer = start_writer(1, checkpoint_pages=20)
    writer.stdin.write(b"150\n")
    (log,) = logs_in(tmp_path)
    calls = 0
    while calls < 151 and writer.poll() is None:
        assert not log.outdated()
        calls += len(list(log.read()))
    assert (calls, log.problems, writer.stdout.readline()) == (151, [], b"\n")


def test_an_agent_can_clear_its_files_away_while_a_read_is_paused(tmp_path, start_writer):
    writer = start_writer(3)
    (stream,) = streams_in(str(tmp_path / "opencode.db"))
    records = stream.container.open(stream.path, stream.part, False).records(False, None)
    next(records)
    closed(writer, tmp_path)
    assert (len(list(records)), list(contents(tmp_path))) == (6, ["opencode.db"])


@pytest.mark.parametrize("moment", ["_log_kept", "_read_once"])
def test_an_agent_that_closes_just_before_a_read_is_left_no_new_file(tmp_path, monkeypatch, start_writer, moment):
    writer, step = start_writer(3), getattr(sqlite_access, moment)
    own_files = {path.name: path.stat().st_size for path in files_in(tmp_path)}

    def after_closing(*arguments):
        closed(writer, tmp_path)
        return step(*arguments)

    monkeypatch.setattr(sqlite_access, moment, after_closing)
    assert len(verdicts_in(tmp_path)) == 3
    left = {path.name: path.stat().st_size for path in files_in(tmp_path)}
    assert left == own_files or list(left) == ["opencode.db"]


def test_a_read_without_locks_is_done_again_if_the_file_changed_under_it(tmp_path):
    with OpenCode(tmp_path) as agent:
        one_turn(agent)
    counts = []

    def count_sessions(database):
        counts.append(database.first("SELECT count(*) FROM session")[0])
        if len(counts) == 1:
            with OpenCode(tmp_path, seed=1) as again:
                one_turn(again, "x" * 9000)
        return counts[-1]

    assert (sqlite_access.read_database(str(agent.database_path), count_sessions), counts) == (2, [1, 2])


def test_the_version_changes_with_each_commit_and_only_then(tmp_path, start_writer):
    writer, path = start_writer(1), str(tmp_path / "opencode.db")
    before = database_version(path)
    verdicts_in(tmp_path)
    assert database_version(path) == before
    write_calls(writer, 1)
    assert database_version(path) != before
    assert database_version(str(tmp_path / "missing.db")) == (None, None, b"")


@pytest.fixture
def statements(monkeypatch):
    """All that are run from now on, with their arguments."""
    run_so_far = []
    begin = sqlite_access.Transaction.__init__

    def traced(transaction, connection):
        connection.set_trace_callback(run_so_far.append)
        begin(transaction, connection)

    monkeypatch.setattr(sqlite_access.Transaction, "__init__", traced)
    return run_so_far


def test_credentials_are_never_selected_shown_or_indexed(capsys, tmp_path, home, statements):
    with OpenCode(tmp_path) as agent:
        one_turn(agent)
    assert SECRET not in str(run(capsys, "report", tmp_path))
    assert statements
    assert [each for each in statements if "credential" in each] == []
    assert [path for path in files_in(home) if SECRET.encode() in path.read_bytes()] == []


def test_a_change_in_one_session_asks_nothing_about_another(tmp_path, statements):
    with OpenCode(tmp_path) as agent:
        quiet, busy = one_turn(agent, "quiet"), one_turn(agent, "busy")
        logs = logs_in(tmp_path)
        assert [len(list(log.read())) for log in logs] == [1, 1]
        versions = [stream.version for stream in streams_in(str(agent.database_path))]
        agent.reply(busy, "More.")
        statements.clear()
        assert [(log.outdated(), len(list(log.read()))) for log in logs] == [(False, 0), (False, 1)]
        now = [stream.version for stream in streams_in(str(agent.database_path))]
    assert [old == new for old, new in zip(versions, now, strict=True)] == [True, False]
    assert [each for each in statements if quiet.id in each] == []


def test_a_long_session_is_read_in_several_transactions(tmp_path, monkeypatch, statements):
    monkeypatch.setattr(sqlite, "_TRANSACTION_BYTES", 1)
    with OpenCode(tmp_path) as agent:
        session = one_turn(agent)
        for _ in range(5):
            agent.reply(session, "More.")
    assert len(verdicts_in(tmp_path)) == 6


def test_a_deleted_session_outdates_its_log(tmp_path):
    with OpenCode(tmp_path) as agent:
        one_turn(agent)
        (log,) = logs_in(tmp_path)
        list(log.read())
        agent.database.execute("DELETE FROM session")
        assert log.outdated()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("ALTER TABLE part RENAME COLUMN data TO body", "lacks part.data;"),
        ("ALTER TABLE message RENAME TO turn", "lacks message;.* turn"),
        ("CREATE TABLE session_v3 (id)", "its tables are session, session_v3"),
        ("CREATE TABLE session_v2 (id)", "its tables are session, session_v2"),
        ("DROP TABLE part; CREATE VIEW part AS SELECT value AS data FROM credential", "lacks part;"),
    ],
)
def test_an_unknown_schema_is_reported_by_name_even_in_a_folder(capsys, tmp_path, change, named):
    with OpenCode(tmp_path) as agent:
        one_turn(agent)
        agent.database.executescript(change)
    with pytest.raises(Refused, match=f"OpenCode's database is not known.*{named}"):
        streams_in(str(agent.database_path))
    assert "OpenCode's database is not known" in " ".join(run(capsys, "report", tmp_path)[2].split())


@pytest.mark.parametrize(("name", "schema"), [("notes.db", "CREATE TABLE session (id)"), ("opencode.db", "VACUUM")])
def test_another_database_or_a_new_one_is_passed_over(tmp_path, name, schema):
    with closing(sqlite3.connect(tmp_path / name)) as database:
        database.executescript(f"PRAGMA journal_mode = WAL; {schema}")
    with pytest.raises(NotALog) as reason:
        streams_in(str(tmp_path / name))
    assert not isinstance(reason.value, Refused)


@pytest.mark.parametrize("name", ["a #1 ?x=%41 表.sqlite", "no suffix"])
def test_a_copy_under_any_name_is_read(tmp_path, name):
    with OpenCode(tmp_path / "agent") as agent:
        one_turn(agent)
    (tmp_path / name).mkdir()
    shutil.copy(agent.database_path, tmp_path / name / name)
    assert len(verdicts_in(tmp_path / name)) == 1


def test_a_link_to_a_database_sees_its_log(tmp_path, tmp_path_factory, start_writer):
    start_writer(2)
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "link.db").symlink_to(tmp_path / "opencode.db")
    assert len(verdicts_in(elsewhere)) == 2


@pytest.mark.parametrize("damage", ["'{\"role\": '", "NULL", "x'ff00'", "7"])
def test_a_damaged_row_is_skipped_and_reported(tmp_path, damage):
    with OpenCode(tmp_path) as agent:
        agent.reply(one_turn(agent), "More.")
        agent.database.execute(f"UPDATE message SET data = {damage} WHERE rowid = 2")
    verdicts, problems = read(tmp_path)
    assert (len(verdicts), [problem.line for problem in problems]) == (1, [3])


def test_a_damaged_file_is_reported(capsys, tmp_path):
    with OpenCode(tmp_path) as agent:
        one_turn(agent)
    agent.database_path.write_bytes(agent.database_path.read_bytes()[:5000])
    assert "malformed" in run(capsys, "report", tmp_path)[2]
