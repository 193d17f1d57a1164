"""Shares a prompt's growth out among its new segments.

A reply's output count measures it, which leaves the rest of the growth to what answered it.
"""

from collections.abc import Sequence

from inspector.tracker.prompt import Node

# Text is never this many times denser, or thinner, in tokens than its bytes suggest. A count beyond it is of
# something else, such as reasoning that was not sent back.
_DENSITY_RANGE = 3
# Framing makes a short block's size uncertain by about this many tokens.
_FRAMING_TOKENS = 40
# Text that is logged may not have been sent, so bytes alone never make room for more tokens than this.
_SHORT_ANSWER = 1000
_UNREADABLE = ("thinking", "unlogged")


def new_sizes(nodes: Sequence[Node], growth: int, output: int, bytes_per_token: float) -> list[int]:
    """They add up to `growth`, or to more where something earlier must have been left out to make room."""
    if not nodes:
        return []
    reply: list[int] = []
    answer: list[int] = []
    unreadable = []
    for index, node in enumerate(nodes):
        segment = node.segment
        (reply if segment.role == "assistant" and not answer else answer).append(segment.size)
        if segment.kind in _UNREADABLE:
            unreadable.append(index)
    if not answer:
        reply, answer = [], reply
    if reply:
        thinking = unreadable[0] if unreadable and unreadable[0] < len(reply) else None
        reply = _reply_sizes(reply, thinking, output, bytes_per_token)
    left, expected = growth - sum(reply), round(sum(answer) / bytes_per_token)
    if left >= 0 and left >= expected // _DENSITY_RANGE - _FRAMING_TOKENS:
        return reply + shares(left, answer)

    # The prompt grew by too little, so something was left out: first of all, the reply's own reasoning.
    sizes = reply + shares(min(expected, max(left, 0) + _SHORT_ANSWER), answer)
    for index in unreadable:
        sizes[index] -= min(sizes[index], sum(sizes) - growth)
    # Earlier reasoning is dropped at a new turn. Otherwise, a prompt that still grew lost only some of what is new.
    is_new_turn = nodes[-1].turn != nodes[0].parent.turn
    if 2 * growth >= sum(sizes) or (growth >= 0 and not is_new_turn):
        return shares(growth, sizes)
    return sizes


def _reply_sizes(weights: list[int], thinking: int | None, output: int, bytes_per_token: float) -> list[int]:
    """`weights` are its segments' bytes, and `thinking` is the index of its thinking, if it has any."""
    expected = round(sum(weights) / bytes_per_token)
    if output * _DENSITY_RANGE < expected:
        return shares(expected, weights)
    if output > expected and thinking is not None:
        # Thinking is logged in part or not at all, so it takes what the rest of the reply leaves.
        sizes = shares(expected, weights)
        sizes[thinking] += output - expected
        return sizes
    return shares(output if output <= expected * _DENSITY_RANGE + _FRAMING_TOKENS else expected, weights)


def shares(total: int, weights: list[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to `total`."""
    if len(weights) == 1:
        return [total]
    whole, parts = sum(weights) or 1, []
    for weight in weights:
        parts.append(total * weight // whole)
    parts[-1] += total - sum(parts)
    return parts
