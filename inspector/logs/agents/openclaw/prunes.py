"""What OpenClaw sends in place of old tool results. The results stay whole, and a `custom` entry lists the changes."""

import re
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents.common import result_message
from inspector.logs.agents.pi import Session
from inspector.tracker.prompt import DigestMemo, Message

CUSTOM_TYPE = "openclaw.cache-ttl"

_RESULT_KEY = re.compile(r"tool:(.+?)(?::\d{12,})?")
_TRIMMED = "(trimmed to its first and last 1,500 characters)"
_TRIMMED_BYTES = 3000


class _Change(Struct, gc=False):
    key: str = ""
    mode: str | None = None
    placeholder: str | None = None
    texts: list[str] | None = None


class _Changes(Struct, gc=False):
    frozenToolResults: list[_Change] = []
    prunedToolResults: list[_Change] = []


_decode = Decoder(_Changes | None).decode


class Prune(NamedTuple):
    """The text that is sent for one call's result."""

    call: str
    text: str

    def message(self, memo: DigestMemo) -> Message:
        message = result_message(memo, self.call, self.text)
        if self.text != _TRIMMED:
            return message
        return replace(message, segments=(replace(message.segments[0], size=_TRIMMED_BYTES),))


def prunes_in(data: Raw) -> list[Prune]:
    """All that are in force, so each entry repeats those of the one before."""
    changes = _decode(data) or _Changes()
    texts = {each.key: "\n".join(each.texts) for each in changes.frozenToolResults if each.texts is not None}
    for each in changes.prunedToolResults:
        texts[each.key] = _TRIMMED if each.mode == "soft" else each.placeholder or ""
    return [Prune(found[1], text) for key, text in texts.items() if (found := _RESULT_KEY.fullmatch(key))]


class AppliedPrunes:
    """Those of one window, in order, so that a rewind can take back the ones that came after its target."""

    def __init__(self) -> None:
        self._applied: dict[Prune, tuple[int, Message | None]] = {}
        """Each with the line that made it, and what was sent before."""

    def apply(self, memo: DigestMemo, session: Session, data: Raw, line: int) -> None:
        for prune in prunes_in(data):
            if prune not in self._applied:
                self._applied[prune] = line, session.tree.replace_result(prune.call, prune.message(memo))

    def take_back_after(self, session: Session, line: int) -> None:
        for prune, (made_at, before) in reversed(list(self._applied.items())):
            if made_at > line:
                session.tree.replace_result(prune.call, before)
                del self._applied[prune]
