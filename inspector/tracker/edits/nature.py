"""Say what kind of change an edit was: a clock, an id, a pruned result..."""

import re
from typing import Literal, NamedTuple

import orjson

from inspector.tracker.edits.edit import Edit
from inspector.tracker.edits.texts import overlap
from inspector.tracker.prompt import DigestMemo, Segment

Nature = Literal[
    "clock",
    "date",
    "id",
    "counter",
    "whitespace",
    "key order",
    "order",
    "file name",
    "moved text",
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
# A change can begin in the middle of a date or an id, so patterns see this much on either side.
_CONTEXT = 40
# Up to this length, a stretch holds one change and its context.
_SHORT_STRETCH = 200
# Masks leave the number of words as it is, unless a date is spelled in another way.
_WORDS_IN_A_DATE = 3
# The same few digits in another order are a clock or an id. A longer stretch of the same words is a shuffled list.
_LEAST_REORDERED = 12
# How far before a change the heading of a git status can stand.
_GIT_STATUS_LENGTH = 600
# A result that lost less than a fifth was edited, not pruned.
_PRUNED_SHARE = 0.8
_WORDS = re.compile(r"\w+")
_FILE_NAME = re.compile(r'"(?:name|filename|title|display_?[nN]ame)":"(?:[^"\\]|\\.)*"')
_FILE_KINDS = ("document", "file", "input_file", "image", "video")
_MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|ember|ober)?\b"
# Each pattern first looks ahead for a character that it can start with, which makes it several times faster.
_DATE = (
    rf"(?=[\dADFJMNOSTW])(?:\d{{4}}[-/]\d\d?[-/]\d\d?|\b\d\d?[./]\d\d?[./]\d{{4}}\b"
    rf"|(?:\b\d\d? {_MONTH}|{_MONTH} \d\d?\b)(?:,? \d{{4}})?"
    r"|\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b)"
)
# Not a line and column after a file's name.
_CLOCK = r"(?=\d)(?:(?<![:\d])\d\d?:[0-5]\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[AP]M)?|\b1[6-9]\d{8}(?:\d{3}|\.\d{1,9})?\b)"
# A known prefix, hex digits, or digits strewn among letters. A word with one number in it, like "python3", is no id.
_ID = (
    r"\b(?:call|toolu|tooluse|msg|fc|rs)_[\w-]{1,80}"
    r"|(?<![^\W_])(?=[\d-]{0,80}[a-f])(?=[a-f-]{0,80}\d)[\da-f][\da-f-]{3,80}[\da-f]\b"
    r"|\b(?=[\w-]{0,80}\d[a-zA-Z]{1,20}\d)[\w-]{6,80}"
)
_GIT_STATUS = re.compile(r"git[ _]?status[:>\n]", re.IGNORECASE)
# Each mask is applied on top of those before it; the first to make both texts equal names the change.
_MASKS: dict[Nature, str] = {"date": _DATE, "clock": _CLOCK, "id": _ID, "counter": r"\d+(?:[.,]\d+)?"}


class Change(NamedTuple):
    """What kind of change an edit was, with a segment's old and new form."""

    nature: Nature
    was: Segment | None = None
    now: Segment | None = None


def nature_of(was: str, now: str) -> Nature:
    """How two forms of one text differ."""
    shared = overlap(was, now)
    start, end = max(shared.start - _CONTEXT, 0), max(shared.end - _CONTEXT, 0)
    old, new = was[start : len(was) - end], now[start : len(now) - end]
    old_words, new_words = old.split(), new.split()
    if "".join(old_words) == "".join(new_words):
        return "whitespace"
    if _same_data(was, now):
        return "key order"
    if _reordered(old, new):
        return "order"
    if len(old) > _SHORT_STRETCH:
        old, new = _changed_lines(old, new)
    if max(len(old), len(new)) <= _PATTERN_LIMIT and abs(len(old_words) - len(new_words)) <= _WORDS_IN_A_DATE:
        for nature, mask in _MASKS.items():
            old, new = re.sub(mask, "\0", old), re.sub(mask, "\0", new)
            if old == new:
                return nature
    preceding = was[max(shared.start - _GIT_STATUS_LENGTH, 0) : shared.start + _CONTEXT]
    return "git status" if _GIT_STATUS.search(preceding) else "text"


