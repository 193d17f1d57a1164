"""Short labels that several panes share."""

import time
from pathlib import Path, PurePath

from inspector.tracker.prompt import PREVIEW_BYTES, Diagnosis, Node, Segment
from inspector.tracker.reports import Finding, Summary, Totals
from inspector.tracker.text import duration, money, percent, tokens
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Span
from inspector.watch import Listing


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


def title_of(listing: Listing) -> str:
    return " ".join(listing.title[:200].split()) or PurePath(listing.path).name


def project_of(summary: Summary) -> str:
    return PurePath(summary.project).name


def hit_rate_of(totals: Totals) -> str:
    """With a `~` where any of it is predicted."""
    rate = percent(totals.hit_rate)
    return f"~{rate}" if totals.estimated else rate


def name_of(segment: Segment) -> str:
    if segment.kind == "attachment":
        return "attachment"
    if segment.part == "tools":
        return f"tool {segment.name}"
    if segment.part == "system":
        return "system"
    if segment.kind == "unlogged":
        return "not logged"
    role = "" if segment.kind in ("tool_use", "tool_result", "thinking") else segment.role
    return " ".join(filter(None, (role, segment.kind * (segment.kind != "text"), segment.name)))


def preview_of(segment: Segment) -> str:
    """With an ellipsis where it breaks off in the middle of a sentence."""
    if segment.kind == "attachment":
        return segment.name.replace("_", " ")
    preview = segment.preview
    return preview + "…" * (len(segment.opening) == PREVIEW_BYTES and not preview.endswith((".", "?", "!", "…")))


def diagnosis_of(diagnosis: Diagnosis) -> str:
    return diagnosis.reason + (f", {tokens(diagnosis.tokens)} tokens missed" if diagnosis.tokens else "")


def price_of(loss: Verdict | Finding | Totals) -> str:
    """In money, else in a local server's seconds, else in tokens."""
    if isinstance(loss, Totals):
        exact = not loss.lost_estimated
    else:
        exact = loss.exact if isinstance(loss, Finding) else loss.lost_exactly
    if loss.lost_usd:
        return money(loss.lost_usd, exact)
    if loss.lost_seconds:
        return duration(loss.lost_seconds, exact)
    return tokens(loss.lost_tokens, exact)


def sign_of(verdict: Verdict) -> Span:
    """A request's state, in a shape as well as a colour."""
    if verdict.request.failed:
        return "!", "warn"
    if verdict.request.pending:
        return "…", "dim"
    if verdict.is_break:
        return "✕", "alarm"
    return ("Δ", "warn") if verdict.is_edit else (" ", "dim")
