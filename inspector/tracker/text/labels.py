"""What the report and the screen both say of a loss or of totals, so that the two always agree."""

from collections.abc import Sequence
from typing import Literal, Protocol

from inspector.tracker.text.figures import counted, duration, money, percent, tokens

Health = Literal["breaks", "small_edits", "healthy", "unknown", "missed", "uncompared", "unanswered"]


class Loss(Protocol):
    """A verdict, a finding or totals."""

    @property
    def lost_tokens(self) -> int: ...
    @property
    def lost_usd(self) -> float | None: ...
    @property
    def lost_seconds(self) -> float | None: ...
    @property
    def lost_exactly(self) -> bool: ...


class Counts(Protocol):
    """Requests added up."""

    requests: int
    failed: int
    estimated: int
    guessed: int
    breaks: int
    compared: int
    missed_by_chance: int
    check_failures: int

    @property
    def hit_rate(self) -> float | None: ...


def price_of(loss: Loss) -> str:
    """In money, else in a local server's seconds, else in tokens."""
    if loss.lost_usd:
        return money(loss.lost_usd, loss.lost_exactly)
    if loss.lost_seconds:
        return duration(loss.lost_seconds, loss.lost_exactly)
    return tokens(loss.lost_tokens, loss.lost_exactly)


def is_guessed(totals: Counts) -> bool:
    """Whether every request went to a model that may have no cache, and none has cache counts."""
    return totals.guessed == totals.requests - totals.failed > 0


def hit_rate_of(totals: Counts) -> str:
    """With a `~` where any of it is predicted, and a `?` where nothing shows that there is a cache."""
    if is_guessed(totals):
        return "?"
    rate = percent(totals.hit_rate)
    return f"~{rate}" if totals.estimated else rate


def health_of(totals: Counts) -> Health:
    """What may be claimed of these requests. Only `healthy` is an all-clear."""
    if totals.breaks:
        return "breaks"
    if totals.check_failures:
        return "small_edits"
    if totals.requests == totals.failed:
        return "unanswered"
    if not totals.compared:
        return "uncompared"
    if totals.missed_by_chance == totals.compared:
        return "missed"
    return "unknown" if is_guessed(totals) else "healthy"


def health_words(totals: Counts) -> str:
    """The claim of `health_of`, in lower case."""
    health = health_of(totals)
    if health == "unanswered":
        return "every request failed" if totals.failed else "no request has been answered"
    if health == "uncompared":
        return "nothing to compare"
    if health == "missed":
        return "a shared prefix missed, perhaps by chance"
    if health == "unknown":
        return "cache unknown, no costly edit"
    if health == "small_edits":
        return f"{counted(totals.check_failures, 'edit')} at next to no loss"
    words = counted(totals.breaks, "break") if totals.breaks else "no breaks"
    return f"{words} predicted" if totals.estimated == totals.requests - totals.failed else words


def bar_cells(parts: Sequence[int], scale: int, width: int) -> list[int]:
    """The cells of each part, where `scale` tokens fill the width. No part that is there gets less than one."""
    whole = max(scale, sum(parts))
    cells = [max(round(part * width / whole), 1) if part > 0 else 0 for part in parts]
    cells[cells.index(max(cells))] -= max(sum(cells) - width, 0)
    return cells
