"""What `y` copies. Logged text stays text in it: escaped in prose, and fenced in a block."""

import re
from collections.abc import Iterable, Mapping

from inspector.tracker.reports import markdown_escaped
from inspector.tracker.text import visible

_SHORTEST_FENCE = 3


def markdown_block(lines: Iterable[str]) -> str:
    """Its fence is longer than any run of backticks inside."""
    text = "\n".join(map(visible, lines))
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest_run + 1, _SHORTEST_FENCE)
    return f"{fence}text\n{text}\n{fence}"


def markdown_document(title: str, paragraphs: Iterable[str], facts: Mapping[str, str], *rest: str) -> str:
    """`rest` is Markdown already. Whatever is empty is left out."""
    items = [f"- **{name}:** {markdown_escaped(fact)}" for name, fact in facts.items() if fact]
    parts = [f"### {markdown_escaped(title)}", *map(markdown_escaped, paragraphs), "\n".join(items), *rest]
    return "\n\n".join(filter(None, parts)) + "\n"
