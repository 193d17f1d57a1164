"""A comparison as Markdown that also reads well as it is."""

from collections.abc import Iterator

from inspector.tracker.reports import Comparison, Figure, Measure, Run, Unit, compare, markdown_code, markdown_table
from inspector.tracker.text import counted, money


def comparison_markdown(old: Run, new: Run, old_name: str, new_name: str) -> str:
    comparison = compare(old, new)
    notes = [f"- Old: {markdown_code(old_name)}", f"- New: {markdown_code(new_name)}", *_notes(old, new)]
    table = markdown_table(("", "Old", "New", "Difference", "%"), map(_cells, comparison.measures))
    return "\n".join([*_headline(comparison), "", table, "", *notes, ""])


def _headline(comparison: Comparison) -> Iterator[str]:
    deciding, cold = comparison.deciding, comparison.deciding_from_cold
    yield f"**{deciding.name}: {_movement(deciding)}.**"
    yield f"{cold.name}: {_movement(cold)}."


def _movement(measure: Measure) -> str:
    difference, exact = measure.difference
    if not difference:
        return "unknown" if difference is None else "no change"
    share = "" if measure.relative is None else f" ({abs(measure.relative):.1%})"
    return f"{'down' if difference < 0 else 'up'} by {_written(Figure(abs(difference), exact), measure.unit)}{share}"


def _cells(measure: Measure) -> tuple[str, ...]:
    unit, difference, relative = measure.unit, measure.difference, measure.relative
    return (
        measure.name.replace(" from a cold cache", ", from cold"),
        _written(measure.old, unit),
        _written(measure.new, unit),
        "" if difference.value is None else _written(difference, unit, signed=True),
        f"{relative:+.0%}" if relative and unit != "share" else "",
    )


def _written(figure: Figure, unit: Unit, signed: bool = False) -> str:
    value = figure.value
    if value is None:
        return money(None) if unit == "dollars" else "unknown"
    share = f"{value * 100:.1f} pt" if signed else f"{value:.1%}"
    text = {"dollars": money(value), "seconds": f"{value:,.1f}s", "count": f"{value:,.0f}", "share": share}[unit]
    if signed and value > 0:
        text = f"+{text}"
    return text if figure.exact else f"~{text}"


def _notes(old: Run, new: Run) -> Iterator[str]:
    if old.cost_usd is not None or new.cost_usd is not None:
        yield "- Costs are of input only, at API prices."
    yield "- One run can warm the next: `from cold` is predicted with nothing cached."
    for name, totals in (("old", old.totals), ("new", new.totals)):
        for count, remark in (
            (totals.unpriced if totals.cost_usd is not None else 0, "with no price"),
            (totals.estimated, "with no cache counts, for which predictions stand in"),
            (totals.guessed, "to a model of no known family, which is taken to have an automatic cache"),
            (totals.failed, "that failed, with no tokens counted"),
        ):
            if count:
                yield f"- The {name} run has {counted(count, 'request')} {remark}."
