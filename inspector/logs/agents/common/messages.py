"""Messages that several agents build alike."""

from inspector.tracker.prompt import DigestMemo, Message, MessageBuilder


def text_message(memo: DigestMemo, text: str, role: str = "user", kind: str = "text") -> Message:
    """Text that the agent wrote itself. A summary has the kind `compaction`."""
    builder = MessageBuilder(memo, role)
    builder.text(text, kind=kind, boilerplate=role == "user" and kind == "text")
    return builder.done()


def add_prompt(builder: MessageBuilder, sent: str, typed: str) -> None:
    """Add a prompt that the agent wrapped in text of its own, with what was typed as a segment apart."""
    before, typed, after = sent.partition(typed) if typed and typed in sent else ("", sent, "")
    builder.text(before, boilerplate=True)
    builder.text(typed)
    builder.text(after, boilerplate=True)


def result_message(memo: DigestMemo, call_id: object, content: object, is_error: bool = False) -> Message:
    """One tool's result."""
    builder = MessageBuilder(memo, "tool")
    builder.result(call_id, content, " error" if is_error else "")
    return builder.done()
