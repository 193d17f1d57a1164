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
    found: dict[str, Violation] = {}
    for edit in verdict.gated_edits:
        if edit.kind not in found:
            index = verdict.edits.index(edit)
            words = explain_edit(edit, describe(verdict.edits[index:], memo), verdict.served)
            found[edit.kind] = Violation(edit.kind, edit.at, words.what, words.fix)
    if (cause := verdict.gated_cause) and verdict.loss:
        found[cause] = Violation(cause, verdict.loss.at, verdict.loss.explanation.what, verdict.fix)
    return list(found.values())
