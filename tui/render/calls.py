"""Calls and their subtotals: the last tab, and `usage`."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from rich.text import Text

from slowtui.store.base.times import parse_time
from slowtui.store.derive.usage import (
    PricedCall,
    Subtotal,
    combine,
    totals_by_name,
)
from slowtui.store.model.agent import Agent
from slowtui.store.model.totals import Totals
from slowtui.store.reports import times, units
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import Legend, Part, bar, line, wrap
from slowtui.tui.render.names import agent_style

# Each count's title, its field in a call, its sum and what that lacks, and its priority.
COUNTS = (
    ("input", "input", "input", "without_input", 1),
    ("output", "output", "output", "without_output", 1),
    ("reason", "reasoning", "reasoning", "without_reasoning", 4),
    ("cached", "cached", "cached", "without_cached", 4),
    ("written", "written", "written", "without_written", 5),
    ("total", "total", "tokens", "unreported", 0),
)
APART = "† Reasoning was reported outside output, and is billed as output."
CALLS_LEGEND: Legend = {
    "reason": "Reasoning tokens, which are part of the output",
    "cached": "Input tokens that were read from the provider's cache",
    "written": "Input tokens that were written to that cache",
    "summed, wall": "The calls' times added up; the time from first start to last finish",
    "≥": "A total that lacks some calls. Costs are estimates",
    "†": APART.removeprefix("† ").removesuffix("."),
}
_SHARE_BAR = 30

_Row = tuple[str, Totals]


def call_columns() -> dict[str, Column[PricedCall]]:
    def counted(title: str, field: str, priority: int) -> Column[PricedCall]:
        value = attrgetter(field)
        return Column(
            title, lambda call: _count(value(call)), right=True, priority=priority, order=value
        )

    return {
        "stage": Column("stage", _stage, min_width=12, is_name=True, order=lambda call: call.stage),
        "agent": Column("agent", caller, min_width=8, is_name=True, order=lambda call: call.caller),
        "model": Column("model", _model, min_width=14, is_name=True, priority=6, order=_model),
        **{title: counted(title, field, priority) for title, field, _, _, priority in COUNTS},
        "time": Column(
            "time",
            lambda call: units.duration(call.seconds),
            right=True,
            order=lambda call: call.seconds,
        ),
        "start": Column(
            f"start ({times.zone_name()})",
            lambda call: (times.short_time(parse_time(call.started_at), "%H:%M:%S"), "dim"),
            right=True,
            priority=7,
            order=lambda call: call.started_at and call.priced_at,
        ),
        "cost": Column("cost", _cost, right=True, order=lambda call: call.cost),
    }


def subtotal_lines(
    parts: Sequence[Subtotal],
    by: str,
    width: int,
    *,
    whole: Sequence[Subtotal],
    tasks: int = 1,
    with_shares: bool = False,
) -> Iterator[Text]:
    """`whole` is the same calls by task. Groups overlap in time, so theirs would not add up."""
    total = combine([part.totals for part in whole])
    rows = [("total", total), *totals_by_name(parts, by).items()]
    if by in ("model", "task") and any(part.by_analyst for part in parts):
        for name, by_analyst in (("all council", False), ("all analyst", True)):
            rows.append((name, combine([p.totals for p in whole if p.by_analyst == by_analyst])))
    columns: list[Column[_Row]] = [
        Column(
            by, lambda row: (row[0], "bold" if row is rows[0] else ""), min_width=12, is_name=True
        ),
        Column("calls", lambda row: units.count(row[1].calls), right=True),
        *(
            Column(title, partial(_summed, field, lacking), right=True, priority=priority)
            for title, _, field, lacking, priority in COUNTS
        ),
        Column("summed", lambda row: units.summed_time(row[1]), right=True),
        Column("wall", lambda row: units.wall_time(row[1].wall_seconds), right=True),
        Column("cost", lambda row: units.short_cost(row[1]), right=True),
    ]
    if total.cost and with_shares:
        columns.append(Column("share of the cost", partial(_share_of_cost, total.cost)))
    yield from table_lines(columns, rows, width)
    for note in _notes(total, by, tasks):
        yield from wrap(note, width)


def _notes(total: Totals, by: str, tasks: int) -> Iterator[Part]:
    if total.unpriced:
        lacking = f"{total.unpriced:,} of {total.calls:,} calls"
        yield f"The cost lacks {lacking}: no price or no usage.", styles.WARNING
    if tasks > 1:
        yield "Wall time is a group's first start to its last finish in each task, added up.", "dim"
    elif by != "stage":
        yield (
            "Wall time is a group's first start to its last finish, with each analysis apart.",
            "dim",
        )
    if total.reasoning_apart:
        yield APART, "dim"


def _summed(field: str, lacking_field: str, row: _Row) -> Text:
    """A sum of nothing but zeros says nothing, if some calls are missing from it."""
    total, lacking = getattr(row[1], field), getattr(row[1], lacking_field)
    if lacking:
        return line("≥" if total else "", _count(total or None))
    return line(_count(total or 0))


def _share_of_cost(whole: float, row: _Row) -> Part:
    return "" if row[1].cost is None else bar(row[1].cost / whole, _SHARE_BAR, styles.CODE)


def _count(number: int | None) -> Part:
    return units.count(number), "" if number else "dim"


def _cost(call: PricedCall) -> Part:
    return f"†{units.dollars(call.cost)}" if call.reasoning_apart else units.dollars(call.cost)


def _stage(call: PricedCall) -> str:
    """The next column already says that it is the analyst's."""
    return call.stage.removeprefix("analysis: ")


def _model(call: PricedCall) -> str:
    return call.model or "unknown"


def caller(call: PricedCall) -> tuple[str, str]:
    """Who made a call, and in which colour."""
    if call.role != "agent":
        return call.caller, ""
    number = call.caller.removeprefix("agent ")
    return call.caller, agent_style(
        Agent(int(number)) if number.isdecimal() else Agent(label=call.caller)
    )
