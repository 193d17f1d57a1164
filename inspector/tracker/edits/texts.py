"""How much two forms of one text have in common."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from inspector.tracker.edits.edit import Edit, MovedText
from inspector.tracker.prompt import MEDIA_BYTES, DigestMemo, Node, Segment

# Long enough to occur nowhere by chance.
PROBE_CHARACTERS = 64
# About 130 tokens, the least loss that is a break.
_LEAST_MOVED_BYTES = 520
_DATA_DIGEST = re.compile(r"#[0-9a-f]{32}")


class Overlap(NamedTuple):
    """The characters that two texts share at their start and, beyond those, at their end."""

    start: int
    end: int


def overlap(was: str, now: str) -> Overlap:
    # A log without edits never pays for this import.
    from rapidfuzz.distance import Postfix, Prefix

    start = Prefix.similarity(was, now)
    return Overlap(start, min(Postfix.similarity(was, now), len(was) - start, len(now) - start))


def excerpts(was: str, now: str, width: int = 100) -> tuple[str, str]:
    """A short window on each text, opening a little before their first difference."""
    start = max(overlap(was, now).start - width // 3, 0)

    def window(text: str) -> str:
        opening = "…" if start else ""
        closing = "…" if len(text) > start + width else ""
        return opening + text[start : start + width] + closing

    return window(was), window(now)


def unchanged_bytes(was: Segment, now: Segment, memo: DigestMemo) -> Overlap:
    """How much of a segment that changed in place is as it was, before its first change and after, in bytes."""
    old, new = memo.text(was), memo.text(now)
    if not old or not new:
        return Overlap(0, 0)
    shared = overlap(old, new)
    if now.kind not in ("text", "tool_result") and now.size - len(new) >= MEDIA_BYTES:
        # A file's weight is in its data, for which the text holds only a digest.
        data = _DATA_DIGEST.findall(new)
        same_data = bool(data) and data == _DATA_DIGEST.findall(old)
        return Overlap(shared.start, now.size - len(new) + shared.end if same_data else 0)
    scale = min(now.size / len(new), was.size / len(old))
    between = _lines_kept(old[shared.start : len(old) - shared.end], new[shared.start : len(new) - shared.end])
    return Overlap(int(shared.start * scale), int((between + shared.end) * scale))


def _lines_kept(old: str, new: str) -> int:
    """The characters of the lines that both have, where two changes lie far apart."""
    if min(len(old), len(new)) < _LEAST_MOVED_BYTES:
        return 0
    kept = Counter(old.splitlines(keepends=True)) & Counter(new.splitlines(keepends=True))
    return sum(len(line) * times for line, times in kept.items())


def common_stretch(was: str, now: str, around: int) -> range:
    """The characters of `now` that repeat the stretch of `was` around an index, wherever in `now` they stand."""
    probe = was[around : around + PROBE_CHARACTERS]
    found = now.find(probe) if len(probe) == PROBE_CHARACTERS else -1
    if found < 0:
        return range(0)
    before = overlap(was[:around][::-1], now[:found][::-1]).start
    return range(found - before, found + overlap(was[around:], now[found:]).start)


def _is_kept_last(edit: Edit, before: Node, tip: Node) -> bool:
    """Whether a document closes both requests, with the newest turn put in ahead of it."""
    last = tip.segment
    if edit.kind != "insert" or edit.added[-1] is not tip.parent or last.digest != before.segment.digest:
        return False
    is_document = last.kind != "tool_result" and last.role != "assistant" and last.size >= _LEAST_MOVED_BYTES
    is_turn = edit.added[0].segment.role == "assistant" and tip.parent.segment.role != "assistant"
    return is_document and is_turn and not last.boilerplate


def with_moved_text(edits: tuple[Edit, ...], before: Node, tip: Node, memo: DigestMemo) -> tuple[Edit, ...]:
    """Name as a move a document that was cut out of a user's message and pasted into the newest one."""
    edit = edits[-1]
    if _is_kept_last(edit, before, tip):
        return (*edits[:-1], replace(edit, kind="move", moved_text=MovedText(before, tip, tip.segment.size)))
    if edit.kind not in ("rewind", "rewrite") or not edit.removed or not edit.added:
        return edits
    old = max(edit.removed, key=lambda node: node.segment.size)
    if old.segment.kind != "text" or old.segment.role == "assistant":
        return edits
    later = [node for node in tip.after(edit.depth) if node.position > old.position and node.segment.kind == "text"]
    in_place = sum(node.segment.size for node in edit.added if node.position == old.position)
    if not later or old.segment.size - in_place < _LEAST_MOVED_BYTES:
        return edits
    new = max(later, key=lambda node: (node.segment.role != "assistant", node.segment.size))
    was, now = memo.text(old.segment) or "", memo.text(new.segment) or ""
    stretch = common_stretch(was, now, len(was) // 2)
    size = len(now[stretch.start : stretch.stop].encode())
    if size < _LEAST_MOVED_BYTES:
        return edits
    return (*edits[:-1], replace(edit, kind="move", moved_text=MovedText(old, new, size)))
