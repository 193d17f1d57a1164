import pytest

from inspector.logs import Log, streams_in


@pytest.fixture
def read(tmp_path):
    def read(data, name="trace"):
        """The verdicts, and each problem's reason."""
        (tmp_path / name).write_bytes(data)
        log = Log(streams_in(str(tmp_path / name)))
        return list(log.read(final=True)), [problem.reason for problem in log.problems]

    return read
