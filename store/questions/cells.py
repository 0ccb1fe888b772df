"""The cells and phrases that the questions share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from slowtui.store.base.text import plural
from slowtui.store.output import units
from slowtui.store.output.blocks import Axis, Cell, Interval, Tone, Toned

if TYPE_CHECKING:
    from slowtui.store.questions.estimates import Estimate

Unit = Callable[[float], str]
percent: Unit = units.percent
UNKNOWN = Cell(units.UNKNOWN, tone="quiet")
RATE_AXIS = Axis("rate", 0, 1, "0%", "100%")
MOST_SENTENCES = 6
FEWEST_CASES = 5
"""With fewer, a share is given as a count."""


def name(text: str, tone: Tone = "plain") -> Cell:
    return Cell(text, text.casefold(), tone)


def figure(value: float | None, unit: Unit = units.count, tone: Tone = "plain") -> Cell:
    return UNKNOWN if value is None else Cell(unit(value), value, tone)


def troubles(count: int | None) -> Cell:
    """A count of things that went wrong, which stands out unless it is 0."""
    return figure(count, tone="warning" if count else "quiet")


def rate(part: float, whole: float, *, drawn: bool = False) -> Cell:
    return share(ratio(part, whole), drawn=drawn)


def share(value: float | None, *, drawn: bool = False) -> Cell:
    return UNKNOWN if value is None else Cell(percent(value), value, share=value if drawn else None)


def share_or_count(part: float, whole: int) -> Cell:
    """One win in one seat must not read as 100%."""
    return out_of(part, whole) if whole < FEWEST_CASES else rate(part, whole)


def out_of(part: float, whole: int) -> Cell:
    """As in 17/20. It sorts by the share."""
    return Cell(f"{units.fractional(part)}/{whole:,}", part / whole) if whole else UNKNOWN


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def p_value(p: float) -> str:
    """It is never rounded across 0.05."""
    if p < 0.001:
        return "<0.001"
    if 0.0495 <= p < 0.05:
        return "<0.05"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def signed(value: float, unit: Unit) -> str:
    return f"{'−' if value < 0 else '+' if value else ''}{unit(abs(value))}"


def span(found: "Estimate | None", unit: Unit) -> Cell:
    """An estimate's interval, as in "3 to 5"."""
    if found is None or found.low is None or found.high is None:
        return UNKNOWN
    return Cell(f"{unit(found.low)} to {unit(found.high)}", found.low, "quiet")


def bracketed(found: "Estimate", unit: Unit) -> str:
    """Its interval, to follow a figure in a sentence. It is empty if there is none."""
    return "" if found.low is None else f" ({span(found, unit).text})"


def interval(found: "Estimate", reference: float | None = 0) -> Interval:
    return Interval(found.mean, found.low, found.high, reference)


def drawn(found: "Estimate | None", tone: Tone = "plain", reference: float | None = 0) -> Cell:
    """An estimate and its interval, as a picture on the grid's axis."""
    return Cell("", found.mean, tone, interval=interval(found, reference)) if found else Cell()


def axis_around(intervals: Iterable[Interval], title: str, unit: Unit) -> Axis:
    ends = [end for interval in intervals for end in interval if end is not None] or [0]
    return Axis(title, min(ends), max(ends), unit(min(ends)), unit(max(ends)))


def left_out(reasons: Counter[str], total: int) -> list[Toned]:
    """A sentence on the tasks that take no part, if there are any."""
    if not reasons.total():
        return []
    parts = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common() if count)
    return [Toned(f"Left out {reasons.total():,} of {plural(total, 'task')}: {parts}.", "quiet")]


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def mixing(conditions: Sequence[str]) -> Toned:
    """A sentence on what varies among tasks that are taken for repeats."""
    return Toned(f"Tasks that differ in {listed(conditions)} count as repeats.", "warning")


def at_most(findings: list[Toned], noun: str) -> list[Toned]:
    """The first few sentences. The table has them all."""
    if len(findings) <= MOST_SENTENCES:
        return findings
    rest = plural(len(findings) - MOST_SENTENCES + 1, f"more {noun}")
    return [*findings[: MOST_SENTENCES - 1], Toned(f"The table has {rest}.", "quiet")]
