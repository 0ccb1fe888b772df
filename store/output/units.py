"""Figures and times in words. Unknown is never zero, and a partial total says what it lacks."""

from __future__ import annotations

import time
from datetime import datetime
from typing import TYPE_CHECKING

from slowtui.store.base.text import plural
from slowtui.store.model.call import Totals

if TYPE_CHECKING:
    from slowtui.store.model.head import Format, State
    from slowtui.store.model.records import Proposal
    from slowtui.store.model.summary import Summary

UNKNOWN = "–"
NOT_RECORDED = "not recorded"
STATE_MARKS = {"complete": "✓", "failed": "✗", "unfinished": "◐"}
CORRECTNESS = {True: "✓ correct", False: "✗ incorrect"}


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    if 0 < amount < 0.00005:
        return "<$.0001"
    return (
        f"${amount:,.2f}"
        if amount >= 0.0995 or not amount
        else f"${amount:.{3 + (amount < 0.00995)}f}"
    )


def count(number: float | None) -> str:
    return UNKNOWN if number is None else f"{number:,.0f}"


def fractional(count: float) -> str:
    """A count, which a tie or a shared ballot may have made fractional."""
    return f"{count:,.1f}".removesuffix(".0")


def percent(share: float) -> str:
    """Only none reads as 0%, and only all as 100%, give or take the error of adding floats."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < round(share, 9) < 1 else text


def short_count(number: float | None) -> str:
    if number is None or number < 1000:
        return count(number)
    scaled, unit = (number / 1e6, "M") if number >= 999_500 else (number / 1e3, "k")
    return f"{scaled:,.{int(scaled < 99.95)}f}{unit}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 59.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def wall_time(seconds: float | None) -> str:
    """It comes from times that are recorded to the second."""
    return f"{seconds:.0f}s" if seconds is not None and seconds < 59.5 else duration(seconds)


def age(seconds: float) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit} ago"
    return "under a minute ago"


def short_cost(totals: Totals) -> str:
    return at_least(dollars(totals.cost), totals.unpriced)


def short_tokens(totals: Totals) -> str:
    return at_least(short_count(totals.tokens), totals.unreported)


def summed_time(totals: Totals) -> str:
    return at_least(duration(totals.summed_seconds), totals.untimed)


def cost_in_words(totals: Totals) -> str:
    if totals.calls is None:
        return NOT_RECORDED
    if totals.cost is None:
        return "unknown"
    lacking = f", {totals.unpriced} of {plural(totals.calls or 0, 'call')} unpriced"
    return f"{short_cost(totals)} (estimated{lacking if totals.unpriced else ''})"


def tokens_in_words(totals: Totals) -> str:
    if totals.calls is None:
        return NOT_RECORDED
    if totals.tokens is None:
        return "not reported"
    if totals.unreported:
        return f"≥{count(totals.tokens)} ({totals.unreported} of {totals.calls} calls unreported)"
    return count(totals.tokens)


def time_in_words(totals: Totals) -> str:
    if totals.calls is None:
        return NOT_RECORDED if totals.wall_seconds is None else wall_time(totals.wall_seconds)
    if totals.wall_seconds is None and totals.summed_seconds is None:
        return "not reported"
    return f"{wall_time(totals.wall_seconds)} wall, {summed_time(totals)} summed"


def at_least(figure: str, lacking: int) -> str:
    return f"≥{figure}" if lacking and figure != UNKNOWN else figure


def problem_counts(damage: int, notes: int) -> str:
    return (f"✗{damage}" if damage else "") + (f"!{notes}" if notes else "")


def status_in_words(status: str, state: State) -> str:
    return f"{STATE_MARKS[state]} {status or 'unknown'}"


def progress_in_words(task: Summary) -> str:
    """An unfinished task has no heartbeat, so it says how far it came, and when."""
    written = last_write(task.last_write) if task.state == "unfinished" else ""
    return ", ".join(filter(None, (task.progress, written)))


def council_in_words(task: Summary) -> str:
    counts = ((task.agents, "agent"), (task.rounds, "round"), (task.voters, "voter"))
    council = [plural(count, noun) for count, noun in counts if count]
    if task.analyses and not task.format.blind:
        council.append(plural(task.analyses, "analysis", "analyses"))
    return ", ".join(council)


def models_in_words(task: Summary) -> str:
    is_unrecorded = task.agents and not (task.format.has_usage or task.format.blind)
    return ", ".join(task.models or ()) or (absence(task.format) if is_unrecorded else "")


def absence(format_: Format) -> str:
    """The words for a missing model or truth. A log may hold what its mapping does not read."""
    return "not mapped" if format_.name == "mapped" else NOT_RECORDED


def size_of(proposal: Proposal, *, has_plans: bool) -> str:
    """A proposal's size in steps or, for free text, in words."""
    if proposal.step_damage:
        return "damaged"
    if proposal.failure:
        return "failed"
    if proposal.text:
        return plural(len(proposal.text.split()), "word")
    return plural(len(proposal.steps), "step") if has_plans else "empty"


def zone_name() -> str:
    return "/".join(dict.fromkeys(time.tzname))


def short_time(when: datetime | None, form: str = "%Y-%m-%d %H:%M") -> str:
    """A time for a column headed with `zone_name`. A star marks one stored without a zone."""
    if when is None:
        return UNKNOWN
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
    return f"last write {age(seconds) if when.tzinfo and seconds > -60 else full_time(when)}"
