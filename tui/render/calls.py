"""Calls and their subtotals: the last tab, and `usage`."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.derive.usage import Call, add_up, group_calls, known_sum, timeline
from slowtui.store.formats.slow_thinker.rules import instant
from slowtui.store.model.summary import Totals
from slowtui.store.reports import units
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import Part, facts, line, wrap
from slowtui.tui.render import palette, times
from slowtui.tui.render.records import model_facts, other_fields

# Title, field, and how readily the column gives up its room.
_COUNTS = (
    ("input", "input_tokens", 1),
    ("output", "output_tokens", 1),
    ("reason", "reasoning_tokens", 4),
    ("cached", "cached_input_tokens", 4),
    ("written", "cache_write_tokens", 5),
    ("total", "total_tokens", 0),
)
_APART = "† Reasoning was reported outside output, and is billed as output."

Subtotal = tuple[str, Sequence[Call], Totals]


def call_columns() -> dict[str, Column[Call]]:
    def counted(title: str, name: str, optional: int) -> Column[Call]:
        def value(call: Call) -> int | None:
            return call.usage.count(name)

        return Column(title, lambda call: _count(value(call)), True, None, optional, order=value)

    return {
        "stage": Column("stage", _stage, least=12, order=lambda call: call.stage),
        "agent": Column("agent", _agent, least=8, order=lambda call: call.agent),
        "model": Column("model", _model, least=10, optional=6, order=_model),
        **{title: counted(title, name, optional) for title, name, optional in _COUNTS},
        "time": Column(
            "time",
            lambda call: units.duration(call.info.duration_seconds),
            right=True,
            order=lambda call: call.info.duration_seconds,
        ),
        "start": Column(
            f"start ({times.zone_name()})",
            lambda call: (times.short_time(call.info.started_at, "%H:%M:%S"), "dim"),
            right=True,
            optional=7,
            order=lambda call: call.info.started_at and instant(call.info.started_at),
        ),
        "cost": Column("cost", _cost, right=True, order=lambda call: call.cost),
    }


def timeline_column(calls: Sequence[Call], length: int) -> Column[Call]:
    intervals = timeline(calls)
    end = max((finish for _, finish in intervals.values()), default=0)

    def cell(call: Call) -> Part:
        if call not in intervals:
            return "not timed", "dim"
        first, last = (int(seconds / (end or 1) * (length - 1)) for seconds in intervals[call])
        return line(" " * first, ("━" * max(last - first, 1), _style(call) or "dim"))

    scale = units.duration(end if intervals else None)
    return Column(
        f"0 {scale:─>{max(length - 2, 0)}}".replace("─" + scale, " " + scale), cell, width=length
    )


def subtotals(calls: Sequence[Call], by: str, width: int) -> Iterator[Text]:
    groups = list(group_calls(calls, by).items())
    analyst = [call for call in calls if call.by_analyst]
    if analyst and by in ("model", "task"):
        council = [call for call in calls if not call.by_analyst]
        groups += [("all council", council), ("all analyst", analyst)]
    rows = [(name, group, add_up(group)) for name, group in [("total", list(calls)), *groups]]

    def summed(name: str, row: Subtotal) -> Text:
        counts = [call.usage.count(name) for call in row[1]]
        total = known_sum(counts) or (None if None in counts else 0)
        return line("≥" * (total is not None and None in counts), _count(total))

    columns: list[Column[Subtotal]] = [
        Column(by, lambda row: (row[0], "bold" * (row is rows[0])), least=12),
        Column("calls", lambda row: str(row[2].calls), right=True),
        *(Column(t, partial(summed, name), True, None, optional) for t, name, optional in _COUNTS),
        Column("summed", lambda row: units.summed_time(row[2]), right=True),
        Column("wall", lambda row: units.wall_time(row[2].wall_seconds), right=True),
        Column("cost", lambda row: units.short_cost(row[2]), right=True),
    ]
    yield from table(columns, rows, width).lines(rows)
    if (total := rows[0][2]).unpriced:
        lacking = (
            f"The cost lacks {total.unpriced:,} of {total.calls:,} calls: no price or no usage."
        )
        yield from wrap((lacking, palette.WARNING), width)
    if by != "stage":
        yield from wrap(
            ("Wall time runs from a group's first start to its last finish.", "dim"), width
        )
    if any(call.usage.reasoning_apart for call in calls):
        yield from wrap((_APART, "dim"), width)


def call_details(call: Call, width: int) -> Iterator[Text]:
    counts = [f"{units.count(call.usage.count(name))} {title}" for title, name, _ in _COUNTS]
    pairs = [
        ("tokens", ", ".join(counts) if call.usage.reported else "not reported"),
        ("started", times.full_time(call.info.started_at)),
        *model_facts(call.llm),
        ("finished", times.full_time(call.info.finished_at)),
        (
            "note",
            (call.usage.inconsistency or _APART * call.usage.reasoning_apart, palette.WARNING),
        ),
    ]
    yield from facts(pairs, width)
    yield from other_fields(width, call.info)


def _count(number: int | None) -> Part:
    return units.count(number), "" if number else "dim"


def _cost(call: Call) -> Part:
    return "†" * call.usage.reasoning_apart + units.dollars(call.cost)


def _stage(call: Call) -> str:
    """The next column already says that it is the analyst's."""
    return call.stage.removeprefix("analysis: ")


def _model(call: Call) -> str:
    return call.llm.model or "unknown"


def _agent(call: Call) -> Part:
    return call.agent, _style(call)


def _style(call: Call) -> str:
    return palette.agent_style(call.proposer) if call.proposer else ""
