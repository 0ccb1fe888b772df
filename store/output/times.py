"""Times with a zone are shown in the local one, which is named. Others are shown as written."""

import time
from datetime import datetime

from slowtui.store.output import units


def zone_name() -> str:
    return "/".join(dict.fromkeys(time.tzname))


def short_time(when: datetime | None, form: str = "%Y-%m-%d %H:%M") -> str:
    """A time for a column headed with `zone_name`. A star marks one stored without a zone."""
    if when is None:
        return units.UNKNOWN
    return f"{when.astimezone():{form}}" if when.tzinfo else f"{when:{form}}*"


def full_time(when: datetime | None) -> str:
    if when is None:
        return ""
    if when.tzinfo:
        return f"{when.astimezone():%Y-%m-%d %H:%M:%S %Z}"
    return f"{when:%Y-%m-%d %H:%M:%S} (no zone)"


def last_write(when: datetime | None) -> str:
    """An age needs a zone, and a clock that agrees with ours."""
    if when is None:
        return ""
    seconds = time.time() - when.timestamp()
    return f"last write {units.age(seconds) if when.tzinfo and seconds > -60 else full_time(when)}"
