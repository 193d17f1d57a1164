"""One measurement, and a Markdown table of several."""

from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    seconds: float | None = None
    megabytes: float | None = None
    """The peak memory of the largest process."""
    ten_times: float | None = None
    """How many times longer it takes than on a tenth of the input."""


def _number(value):
    """To two or three significant digits, as more would be noise."""
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def _cells(figure):
    space = "" if figure.unit.startswith("%") else " "
    return {
        "Work": figure.work,
        "Measured": f"{_number(figure.value)}{space}{figure.unit}",
        "Seconds": figure.seconds and _number(figure.seconds),
        "Memory": figure.megabytes and f"{figure.megabytes:,.0f} MB",
        "Ten times": figure.ten_times and f"{figure.ten_times:.1f}",
    }


def table(figures):
    """A column that no figure fills is left out."""
    rows = list(map(_cells, figures))
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    lines += [f"| {' | '.join(row[name] or '' for name in columns)} |" for row in rows]
    return "\n".join(lines) + "\n"
