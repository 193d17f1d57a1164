"""What OpenClaw sends in place of old tool results. The results stay whole, and a `custom` entry lists the changes."""

import re
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from inspector.logs.agents.common import result_message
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
