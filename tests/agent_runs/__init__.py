"""Stand-ins for agents, each writing its own kind of log step by step. They share no code with the readers."""

from tests.agent_runs.cline import Cline
from tests.agent_runs.copilot_cli import CopilotCli
from tests.agent_runs.gemini_cli import GeminiCli
from tests.agent_runs.openclaw import OpenClaw
from tests.agent_runs.opencode import Kilo, OpenCode, OpenCode2
from tests.agent_runs.qwen_code import QwenCode

SAMPLED = {
    "opencode": OpenCode,
    "opencode-2": OpenCode2,
    "gemini-cli": GeminiCli,
    "openclaw": OpenClaw,
    "copilot-cli": CopilotCli,
    "qwen-code": QwenCode,
    "cline": Cline,
}
AGENTS = SAMPLED | {"kilo": Kilo}
