import pytest

from tests.record.mock_provider import MockProvider


@pytest.fixture
def provider():
    with MockProvider() as server:
        yield server
