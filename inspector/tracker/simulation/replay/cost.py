"""What a run of requests costs."""

from msgspec import Struct

from inspector.tracker.cache import Rates


class Cost(Struct, gc=False, array_like=True):
    """Of the input, with the calls that a policy adds: summaries, whose output counts too, and keep-alives."""

    usd: float = 0
    """Of the requests that have a price."""
    computed: int = 0
    """Tokens not read from the cache."""
    prompt: int = 0
    """Tokens of the conversation's own requests."""
    peak_prompt: int = 0
    edits: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            usd=self.usd + other.usd,
            computed=self.computed + other.computed,
            prompt=self.prompt + other.prompt,
            peak_prompt=max(self.peak_prompt, other.peak_prompt),
            edits=self.edits + other.edits,
        )

    def charge(self, rates: Rates | None, prompt: int, read: int, write: int = 0, long_write: int = 0) -> None:
        self.computed += prompt - read
        if rates is not None:
            self.usd += rates.cost(prompt, read, write, long_write)
