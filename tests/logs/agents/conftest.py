import pytest


@pytest.fixture
def agent(request, tmp_path):
    """The stand-in that the test's module names as `AGENT`."""
    with request.module.AGENT(tmp_path) as agent:
        yield agent


@pytest.fixture
def session(agent):
    """One turn into its work: a prompt, a tool's call and result, and an answer."""
    session = agent.start("Title")
    agent.ask(session, "Read the cart.")
    agent.reply(session, "Reading.", ("read", {"path": "cart.py"}, "total = 1\n" * 600))
    agent.reply(session, "It adds up.")
    return session
