"""Numbers as people read them. An estimate carries a `~`."""

_TIME_UNITS = ((86400, "d", 3600), (3600, "h", 60), (60, "m", 1))


def tokens(count: int, exact: bool = True) -> str:
    text = str(count) if abs(count) < 1000 else f"{count / 1e3:.1f}k" if abs(count) < 999_950 else f"{count / 1e6:.2f}M"
    return text if exact else f"~{text}"


def money(dollars: float | None, exact: bool = True) -> str:
    if dollars is None:
        return "unpriced"
    sign, size = "-" * (dollars < 0), abs(dollars)
    if 0 < size < 0.0005:
        return f"{sign}<$0.001"
    return "~" * (not exact) + (f"{sign}${size:.3f}" if 0 < size < 0.1 else f"{sign}${size:,.2f}")


def duration(seconds: float, exact: bool = True) -> str:
    if not exact:
        return f"~{duration(seconds)}"
    whole = int(seconds)
    if whole < 60:
        return f"{seconds:.1f}s" if seconds < 10 and seconds != whole else f"{whole}s"
    larger, unit, smaller = next(step for step in _TIME_UNITS if whole >= step[0])
    rest = whole % larger // smaller
    return f"{whole // larger}{unit}" + (f"{rest:02}" + "h" * (unit == "d") if rest else "")


def percent(share: float | None) -> str:
    """Never rounds a loss up to 100%."""
    return "–" if share is None else f"{min(share, 0.99) if share < 1 else 1:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
