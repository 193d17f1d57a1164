"""Hash each piece of a prompt once, and keep recent text at hand to explain a change."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import not_
from typing import cast

from msgspec import Raw
from msgspec.json import decode, encode
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from inspector.tracker.prompt.hashing import Hash, standard_hash
from inspector.tracker.prompt.segments import Message, Origin, Part, Segment

# Enough for the text of several full contexts.
TEXT_BUDGET = 16_000_000
# A message is forgotten if no request repeats it while twice this many new ones are parsed.
_MESSAGES_A_GENERATION = 2500
# One line of a wide screen.
PREVIEW_BYTES = 140
# What a role and its delimiters take up in a rendered prompt.
FRAMING_BYTES = 16
_BOILERPLATE = re.compile(rb"\s*(?:<[\w-]*(?:remind|environment|instructions|caveat|context|command-)|# AGENTS\.md)")

Parse = Callable[["DigestMemo", object], Message]


class DigestMemo:
    """Makes segments, and remembers the message that each run of raw bytes gave.

    Entries are found by content and never by object identity, so none can go stale; `invalidate` only frees them.
    Text is held for the newest segments, up to twice `budget` bytes. `load` fetches older text from its log.
    With `holds_on_demand`, none is held until a text has had to be fetched.
    """

    def __init__(
        self,
        load: Callable[[Segment], str | None] | None = None,
        budget: int = TEXT_BUDGET,
        hash: Hash = standard_hash,
        holds_on_demand: bool = False,
    ) -> None:
        self.hash = hash
        self._budget = budget
        self.origin: Origin | None = None
        """Stamped on each new segment. Whoever feeds lines sets it."""
        self._load = load
        self._messages: defaultdict[Parse, dict[bytes, Message]] = defaultdict(dict)
        self._older_messages: defaultdict[Parse, dict[bytes, Message]] = defaultdict(dict)
        self._parsed = 0
        self._texts: dict[bytes, tuple[str, bytes]] = {}
        self._older_texts: dict[bytes, tuple[str, bytes]] = {}
        self._room = budget
        self._is_holding = not holds_on_demand

    def segment(
        self,
        part: Part,
        role: str,
        kind: str,
        body: bytes,
        label: str = "",
        name: str = "",
        extra_size: int = 0,
        boilerplate: bool = False,
        call: str = "",
    ) -> Segment:
        """Hash one block. `label` is what identifies it beside its text, such as a call id."""
        # A JSON header holds no raw newline, so header and body cannot run into each other.
        digest = self.hash(b"\n".join((encode((role, kind, label)), body)))
        size = len(body) + FRAMING_BYTES + extra_size
        if self._is_holding:
            self._hold(digest, label, body)
        if role == "user":
            boilerplate = boilerplate or (kind == "text" and _BOILERPLATE.match(body) is not None)
        elif role != "assistant" and part == "messages":
            boilerplate = kind not in ("tool_result", "compaction")
        return Segment(digest, part, role, kind, name, size, body[:PREVIEW_BYTES], boilerplate, self.origin, call)

    def messages(self, parse: Parse, pieces: Sequence[Raw | bytes]) -> list[Message]:
        """Look up raw JSON pieces, and decode and parse only those not seen before."""
        if not pieces:
            return []
        known = self._messages[parse]
        # Only the unseen pieces are visited by a Python loop.
        found = list(map(known.get, map(xxh3_128_digest, pieces)))
        for index in list(compress(count(), map(not_, found))):
            key = xxh3_128_digest(pieces[index])
            message = known.get(key) or self._older_messages[parse].pop(key, None)
            if message is None:
                message = parse(self, decode(pieces[index]))
                self._parsed += 1
            found[index] = known[key] = message
        if self._parsed > _MESSAGES_A_GENERATION:
            self._older_messages, self._messages = self._messages, defaultdict(dict)
            self._parsed = 0
        return cast("list[Message]", found)

    def text(self, segment: Segment) -> str | None:
        """A segment's label and text, or None if it is neither held nor to be found in its log any more."""
        text = self.peek(segment)
        if text is not None and segment.digest not in self._texts and segment.digest not in self._older_texts:
            self._is_holding = True
            self._hold(segment.digest, "", text.encode())
        return text

    def peek(self, segment: Segment) -> str | None:
        """Like `text`, but it changes nothing, so another thread may call it."""
        held = self._texts.get(segment.digest) or self._older_texts.get(segment.digest)
        if held is None:
            return self._load(segment) if self._load else None
        label, body = held
        return (f"{label}\n" if label else "") + body.decode(errors="replace")

    def shown_as(self, segment: Segment, label: str, body: bytes) -> Segment:
        """The same segment with another text to show, such as one without its credentials. Its digest stays."""
        self._hold(segment.digest, label, body)
        return replace(segment, opening=body[:PREVIEW_BYTES])

    def invalidate(self) -> None:
        """Forget every parsed piece, so that each is decoded and hashed again when next seen."""
        self._messages.clear()
        self._older_messages.clear()

    def _hold(self, digest: bytes, label: str, body: bytes) -> None:
        self._texts[digest] = label, body
        self._room -= len(body) + PREVIEW_BYTES
        if self._room < 0:
            self._let_older_text_go()

    def _let_older_text_go(self) -> None:
        self._older_texts, self._texts = self._texts, {}
        self._room = self._budget
