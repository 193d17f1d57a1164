"""Timestamps, however a log spells them."""

from datetime import UTC, datetime

# No real time is later, so a larger number is in a smaller unit.
_YEAR_5138 = 1e11


def seconds(value: object) -> float | None:
    """Epoch seconds from ISO 8601, an HTTP date, or an epoch number in any unit. No offset means UTC.

    A date that no clock shows, such as in the year 1 or 9999, stands for a time that was never set.
    """
    if value is None or value == "":
        return None
    if isinstance(value, str):
        try:
            when = datetime.fromisoformat(value)
        except ValueError:
            return _other_spelling(value.strip())
        time = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
        return time if 0 <= time < _YEAR_5138 else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < _YEAR_5138 * 1e9:
        raise ValueError("the timestamp is neither a date nor an epoch time")
    while value >= _YEAR_5138:
        value /= 1000
    return float(value)


def _other_spelling(text: str) -> float | None:
    from email.utils import parsedate_to_datetime

    if text.replace(".", "", 1).isdecimal():
        return seconds(float(text))
    try:
        is_http_date = text[:1].isalpha()
        when = parsedate_to_datetime(text) if is_http_date else datetime.fromisoformat(_iso(text))
    except ValueError:
        raise ValueError(f"the timestamp {text[:40]!r} is not ISO 8601, such as 2026-12-01T09:00:00Z") from None
    return seconds(when.isoformat())


def _iso(text: str) -> str:
    return text.upper().replace(" UTC", "Z").replace("/", "-").replace(" +", "+").replace(" -", "-")
