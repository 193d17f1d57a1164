import os
import pty
import signal
import subprocess
import sys
import urllib.request

import pytest

from inspector.logs.folders import recordings_folder
from tests.record.mock_provider import MockProvider, read_log

RECORD = [sys.executable, "-m", "inspector", "record"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
CALL = """
import os, signal, sys, urllib.request
def call(variable="ANTHROPIC_BASE_URL", path="/v1/messages"):
    urllib.request.urlopen(os.environ[variable] + path, b'{"messages": []}').read()
"""


def record(*arguments, **options):
    return subprocess.run([*RECORD, *map(str, arguments)], **PIPES, **options, timeout=60)


def agent(code):
    return ["--", sys.executable, "-c", CALL + code]


def logged(folder):
    return [line for path in folder.iterdir() for line in read_log(path)]


def test_a_command_is_pointed_at_the_proxy_and_keeps_its_streams_and_status(provider, monkeypatch):
    monkeypatch.setenv("http_proxy", f"{provider.url}/wrong")
    code = "call(); call('OPENAI_BASE_URL', '/chat/completions'); print(input(), sys.argv[1:]); sys.exit(7)"
    done = record("--upstream", provider.url, *agent(code), "--port", "--", "x", input="typed")
    assert (done.returncode, done.stdout) == (7, "typed ['--port', '--', 'x']\n")
    assert [path for path, _, _ in provider.calls] == ["/v1/messages", "/v1/chat/completions"]
    assert len(logged(recordings_folder())) == 2
    assert f"Logged 2 requests to {recordings_folder()}" in done.stderr


def test_each_provider_gets_only_its_own_calls_and_one_log_takes_them_all(tmp_path, monkeypatch):
    code = """
call()
call("OPENAI_BASE_URL", "/responses")
call("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/gemini:generateContent")
"""
    with MockProvider() as claude, MockProvider() as gpt, MockProvider() as gemini:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", claude.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{gpt.url}/backend-api/codex")
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", gemini.url)
        assert record("--out", tmp_path, *agent(code)).returncode == 0
    seen = [[path for path, _, _ in server.calls] for server in (claude, gpt, gemini)]
    assert seen == [["/v1/messages"], ["/backend-api/codex/responses"], ["/v1beta/models/gemini:generateContent"]]
    assert (len(list(tmp_path.iterdir())), len(logged(tmp_path))) == (1, 3)


def test_a_bare_upstream_never_takes_over_a_variable(provider, tmp_path, monkeypatch):
    with MockProvider() as own:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{own.url}/v1")
        record("--upstream", provider.url, "--out", tmp_path, *agent("call('OPENAI_BASE_URL', '/responses')"))
    assert (len(own.calls), provider.calls) == (1, [])


def test_a_command_that_makes_no_call_is_told_what_to_set(provider, tmp_path):
    done = record("--upstream", provider.url, "--out", tmp_path, *agent(""))
    assert (done.returncode, logged(tmp_path)) == (0, [])
    for words in (
        "No model call",
        "ANTHROPIC_BASE_URL",
        "leads to",
        "models.json",
        "config.toml",
        "models.yml",
        "--port",
    ):
        assert words in done.stderr


def test_a_call_that_was_not_logged_is_reported_when_the_command_ends(provider, tmp_path):
    code = "for _ in 1, 2: urllib.request.urlopen(os.environ['OPENAI_BASE_URL'] + '/responses', b'{').read()"
    done = record("--upstream", provider.url, "--out", tmp_path, *agent(code))
    assert done.stderr == "inspector: A call was not logged: the request is not a JSON object. (2 calls)\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_alone_it_prints_its_address_and_a_signal_loses_no_call(provider, tmp_path, number):
    upstream = provider.url.replace("//", "//user:hidden@")
    with subprocess.Popen([*RECORD, "--upstream", upstream, "--out", tmp_path], **PIPES) as proxy:
        try:
            url = proxy.stdout.readline().strip().removeprefix("ANTHROPIC_BASE_URL=")
            for _ in range(5):
                urllib.request.urlopen(f"{url}/v1/messages", b'{"messages": []}').read()
        finally:
            proxy.send_signal(number)
        assert "hidden" not in "".join(proxy.communicate())
    assert (proxy.returncode, len(logged(tmp_path))) == (0, 5)


def test_a_signal_for_the_proxy_is_passed_to_the_command(provider, tmp_path):
    code = "call(); os.kill(os.getppid(), signal.SIGTERM); signal.pause()"
    done = record("--upstream", provider.url, "--out", tmp_path, *agent(code))
    assert (done.returncode, len(logged(tmp_path))) == (128 + signal.SIGTERM, 1)


def test_ctrl_c_reaches_the_command_once_and_the_proxy_carries_on(provider, tmp_path):
    code = """
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print(sys.stdin.isatty(), flush=True)
signal.sigwait([signal.SIGINT])
call()
sys.exit(len(signal.sigpending()))
"""
    keyboard, terminal = pty.openpty()
    take_terminal = (
        "import os, sys; out = os.dup(1); os.login_tty(0); os.dup2(out, 1); os.execv(sys.argv[1], sys.argv[1:])"
    )
    command = [sys.executable, "-c", take_terminal, *RECORD, "--upstream", provider.url, "--out", tmp_path]
    with subprocess.Popen([*command, *agent(code)], stdin=terminal, stdout=subprocess.PIPE) as proxy:
        ready = proxy.stdout.readline()
        os.write(keyboard, b"\x03")
    os.close(keyboard)
    os.close(terminal)
    assert (ready, proxy.returncode, len(logged(tmp_path))) == (b"True\n", 0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--upstream", "user:hidden@example.test"], "http:// or https://"),
        (["--upstream", "http://user:hidden/x@example.test"], "http:// or https://"),
        (["--port", "{port}"], "needs one of its own"),
        (["--upstream", "http://example.test", "--port", "{port}"], "cannot listen on port"),
        (["--upstream", "http://user:hidden@example.test", "--", "true"], "--upstream NAME=URL"),
        (["--upstream", "opnai=http://example.test", "--", "true"], "no variable leads to 'opnai'"),
        (["--upstream", "openai={url}", "--upstream", "OpenAI={url}"], "names openai twice"),
        (["--upstream", "{url}", "--upstream", "{url}"], "only one --upstream"),
        (["--port", "70000"], "0 to 65535"),
        (["--out", "{file}"], "cannot make the folder"),
        (["--", "no-such-agent"], "cannot run 'no-such-agent'"),
    ],
)
def test_a_mistake_is_exit_2_with_its_cause(provider, arguments, message):
    upstream = [] if "--upstream" in arguments else ["--upstream", provider.url]
    done = record(*upstream, *(a.format(port=provider.server_port, url=provider.url, file=__file__) for a in arguments))
    assert done.returncode == 2
    assert message in done.stderr
    assert "hidden" not in done.stderr


def test_a_signal_that_lands_on_another_thread_ends_the_wait():
    code = """
import signal, threading
from inspector.record.proxy.process import Supervisor
with Supervisor() as supervisor:
    threading.Thread(target=lambda: signal.pthread_kill(threading.get_ident(), signal.SIGTERM)).start()
    supervisor.wait_for_signal()
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=30).returncode == 0
