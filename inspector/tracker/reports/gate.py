"""Which verdicts fail `inspector check`."""

from typing import NamedTuple

from inspector.tracker.cache import CacheResult
from inspector.tracker.edits import describe
from inspector.tracker.prompt import DigestMemo, Place
from inspector.tracker.verdicts import Verdict, explain_edit

GATED_EDITS = ("delete", "insert", "rewrite", "move", "system", "tools")
GATED_CAUSES = ("unmarked", "settings", "lookback")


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
    settled = _settled_depth(verdict.previous) if verdict.edits else 0
    for index, edit in enumerate(verdict.edits):
        if edit.kind in GATED_EDITS and edit.kind not in found and edit.previous_depth < settled:
            _, what, fix = explain_edit(edit, describe(verdict.edits[index:], memo), verdict.served)
            found[edit.kind] = Violation(edit.kind, edit.at, what, fix)
    if verdict.loss is not None and verdict.is_break and verdict.loss.cause in GATED_CAUSES:
        found[verdict.loss.cause] = Violation(verdict.loss.cause, None, *verdict.loss.explanation[1:])
    return list(found.values())


def _settled_depth(previous: CacheResult) -> float:
    """Edits count before this depth: short of the last message, and no further than the last marker."""
    node = previous.tip
    while node.depth and node.segment.part == "messages" and node.position == previous.tip.position:
        node = node.parent
    marked = previous.markers[-1][0].depth if previous.markers else node.depth
    # A block added at the very end of the tools or the system prompt still displaces every message.
    head = previous.request.head.tip.depth
    return max(min(node.depth, marked), head + 0.5 if marked >= head else 0)
