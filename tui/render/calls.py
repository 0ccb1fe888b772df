"""Calls and their subtotals: the last tab, and `usage`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.times import parse_time
from slowtui.store.derive.usage import (
    PricedCall,
    Subtotal,
    combine,
    totals_by_name,
)
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Totals
from slowtui.store.output import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import Legend, Part, bar, line, wrap
from slowtui.tui.render.names import agent_style


class Count(NamedTuple):
    """One kind of tokens, as a column."""

    title: str
    of_call: Callable[[PricedCall], int | None]
    of_totals: Callable[[Totals], int | None]
    lacking: Callable[[Totals], int | None]
    """The number of calls that the sum lacks."""
    priority: int


class _Row(NamedTuple):
    name: str
    totals: Totals


COUNTS = (
    Count("input", lambda c: c.input, lambda t: t.input, lambda t: t.without_input, 1),
    Count("output", lambda c: c.output, lambda t: t.output, lambda t: t.without_output, 1),
    Count("reason", lambda c: c.reasoning, lambda t: t.reasoning, lambda t: t.without_reasoning, 4),
    Count("cached", lambda c: c.cached, lambda t: t.cached, lambda t: t.without_cached, 4),
    Count("written", lambda c: c.written, lambda t: t.written, lambda t: t.without_written, 5),
    Count("total", lambda c: c.total, lambda t: t.tokens, lambda t: t.unreported, 0),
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


def call_columns() -> dict[str, Column[PricedCall]]:
    def counted(count: Count) -> Column[PricedCall]:
        return Column(
            count.title,
            lambda call: _count(count.of_call(call)),
            right=True,
            priority=count.priority,
            order=count.of_call,
        )

    return {
        "stage": Column(
            "stage", _stage, min_width=12, is_name=True, stays=True, order=lambda call: call.stage
        ),
        "agent": Column(
            "agent", caller, min_width=8, is_name=True, stays=True, order=lambda call: call.caller
        ),
        "model": Column("model", _model, min_width=14, is_name=True, priority=6, order=_model),
        **{count.title: counted(count) for count in COUNTS},
        "time": Column(
            "time",
            lambda call: units.duration(call.seconds),
            right=True,
            order=lambda call: call.seconds,
        ),
        "start": Column(
            f"start ({units.zone_name()})",
            lambda call: (units.short_time(parse_time(call.started_at), "%H:%M:%S"), "dim"),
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
    rows = [_Row("total", total), *map(_Row._make, totals_by_name(parts, by).items())]
    if by in ("model", "task") and any(part.by_analyst for part in parts):
        for name, by_analyst in (("all council", False), ("all analyst", True)):
            own = [part.totals for part in whole if part.by_analyst == by_analyst]
            rows.append(_Row(name, combine(own)))
    columns: list[Column[_Row]] = [
        Column(
            by, lambda row: (row.name, "bold" if row is rows[0] else ""), min_width=12, is_name=True
        ),
        Column("calls", lambda row: units.count(row.totals.calls), right=True),
        *(
            Column(count.title, partial(_summed, count), right=True, priority=count.priority)
            for count in COUNTS
        ),
        Column("summed", lambda row: units.summed_time(row.totals), right=True),
        Column("wall", lambda row: units.wall_time(row.totals.wall_seconds), right=True),
        Column("cost", lambda row: units.short_cost(row.totals), right=True),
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


def _summed(count: Count, row: _Row) -> Text:
    """A sum of nothing but zeros says nothing, if some calls are missing from it."""
    total = count.of_totals(row.totals)
    if count.lacking(row.totals):
        return line("≥" if total else "", _count(total or None))
    return line(_count(total or 0))


def _share_of_cost(whole: float, row: _Row) -> Part:
    cost = row.totals.cost
    return "" if cost is None else bar(cost / whole, _SHARE_BAR, styles.CODE)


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
