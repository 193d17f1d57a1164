"""A verdict as the flat row that `report --json` prints. It holds no prompt text beyond the names of tools."""

from datetime import UTC, datetime
from typing import Any

from inspector.tracker.prompt import Place
from inspector.tracker.verdicts import Verdict


def row(verdict: Verdict, file: str | None = None) -> dict[str, Any]:
    served = verdict.served
    request, usage = served.request, served.request.usage
    return {
        "file": file,
        "line": request.source.line if request.source else None,
        "id": request.id,
        "time": None if request.time is None else datetime.fromtimestamp(request.time, UTC),
        "model": request.model or None,
        "status": request.status,
        "conversation": verdict.conversation,
        "key": verdict.key or None,
        "edit": verdict.edit,
        "at": _place(verdict.at),
        "prompt": usage.prompt if usage else None,
        "read": usage.read if usage else None,
        "write": usage.write if usage else None,
        "output": usage.output if usage else None,
        "predicted_read": served.predicted,
        "boundary": _place(verdict.boundary),
        "cause": verdict.cause,
        "trigger": verdict.trigger,
        "suspects": verdict.suspects,
        "lost_tokens": verdict.lost_tokens,
        "lost_usd": _dollars(verdict.lost_usd),
        "cost_usd": _dollars(verdict.cost_usd),
        "output_usd": _dollars(verdict.output_usd),
        "unstable_tools": None if request.head.tools is None else verdict.tools.unstable,
        "summary": verdict.summary,
        "fix": verdict.fix or None,
        "change": verdict.change.nature if verdict.change else None,
        "diagnosis": request.diagnosis.reason if request.diagnosis else None,
        "lost_seconds": verdict.lost_seconds,
        "rules_assumed": served.route.rules.assumed,
        "charged_to": verdict.loss.charged_to if verdict.loss else None,
    }


def _place(place: Place | None) -> dict[str, Any] | None:
    if place is None:
        return None
    found: dict[str, Any] = {"part": place.part, "index": place.position}
    if place.name:
        found["name"] = place.name
    return found


def _dollars(amount: float | None) -> float | None:
    return round(amount, 8) if amount else amount
