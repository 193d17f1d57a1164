import pytest

from inspector.record.proxy.plan import OTHER_VARIABLES, PROVIDERS
from tests.record.mock_provider import MockProvider


@pytest.fixture
def provider():
    with MockProvider() as server:
        yield server


@pytest.fixture(scope="session")
def dead_end():
    with MockProvider() as server:
        yield server


@pytest.fixture(autouse=True)
def no_way_out(home, monkeypatch, dead_end):
    """A call toward a provider's own address would end at a loopback server that tunnels nothing."""
    for name in (*OTHER_VARIABLES, *(provider.variable for provider in PROVIDERS), "ENABLE_TOOL_SEARCH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", dead_end.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(home)
