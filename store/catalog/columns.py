"""The columns of a task and of a call, as `ls`, `usage` and SQL give them."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from slowtui.store.base.jsontext import Json
from slowtui.store.base.times import in_utc
from slowtui.store.derive.usage import PricedCall
from slowtui.store.model.call import Totals

T = TypeVar("T")


class ColumnType(NamedTuple):
    declaration: str
    """SQLite compares a value with a column only after it has converted it to this type."""
    stored: Callable[[Any], Any] | None = None
    """How a known value is written in SQL, if not as it is."""


TEXT = ColumnType("TEXT")
INTEGER = ColumnType("INTEGER")
REAL = ColumnType("REAL")
AS_STORED = ColumnType("")
LIST = ColumnType("TEXT", partial(json.dumps, ensure_ascii=False))
TIME = ColumnType("TEXT COLLATE by_time", in_utc)
ANSWER = ColumnType("TEXT COLLATE by_number")
"""Text that is often a number, and then compares as one."""


class Column(NamedTuple, Generic[T]):
    name: str
    type: ColumnType
    meaning: str
    value: Callable[[T], Any]


def as_json(columns: Sequence[Column[T]], thing: T) -> Json:
    return {column.name: column.value(thing) for column in columns}


CALL_COLUMNS: list[Column[PricedCall]] = [
    Column("stage", TEXT, "round 0, vote, analysis: brief and so on", lambda call: call.stage),
    Column("agent", TEXT, "agent 1, voter 2 or analyst", lambda call: call.caller),
    Column("provider", TEXT, "As recorded", lambda call: call.provider),
    Column("model", TEXT, "As recorded", lambda call: call.model),
    Column("input_tokens", INTEGER, "Cached and written ones included", lambda call: call.input),
    Column(
        "output_tokens", INTEGER, "Reasoning included, unless it is apart", lambda call: call.output
    ),
    Column("total_tokens", INTEGER, "As reported, or input plus output", lambda call: call.total),
    Column("reasoning_tokens", INTEGER, "As reported", lambda call: call.reasoning),
    Column(
        "cached_input_tokens", INTEGER, "Read from the provider's cache", lambda call: call.cached
    ),
    Column("cache_write_tokens", INTEGER, "Written to it", lambda call: call.written),
    Column("duration_seconds", REAL, "Retry waits included", lambda call: call.seconds),
    Column("cost_usd", REAL, "Estimated", lambda call: call.cost),
    Column("started_at", TIME, "In ISO 8601. SQL gives it in UTC", lambda call: call.started_at),
    Column(
        "reasoning_apart",
        INTEGER,
        "Reported outside output",
        lambda call: bool(call.reasoning_apart),
    ),
    Column(
        "record_id", TEXT, "Its proposal, vote or analysis", lambda call: call.record_id or None
    ),
    Column("round", INTEGER, "Null for the analyst", lambda call: call.round),
]

SUBTOTAL_COLUMNS: list[Column[Totals]] = [
    Column("calls", INTEGER, "Calls", lambda totals: totals.calls),
    Column("input_tokens", INTEGER, "Summed", lambda totals: totals.input),
    Column("output_tokens", INTEGER, "Summed", lambda totals: totals.output),
    Column("total_tokens", INTEGER, "Summed", lambda totals: totals.tokens),
    Column("reasoning_tokens", INTEGER, "Summed", lambda totals: totals.reasoning),
    Column("cached_input_tokens", INTEGER, "Summed", lambda totals: totals.cached),
    Column("cache_write_tokens", INTEGER, "Summed", lambda totals: totals.written),
    Column("duration_seconds", REAL, "Summed, as for a call", lambda totals: totals.summed_seconds),
    Column(
        "wall_seconds", REAL, "Each task's wall time, added up", lambda totals: totals.wall_seconds
    ),
    Column("cost_usd", REAL, "Estimated", lambda totals: totals.cost),
    Column(
        "unreported_calls", INTEGER, "Calls that the tokens lack", lambda totals: totals.unreported
    ),
    Column("unpriced_calls", INTEGER, "Calls that the cost lacks", lambda totals: totals.unpriced),
]
