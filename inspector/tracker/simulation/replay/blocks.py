"""The pieces of a history as a policy sees them."""

from operator import attrgetter

from msgspec import Struct

from inspector.tracker.prompt import DigestMemo, Segment

NOT_IN_LOG = -1
"""The serial number of a block that a policy made up, such as a summary."""

tokens_of = attrgetter("tokens")


class Block(Struct, frozen=True, eq=False, gc=False):
    """One segment of a history, with its size in tokens. Blocks are equal only if they are the same object."""

    segment: Segment
    tokens: int
    serial: int
    """Its number within its conversation. A block that is cut or rewritten keeps it, so the log's edits find it."""
    position: int
    """Blocks of one message share it."""
    memo: DigestMemo
    new_text: str | None = None
    """What a policy put in place of the logged text."""

    def __repr__(self) -> str:
        return f"Block({self.role} {self.kind}, {self.tokens} tokens)"

    @property
    def role(self) -> str:
        return self.segment.role

    @property
    def kind(self) -> str:
        """`text`, `thinking`, `tool_use`, `tool_result`, `image` and so on."""
        return self.segment.kind

    @property
    def name(self) -> str:
        """The tool that a `tool_use` calls."""
        return self.segment.name

    @property
    def call(self) -> str:
        """The id that a `tool_use` and its `tool_result` share."""
        return self.segment.call

    @property
    def text(self) -> str:
        """Empty if the log no longer holds it."""
        if self.new_text is not None:
            return self.new_text
        text = self.memo.peek(self.segment) or ""
        label, _, rest = text.partition("\n")
        return rest if self.call and self.call in label else text

    def with_text(self, text: str, tokens: int | None = None) -> "Block":
        """This block with other text. Unless `tokens` is given, the text is taken to be as dense as the old."""
        if tokens is None:
            old_text = self.text
            if text == old_text:
                return self
            tokens = max(round(self.tokens * len(text) / (len(old_text) or self.segment.size)), 1)
        return Block(self.segment, tokens, self.serial, self.position, self.memo, text)

    def resized(self, tokens: int) -> "Block":
        return Block(self.segment, tokens, self.serial, self.position, self.memo, self.new_text)


def summary_block(memo: DigestMemo, tokens: int, number: int) -> Block:
    """What a policy's compaction leaves. Each has its own number, as no two summaries read alike."""
    segment = Segment(b"", "messages", "user", "text", "", tokens, b"", False)
    return Block(segment, tokens, NOT_IN_LOG, NOT_IN_LOG, memo, f"[Summary {number} of the conversation so far]")
