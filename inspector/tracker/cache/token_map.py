"""Tokens without a tokenizer: exact where usage pinned a position, and interpolated between such positions."""

from collections.abc import Sequence

from msgspec import Struct


class TokenMap(Struct, frozen=True, eq=False):
    """Maps byte offsets in one prompt to token counts. A linked list of pins, the last first."""

    below: "TokenMap | None"
    offset: int
    tokens: int
    exact: bool
    bytes_per_token: float
    """For text beyond the last pin."""
    skip: "TokenMap | None" = None
    span: int = 0
    """`skip` is this many pins below. Spans are 1, 3, 7, 15..., so a search takes a logarithmic number of steps."""

    def __repr__(self) -> str:
        return f"TokenMap({self.offset} bytes = {self.tokens} tokens)"

    @staticmethod
    def empty(bytes_per_token: float) -> "TokenMap":
        return TokenMap(None, 0, 0, True, bytes_per_token)

    @staticmethod
    def with_hidden_head(offset: int, tokens: int, bytes_per_token: float) -> "TokenMap":
        """For a prompt whose `offset` logged bytes do not account for its tokens: the rest comes before them."""
        return TokenMap(None, 0, max(tokens - round(offset / bytes_per_token), 0), False, bytes_per_token)

    def at(self, offset: int) -> int:
        if offset >= self.offset:
            return self.tokens + round((offset - self.offset) / self.bytes_per_token)
        above = self.covering(offset + 1)
        return (above.below or above)._interpolate(above, offset)

    def covering(self, offset: int) -> "TokenMap":
        """The same map without the pins that `offset` and smaller ones do not need, for a walk backwards."""
        pin = self
        while pin.below is not None and pin.below.offset >= offset:
            pin = pin.skip if pin.skip is not None and pin.skip.offset >= offset else pin.below
        return pin

    def at_each(self, offsets: Sequence[int]) -> list[int]:
        """Like `at`, with one walk for them all."""
        counts = {}
        pin = below = self
        for offset in sorted(offsets, reverse=True):
            if offset >= self.offset:
                counts[offset] = self.at(offset)
                continue
            if offset < below.offset:
                pin = pin.covering(offset + 1)
                below = pin.below or pin
            counts[offset] = below._interpolate(pin, offset)
        return [counts[offset] for offset in offsets]

    def offset_of(self, tokens: int) -> int:
        """Where that many tokens end; -1 inside a head that is not logged."""
        if tokens >= self.tokens:
            return self.offset + round((tokens - self.tokens) * self.bytes_per_token)
        above, pin = self, self
        while pin.tokens > tokens:
            if pin.below is None:
                return -1
            above = pin
            pin = pin.skip if pin.skip is not None and pin.skip.tokens > tokens else pin.below
        return pin.offset + (above.offset - pin.offset) * (tokens - pin.tokens) // (above.tokens - pin.tokens)

    def truncated(self, offset: int) -> "TokenMap":
        """What still holds for a prompt that shares only the first `offset` bytes."""
        if offset >= self.offset:
            return self
        above = self.covering(offset + 1)
        pin = above.below or above
        return pin if pin.offset == offset else pin._then(offset, above.at(offset), False)

    def with_count(self, offset: int, tokens: int) -> "TokenMap":
        """Add a reported count. Earlier pins that contradict it give way."""
        pin = self
        while pin.below is not None and (pin.offset >= offset or pin.tokens > tokens):
            pin = pin.below
        if pin.tokens > tokens or pin.offset >= offset:
            pin = TokenMap.with_hidden_head(offset, tokens, self.bytes_per_token)
            if not offset:
                return TokenMap(None, 0, tokens, True, self.bytes_per_token)
        return pin._then(offset, tokens, True)

    def uncertainty(self, offset: int) -> int:
        """The tokens between an offset and the nearest reported count, over which its own count is guessed."""
        tokens, pin = self.at(offset), self.covering(offset)
        # The size of a head that is not logged is not interpolated but guessed.
        nearby = [each.tokens for each in (pin, pin.below) if each is not None and each.exact and offset]
        return min(abs(tokens - count) for count in [0, *nearby])

    def corrected(self, offset: int, tokens: int) -> "TokenMap":
        """Add a reported count below the last pin."""
        above, pin = [], self
        while pin.below is not None and pin.offset >= offset:
            if pin.exact and pin.offset > offset and pin.tokens >= tokens:
                above.append(pin)
            pin = pin.below
        token_map = pin.with_count(offset, tokens)
        for pin in reversed(above):
            token_map = token_map.with_count(pin.offset, pin.tokens)
        return token_map

    def _then(self, offset: int, tokens: int, exact: bool) -> "TokenMap":
        if self.skip is not None and self.skip.span == self.span:
            return TokenMap(self, offset, tokens, exact, self.bytes_per_token, self.skip.skip, 2 * self.span + 1)
        return TokenMap(self, offset, tokens, exact, self.bytes_per_token, self, 1)

    def _interpolate(self, above: "TokenMap", offset: int) -> int:
        span = above.offset - self.offset
        return self.tokens + (above.tokens - self.tokens) * (offset - self.offset) // span if span else self.tokens
