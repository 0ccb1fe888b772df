"""Times as they are stored, with or without a zone."""

from datetime import UTC, datetime
from typing import Any


def parse_time(value: Any) -> datetime | None:
    """An ISO 8601 time, or None for anything else. One without a zone stays without one."""
    if not isinstance(value, str):
        return None
    try:
        time = datetime.fromisoformat(value.strip().upper())
    except ValueError:
        return None
    return time if 1900 <= time.year < 3000 else None


def aware(time: datetime) -> datetime:
    """The time with a zone. One that has none is taken as UTC."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def in_utc(text: str) -> str:
    """An ISO 8601 time, moved to UTC if it has a zone. Any other text stays as it is."""
    time = parse_time(text)
    if time is None:
        return text
    return (time.astimezone(UTC) if time.tzinfo else time).isoformat()


def instant(time: datetime | None) -> float:
    """Seconds since 1970, to sort by. An unknown time comes before all others."""
    return float("-inf") if time is None else aware(time).timestamp()
