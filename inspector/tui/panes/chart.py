"""A conversation's hit rate over time, as columns."""

from collections.abc import Sequence

from inspector.tracker.reports import over_time
from inspector.tracker.verdicts import Verdict
from inspector.tui.kit import Line, spread
from inspector.tui.panes.labels import local_time

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS = ("100% ┤", "     │", " 50% ┤", "     │", "  0% ┤")
WIDEST_COLUMN = 4


def hit_chart(verdicts: Sequence[Verdict], width: int) -> list[Line]:
    """A column that holds a break has a cross under it."""
    room = max(width - len(_AXIS[0]), 1)
    if len(runs := over_time(verdicts, room)) < 2:
        return []
    rates = [run.hit_rate for run in runs]
    step = min(room // len(rates), WIDEST_COLUMN)
    gap = " " * (step > 1)
    broken = {i for i, run in enumerate(runs) if run.breaks}
    heights = [0 if rate is None else max(round(rate * 8 * len(_AXIS)), 1) for rate in rates]
    lines: list[Line] = []
    for row, label in enumerate(_AXIS):
        floor = 8 * (len(_AXIS) - 1 - row)
        blocks = (_EIGHTHS[min(max(height - floor, 0), 8)] * (step - len(gap)) + gap for height in heights)
        lines.append([(label, "dim"), *((block, "bad" if i in broken else "good") for i, block in enumerate(blocks))])
    indent = " " * len(_AXIS[0])
    if broken:
        crosses = "".join(("✕" * (i in broken)).center(step - len(gap)) + gap for i in range(len(rates)))
        lines.append([(indent + crosses, "alarm")])
    first, last = (f"#{each.number} {local_time(each.request.time, '%H:%M')}" for each in (verdicts[0], verdicts[-1]))
    span = max(step * len(rates) - len(gap), len(first) + len(last) + 2)
    return [*lines, [(indent, "text"), *spread([(first, "dim")], [(last, "dim")], span)]]
