"""The agents of `tests.agent_runs`, writing under the watcher."""

import pytest

from tests.agent_runs import AGENTS
from tests.agent_runs.story import steps


@pytest.mark.parametrize("kind", AGENTS.values(), ids=AGENTS)
def test_each_call_is_listed_as_it_is_written(tmp_path, watch, kind):
    screen = watch(tmp_path)
    with kind(tmp_path / "agent") as agent:
        for _ in steps(agent):
            screen.until(lambda: sum(screen.counts) == len(agent.calls))
    assert not screen.problems
