"""The tools and the system prompt of one request, stable ones first, with what to do about the others."""

from typing import NamedTuple

from inspector.tracker.edits import ChangeRecord
from inspector.tracker.text import counted
from inspector.tracker.verdicts.explanation import agent_of
from inspector.tracker.verdicts.verdict import Verdict


class ToolAdvice(NamedTuple):
    """What the Tools pane shows. The system prompt is the first of the stable records, or the last of the others."""

    stable: tuple[ChangeRecord, ...]
    unstable: tuple[ChangeRecord, ...]
    line: str
    """The words on the line between the two."""
    notes: tuple[str, ...]


def tool_advice(verdict: Verdict) -> ToolAdvice:
    report, system = verdict.tools, verdict.system
    records = {tool.name: tool for tool in report.tools}
    names, stable_tools = report.stable_first()
    stable = [records[name] for name in names[:stable_tools]]
    unstable = [records[name] for name in names[stable_tools:]]
    if system is not None and system.size:
        if system.is_stable(report.request, report.window):
            stable.insert(0, system)
        else:
            unstable.append(system)

    # Someone who runs an agent, and does not write it, can move neither a tool nor a marker.
    can_reorder = not agent_of(verdict.request)
    if verdict.request.head.tools is None:
        line = "tools not logged"
    elif not unstable:
        line = "all stable"
    elif not stable:
        line = "nothing is stable"
    elif can_reorder and stable_tools and verdict.served.route.rules.kind == "marker":
        line = "stable up to here: marker goes here"
    else:
        line = "stable up to here"
    return ToolAdvice(tuple(stable), tuple(unstable), line, _notes(verdict, can_reorder))


def _notes(verdict: Verdict, can_reorder: bool) -> tuple[str, ...]:
    report = verdict.tools
    notes = [f"The name {name} is sent more than once." for name in report.duplicates]
    if report.stable_behind:
        ahead = f"{report.unstable[0]} is sent ahead of {counted(report.stable_behind, 'stable tool')}."
        notes.append(f"{ahead} Send it after them." if can_reorder else ahead)
    if verdict.request.head.system is None:
        notes.append("The system prompt is not logged: `inspector record` shows it.")
    return tuple(notes)
