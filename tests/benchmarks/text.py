"""Seeded text that looks like source code, so that it needs as many JSON escapes as a tool's output does."""

import random

_WORDS = "cart price total order item user coupon rate tax result value index count name path config self".split()  # noqa: SIM905
_LINES = (
    "def {}_{}({}, {}):",
    '    {} = {}["{}"].get("{}")',
    "    if {} is not None and {}.{} > len({}):",
    "        return {}.{}({}, {}=True)",
    "    # The {} of each {} depends on the {} → see the {} above.",
    "    for {} in sorted({}.{}, key={}):",
    "",
)
_POOL_LINES = 12_000


class Text:
    def __init__(self, seed):
        self.random, self.scale = random.Random(seed), 1
        lines = self.random.choices(_LINES, k=_POOL_LINES)
        self._pool = "\n".join(line.format(*self.random.choices(_WORDS, k=4)) for line in lines)

    def exactly(self, size):
        """No two texts are the same, even in their first word."""
        start = self.random.randrange(len(self._pool) - size)
        return f"{self.name()} {self._pool[start : start + size]}"

    def about(self, median, spread=1.0):
        return self.exactly(min(int(self.scale * median * self.random.lognormvariate(0, spread)), 60_000))

    def name(self, prefix=""):
        return f"{prefix}{self.random.getrandbits(96):024x}"
