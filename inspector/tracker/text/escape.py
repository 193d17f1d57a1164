"""Make logged text safe to show. Every output passes it through here."""

import re

# Controls, bidi and zero-width marks, line separators, and the surrogates of a file name that is not UTF-8.
_HIDDEN = (
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ufff9-\ufffb\ud800-\udfff"
    "\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """One line in which each control character is a symbol. Brackets stay, so never parse the result as markup."""
    return text if text.isprintable() else re.sub(_HIDDEN, _symbol, text)


def _symbol(found: re.Match[str]) -> str:
    code = ord(found[0])
    if code < 0x20:
        return chr(0x2400 + code)
    return "␡" if code == 0x7F else f"<U+{code:04X}>"
