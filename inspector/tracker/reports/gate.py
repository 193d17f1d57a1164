"""Which verdicts fail `inspector check`."""

from typing import NamedTuple

from inspector.tracker.edits import describe
from inspector.tracker.prompt import DigestMemo, Place
from inspector.tracker.verdicts import GATED_CAUSES, GATED_EDITS, Verdict, explain_edit

__all__ = ["GATED_CAUSES", "GATED_EDITS", "Violation", "violations"]


class Violation(NamedTuple):
    kind: str
    at: Place | None
    what: str
    fix: str


def violations(verdict: Verdict, memo: DigestMemo) -> list[Violation]:
    """At most one of each kind. An edit counts however little it lost, as test prompts are small."""
    if verdict.previous is None or not verdict.request.answered:
        return []
    found: dict[str, Violation] = {}
    for edit in verdict.gated_edits:
        if edit.kind not in found:
            index = verdict.edits.index(edit)
            _, _, what, fix = explain_edit(edit, describe(verdict.edits[index:], memo), verdict.served)
            found[edit.kind] = Violation(edit.kind, edit.at, what, fix)
    if verdict.loss is not None and verdict.is_break and verdict.loss.cause in GATED_CAUSES:
        found[verdict.loss.cause] = Violation(verdict.loss.cause, None, *verdict.loss.explanation[2:])
    return list(found.values())
