"""Say what kind of change an edit was: a clock, an id, a pruned result..."""

import json
import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from inspector.tracker.edits.find import Edit
from inspector.tracker.prompt import DigestMemo, Segment

Nature = Literal[
    "clock",
    "date",
    "id",
    "counter",
    "whitespace",
    "key order",
    "git status",
    "tool order",
    "tool added",
    "tool removed",
    "pruned result",
    "dropped image",
    "dropped thinking",
    "sliding window",
    "reminder",
    "text",
]

# Patterns run on a changed stretch up to this long, so that a huge line cannot stall them.
_PATTERN_LIMIT = 20_000
_CONTEXT = 40
_MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|ember|ober)?\b"
_DATE = (
    rf"\d{{4}}[-/]\d\d?[-/]\d\d?|\b\d\d?[./]\d\d?[./]\d{{4}}\b|(?:\b\d\d? {_MONTH}|{_MONTH} \d\d?\b)(?:,? \d{{4}})?"
    r"|\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
)
# Not a line and column after a file's name.
_CLOCK = r"(?<![:\d])\d\d?:[0-5]\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[AP]M)?|\b1[6-9]\d{8}(?:\d{3}|\.\d{1,9})?\b"
# A known prefix, hex digits, or digits strewn among letters. A word with one number in it, like "python3", is no id.
_ID = (
    r"\b(?:call|toolu|tooluse|msg|fc|rs)_[\w-]{1,80}"
    r"|(?<![^\W_])(?=[\d-]{0,80}[a-f])(?=[a-f-]{0,80}\d)[\da-f][\da-f-]{3,80}[\da-f]\b"
    r"|\b(?=[\w-]{0,80}\d[a-zA-Z]{1,20}\d)[\w-]{6,80}"
)
_GIT_STATUS = re.compile(r"git[ _]?status[:>\n]", re.IGNORECASE)
# Each mask is applied on top of those before it; the first to make both texts equal names the change.
_MASKS: tuple[tuple[Nature, re.Pattern[str]], ...] = (
    ("date", re.compile(_DATE)),
    ("clock", re.compile(_CLOCK)),
    ("id", re.compile(_ID)),
    ("counter", re.compile(r"\d+(?:[.,]\d+)?")),
)


class Change(NamedTuple):
    nature: Nature
    was: Segment | None = None
    now: Segment | None = None


class Overlap(NamedTuple):
    """The characters that two texts share at their start and, beyond those, at their end."""

    start: int
    end: int


def overlap(was: str, now: str) -> Overlap:
    start = Prefix.similarity(was, now)
    return Overlap(start, min(Postfix.similarity(was, now), len(was) - start, len(now) - start))


def excerpts(was: str, now: str, width: int = 100) -> tuple[str, str]:
    """A short window on each text, opening a little before their first difference."""
    start = max(overlap(was, now).start - width // 3, 0)

    def window(text: str) -> str:
        return "…" * bool(start) + text[start : start + width] + "…" * (len(text) > start + width)

    return window(was), window(now)


def nature_of(was: str, now: str) -> Nature:
    """How two forms of one text differ."""
    shared = overlap(was, now)
    start, end = max(shared.start - _CONTEXT, 0), max(shared.end - _CONTEXT, 0)
    old, new = was[start : len(was) - end], now[start : len(now) - end]
    if "".join(old.split()) == "".join(new.split()):
        return "whitespace"
    if _same_data(was, now):
        return "key order"
    if max(len(old), len(new)) <= _PATTERN_LIMIT:
        for nature, mask in _MASKS:
            old, new = mask.sub("\0", old), mask.sub("\0", new)
            if old == new:
                return nature
    preceding = was[max(shared.start - 600, 0) : shared.start + _CONTEXT]
    return "git status" if _GIT_STATUS.search(preceding) else "text"


def _same_data(was: str, now: str) -> bool:
    (old_label, _, old), (new_label, _, new) = was.partition("\n"), now.partition("\n")
    if was.startswith(("{", "[")):
        old, new = was, now
    elif old_label != new_label:
        return False
    try:
        # Compared as text again, since Python holds 1 equal to true.
        return json.dumps(json.loads(old), sort_keys=True) == json.dumps(json.loads(new), sort_keys=True)
    except (ValueError, RecursionError):
        return False


def describe(edits: tuple[Edit, ...], memo: DigestMemo) -> Change:
    """What the earliest edit changed."""
    edit = edits[0]
    removed, added = [node.segment for node in edit.removed], [node.segment for node in edit.added]
    first = Change("text", next(iter(removed), None), next(iter(added), None))
    if pairs := edit.changed_in_place():
        return _in_place(pairs[0][0].segment, pairs[0][1].segment, memo)
    if edit.kind == "tools":
        went = {node.segment.name for each in edits if each.kind == "tools" for node in each.removed}
        came = {node.segment.name for each in edits if each.kind == "tools" for node in each.added}
        name = edit.at.name
        return first._replace(nature="tool order" if name in went & came else "tool added" if added else "tool removed")
    if removed and edit.kind not in ("compaction", "system"):
        kinds = {segment.kind for segment in removed}
        if kinds == {"thinking"}:
            return first._replace(nature="dropped thinking")
        if kinds == {"image"}:
            return first._replace(nature="dropped image")
        if all(segment.boilerplate for segment in removed):
            return first._replace(nature="reminder")
        before = edit.removed[0].parent
        if edit.kind == "delete" and (before.prompt is None or (before.segment.is_prompt and not before.parent.prompt)):
            return first._replace(nature="sliding window")
    return first


def _in_place(was: Segment, now: Segment, memo: DigestMemo) -> Change:
    old, new = memo.text(was), memo.text(now)
    nature = "text" if old is None or new is None else nature_of(old, new)
    if nature == "text" and was.kind == "tool_result":
        if old is not None and new is not None and old.count('"type":"image"') > new.count('"type":"image"'):
            nature = "dropped image"
        elif now.size < 0.8 * was.size:
            nature = "pruned result"
    return Change(nature, was, now)


def unchanged_bytes(was: Segment, now: Segment, memo: DigestMemo) -> Overlap:
    """How much of a segment that changed in place is as it was, in the bytes that `size` counts."""
    old, new = memo.text(was), memo.text(now)
    if not old or not new:
        return Overlap(0, 0)
    shared, scale = overlap(old, new), min(now.size / len(new), was.size / len(old))
    return Overlap(int(shared.start * scale), int(shared.end * scale))
