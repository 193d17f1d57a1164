"""Numbers as people read them. An estimate carries a `~`."""

_TIME_UNITS = ((86400, "d", 3600), (3600, "h", 60), (60, "m", 1))


def tokens(count: int, exact: bool = True) -> str:
    if not exact:
        return f"~{tokens(count)}"
    if abs(count) < 1000:
        return str(count)
    # From here on it would round to 1000.0k.
    return f"{count / 1e3:.1f}k" if abs(count) < 999_950 else f"{count / 1e6:.2f}M"


def money(dollars: float | None, exact: bool = True) -> str:
    if dollars is None:
        return "unpriced"
    sign = "-" if dollars < 0 else ""
    size = abs(dollars)
    if 0 < size < 0.0005:
        return f"{sign}<$0.001"
    amount = f"{sign}${size:.3f}" if 0 < size < 0.1 else f"{sign}${size:,.2f}"
    return amount if exact else f"~{amount}"


def duration(seconds: float, exact: bool = True) -> str:
    if not exact:
        return f"~{duration(seconds)}"
    whole = int(seconds)
    if whole < 60:
        return f"{seconds:.1f}s" if seconds < 10 and seconds != whole else f"{whole}s"
    larger, unit, smaller = next(step for step in _TIME_UNITS if whole >= step[0])
    rest = whole % larger // smaller
    if not rest:
        return f"{whole // larger}{unit}"
    return f"{whole // larger}{unit}{rest:02}" + ("h" if unit == "d" else "")


def percent(share: float | None) -> str:
    """Never rounds a loss up to 100%."""
    if share is None:
        return "–"
    return f"{min(share, 0.99):.0%}" if share < 1 else "100%"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
