import os
import time

import pytest

AGENT_SETTINGS = (
    *("CLAUDE_", "CLINE_", "CODEX_", "COPILOT_", "GEMINI_", "KILO_", "OMP_", "OPENCLAW_", "OPENCODE_", "PI_", "QWEN_"),
    *("ANTHROPIC_", "GOOGLE_", "OPENAI_", "ENABLE_TOOL_SEARCH", "XDG_", "INSPECTOR_", "TEXTUAL_THEME"),
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real home folder, agent settings, proxies, colour choice and time zone."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(AGENT_SETTINGS) or name.upper().endswith(("_PROXY", "_COLOR")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    return folder
