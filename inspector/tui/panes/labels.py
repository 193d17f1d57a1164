"""Short labels that several panes share."""

import time
from pathlib import Path

from inspector.tracker.prompt import PREVIEW_BYTES, Diagnosis, Node, Segment
from inspector.tracker.text import Loss, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tracker.views import Severity, severity_of
from inspector.tui.kit import Span, TextStyle

_SEVERITY_STYLES: dict[Severity, TextStyle] = {"slight": "text", "notable": "warn", "costly": "alarm"}
# These say who sent them already.
_ROLELESS_KINDS = ("tool_use", "tool_result", "thinking")


def short(digest: bytes) -> str:
    return digest[:4].hex()


def key_of(node: Node | None) -> str:
    return short(node.key) if node else ""


def local_time(seconds: float | None, pattern: str) -> str:
    try:
        return "" if seconds is None else time.strftime(pattern, time.localtime(seconds))
    except (OverflowError, OSError, ValueError):
        return "?"


def home_relative(path: str | Path) -> str:
    path, home = Path(path), Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


def ends_of(name: str, width: int) -> str:
    """Files of one folder tend to differ at the end of their names, so the middle gives way."""
    head = width // 3
    return name if len(name) <= width else f"{name[:head]}…{name[len(name) + head + 1 - width :]}"


def name_of(segment: Segment) -> str:
    if segment.kind == "attachment":
        return "attachment"
    if segment.part == "tools":
        return f"tool {segment.name}"
    if segment.part == "system":
        return "system"
    if segment.kind == "unlogged":
        return "not logged"
    role = "" if segment.kind in _ROLELESS_KINDS else segment.role
    kind = "" if segment.kind == "text" else segment.kind
    return " ".join(filter(None, (role, kind, segment.name)))


def preview_of(segment: Segment) -> str:
    """With an ellipsis where it breaks off in the middle of a sentence."""
    if segment.kind == "attachment":
        return segment.name.replace("_", " ")
    preview = segment.preview
    if len(segment.opening) == PREVIEW_BYTES and not preview.endswith((".", "?", "!", "…")):
        return f"{preview}…"
    return preview


def diagnosis_of(diagnosis: Diagnosis) -> str:
    return f"{diagnosis.reason}, {tokens(diagnosis.tokens)} tokens missed" if diagnosis.tokens else diagnosis.reason


def style_of(loss: Loss) -> TextStyle:
    """The more that was lost, the louder it is drawn."""
    return _SEVERITY_STYLES[severity_of(loss)]


def sign_of(verdict: Verdict, has_paid_back: bool = False) -> Span:
    """A request's state, in a shape as well as a colour."""
    if verdict.request.failed:
        return "!", "warn"
    if verdict.request.pending:
        return "…", "dim"
    if has_paid_back:
        return "✓", "good"
    if verdict.is_break:
        return ("≈", "dim") if verdict.cause == "provider" else ("✕", style_of(verdict))
    if verdict.is_edit:
        return "Δ", "text"
    return ("▲", "accent") if verdict.growth else (" ", "dim")
