"""One row of the benchmark's table."""

from typing import NamedTuple

HEADING = f"{'work':<46}{'figure':>10} {'':<11}{'seconds':>8}{'peak MB':>9}  target"


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    target: float | None = None
    seconds: float | None = None
    megabytes: float | None = None
    most_megabytes: float | None = None

    def __str__(self):
        limits = [(self.value, self.target, ""), (self.megabytes, self.most_megabytes, " MB")]
        targets = [f"{most:g}{unit} {'met' if got <= most else 'MISSED'}" for got, most, unit in limits if most]
        seconds = "" if self.seconds is None else f"{self.seconds:.2f}"
        memory = "" if self.megabytes is None else f"{self.megabytes:.0f}"
        return (
            f"{self.work:<46}{self.value:>10.2f} {self.unit:<11}{seconds:>8}{memory:>9}  {', '.join(targets)}".rstrip()
        )
