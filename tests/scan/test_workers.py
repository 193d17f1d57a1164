import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from inspector.scan import running, workers
from inspector.scan.catalog import Catalog
from inspector.scan.file_tree import FileTree
from inspector.scan.index import Index
from inspector.scan.jobs import Job, Task
from tests.watch.logs import run, save, transcript

IN_WORKERS = """
import sys
from inspector.cli import main
from inspector.scan import batch
batch.WORTH_WORKERS, batch._BUNDLE_JOBS, batch.cores = 0, 1, lambda: 2
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def logs(tmp_path):
    for name in "abcdef":
        save(tmp_path / f"{name}.jsonl", transcript(name, 150))
    return tmp_path


@pytest.fixture
def work(logs):
    with closing(Index()) as index:
        catalog = Catalog(FileTree([logs]), index)
        catalog.scan()
        catalog.identify()
    return [Job.of(Task("summaries", "", 5), files, catalog) for files in catalog.logs.values()][:2]


def start(*words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", IN_WORKERS, *words], **pipes, text=True, start_new_session=True)


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_workers_give_the_same_output(capsys, logs, monkeypatch, form):
    output, errors = start("report", logs, *form).communicate()
    monkeypatch.setenv("XDG_CACHE_HOME", str(logs / "other index"))
    assert (0, output, errors) == run(capsys, "report", logs, *form)


@pytest.mark.parametrize(
    ("interrupt", "status"),
    [(lambda process: os.killpg(process.pid, signal.SIGINT), 130), (lambda process: process.stdout.close(), 141)],
    ids=["Ctrl-C", "closed pipe"],
)
def test_an_interruption_is_silent_and_leaves_no_process(logs, interrupt, status):
    # The rows are more than a pipe holds, so the command is still running.
    with start("report", logs, "--json") as process:
        process.stdout.readline()
        interrupt(process)
        if not process.stdout.closed:
            process.stdout.read()
        assert (process.stderr.read(), process.wait()) == ("", status)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_workers_end_when_their_parent_is_killed(logs):
    with start("report", logs, "--json") as process:
        process.stdout.readline()
        process.kill()
        # The workers hold these pipes too, which therefore end only when they do.
        assert process.communicate(timeout=20)[1] == ""


def test_a_worker_starts_without_a_real_stderr_and_ignores_the_working_folder(work, logs, monkeypatch):
    save(logs / "pickle.py", b"raise SystemExit")
    monkeypatch.chdir(logs)
    monkeypatch.setattr(sys, "stderr", None)
    progress = []
    with closing(workers.Workers(background=True)) as pool:
        assert pool.run(work, progress.append) == [running.run(job, lambda done: None) for job in work]
    assert sum(progress) == sum(job.size for job in work)


def test_a_worker_that_dies_costs_one_log(work, monkeypatch):
    spawn, started = workers._spawn, []

    def spawn_one_dead(background):
        started.append(spawn(background))
        started[0].end()
        return started[-1]

    monkeypatch.setattr(workers, "_spawn", spawn_one_dead)
    with closing(workers.Workers()) as pool:
        failed, read = pool.run(work, lambda done: None)
    assert (failed.problems[0].path, read.requests) == (work[0].name, 150)