def _changed_lines(old: str, new: str) -> tuple[str, str]:
    """Without the lines that stayed, as those between two places that hold one id."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    if len(old_lines) != len(new_lines):
        return old, new
    pairs = [(was, now) for was, now in zip(old_lines, new_lines, strict=True) if was != now]
    return "\n".join(was for was, _ in pairs), "\n".join(now for _, now in pairs)


def _reordered(old: str, new: str) -> bool:
    if len(old) != len(new):
        return False
    shared = overlap(old, new)
    letters = sum(map(str.isalpha, old[shared.start : len(old) - shared.end][: 10 * _LEAST_REORDERED]))
    return letters >= _LEAST_REORDERED and sorted(_WORDS.findall(old)) == sorted(_WORDS.findall(new))


def _same_data(was: str, now: str) -> bool:
    if not was.rstrip().endswith(("}", "]")):
        return False
    (old_label, _, old), (new_label, _, new) = was.partition("\n"), now.partition("\n")
    if was.startswith(("{", "[")):
        old, new = was, now
    elif old_label != new_label:
        return False
    try:
        # Compared as text again, since Python holds 1 equal to true.
        return _sorted_json(old) == _sorted_json(new)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return False


def _sorted_json(text: str) -> bytes:
    return orjson.dumps(orjson.loads(text), option=orjson.OPT_SORT_KEYS)


def describe(edits: tuple[Edit, ...], memo: DigestMemo) -> Change:
    """What the earliest edit changed."""
    edit = edits[0]
    if pairs := edit.changed_in_place():
        was, now = (node.segment for node in pairs[0])
        return Change("moved text" if edit.moved_text else nature_in_place(was, now, memo), was, now)
    return Change(
        _tools_nature(edits) if edit.kind == "tools" else _removal_nature(edit),
        was=edit.removed[0].segment if edit.removed else None,
        now=edit.added[0].segment if edit.added else None,
    )


def _tools_nature(edits: tuple[Edit, ...]) -> Nature:
    went = {node.segment.name for edit in edits if edit.kind == "tools" for node in edit.removed}
    came = {node.segment.name for edit in edits if edit.kind == "tools" for node in edit.added}
    if edits[0].at.name in went & came:
        return "tool order"
    return "tool added" if edits[0].added else "tool removed"


def _removal_nature(edit: Edit) -> Nature:
    if edit.moved_text:
        return "moved text"
    if not edit.removed or edit.kind in ("compaction", "system"):
        return "text"
    kinds = {node.segment.kind for node in edit.removed}
    if kinds == {"thinking"}:
        return "dropped thinking"
    if kinds == {"image"}:
        return "dropped image"
    if all(node.segment.boilerplate for node in edit.removed):
        return "reminder"
    before = edit.removed[0].parent
    at_the_front = before.prompt is None or (before.segment.is_prompt and before.parent.prompt is None)
    return "sliding window" if edit.kind == "delete" and at_the_front else "text"


def nature_in_place(was: Segment, now: Segment, memo: DigestMemo) -> Nature:
    """How two forms of one segment differ."""
    old, new = memo.text(was), memo.text(now)
    if old is not None and new is not None:
        if was.kind in _FILE_KINDS and _FILE_NAME.sub("", old) == _FILE_NAME.sub("", new):
            return "file name"
        if (nature := nature_of(old, new)) != "text":
            return nature
        if was.kind == "tool_result" and old.count('"type":"image"') > new.count('"type":"image"'):
            return "dropped image"
    return "pruned result" if was.kind == "tool_result" and now.size < _PRUNED_SHARE * was.size else "text"
