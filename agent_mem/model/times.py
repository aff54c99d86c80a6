"""Parses and formats times. They are held as milliseconds since 1970, and written in UTC."""

from datetime import UTC, datetime, timedelta

from agent_mem.errors import AmemError

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)


def from_iso(text: str) -> int:
    """Parses an ISO 8601 date or time, or raises ValueError. A time without a zone is in UTC."""
    moment = datetime.fromisoformat(text)
    if not 1000 <= moment.year <= 9000:
        raise ValueError(text)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - _EPOCH) // _MILLISECOND


def parse_moment(text: str, *, end_of_day: bool = False) -> int:
    """Parses a time that a user typed. With `end_of_day`, a date alone means the last millisecond of that day."""
    text = text.strip().removesuffix(" UTC")
    try:
        moment = from_iso(text)
    except ValueError:
        raise AmemError(
            f'"{text}" is not a date.',
            "Write it as 2026-03-06 or 2026-03-06T09:45 (UTC unless it has a zone).",
        ) from None
    return moment + DAY - 1 if end_of_day and len(text) <= len("2026-03-06") else moment


def to_datetime(moment: int) -> datetime:
    return _EPOCH + moment * _MILLISECOND


def iso(moment: int) -> str:
    return to_datetime(moment).isoformat(timespec="milliseconds" if moment % 1000 else "seconds") + "Z"


def day(moment: int) -> str:
    """Formats a time as `2026-03-06`."""
    return to_datetime(moment).date().isoformat()


def minute(moment: int) -> str:
    """Formats a time as `2026-03-06 09:45`."""
    return to_datetime(moment).isoformat(" ", "minutes")


def age(moment: int, now: int) -> str:
    """Formats the time since `moment` in short form, such as `5m`, `3d` or `2y`."""
    elapsed = max(0, now - moment)
    for unit, span, at_least in (("y", 365 * DAY, 2), ("mo", 30 * DAY, 2), ("d", DAY, 1), ("h", HOUR, 1)):
        if elapsed >= span * at_least:
            return f"{elapsed // span}{unit}"
    return f"{elapsed // MINUTE}m"
