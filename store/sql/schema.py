"""The tables that a query sees. `slowtui sql` and docs/sql.md list them from here."""

import json
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, get_type_hints

from slowtui.store.catalog import tables
from slowtui.store.catalog.columns import CALL_COLUMNS, TASK_COLUMNS, Column
from slowtui.store.derive.usage import PricedCall


class PublicTable(NamedTuple):
    name: str
    meaning: str
    columns: Sequence[Column[Any]]
    """All but `task_id`, which every table begins with."""
    things: Callable[[Sequence[tables.Row]], Iterable[Any]] = iter
    """From a task's rows in the catalog's table of this name, what the columns are read from."""


def _declared(row_type: type) -> list[Column[Any]]:
    """The columns of a row whose fields are annotated with their meanings."""
    hints = get_type_hints(row_type, include_extras=True).items()
    return [
        Column(name, hint.__metadata__[0], itemgetter(position))
        for position, (name, hint) in enumerate(hints)
    ]


def _as_json_text(column: Column[Any]) -> Column[Any]:
    def value(thing: Any) -> str | None:
        items = column.value(thing)
        return None if items is None else json.dumps(items, ensure_ascii=False)

    return column._replace(value=value)


TASKS = PublicTable(
    "tasks",
    "One row a task, with the keys of `ls --json`",
    [_as_json_text(c) if c.name == "models" else c for c in TASK_COLUMNS if c.name != "task_id"],
)
REVIEWS = PublicTable(
    "reviews",
    "One row a task that you have rated, tagged or annotated",
    [
        Column("rating", "From 1 to 5", lambda review: review.rating),
        _as_json_text(Column("tags", "As a JSON list", lambda review: review.tags)),
        Column("note", "As written", lambda review: review.note or None),
        Column("updated_at", "In ISO 8601", lambda r: r.updated_at and r.updated_at.isoformat()),
    ],
)
_TABLES = [
    TASKS,
    PublicTable(
        "calls",
        "One row a model call, with the keys of `usage --json`",
        CALL_COLUMNS,
        lambda rows: map(PricedCall._make, rows),
    ),
    PublicTable("proposals", "One row an agent's turn", _declared(tables.ProposalRow)),
    PublicTable("steps", "One row a step of a proposal", _declared(tables.StepRow)),
    PublicTable("votes", "One row a ballot", _declared(tables.VoteRow)),
    PublicTable("fields", "One row a stored value, by its path", _declared(tables.FieldRow)),
    REVIEWS,
]
PUBLIC_TABLES = {table.name: table for table in _TABLES}


def described() -> list[dict[str, str]]:
    """Every column of every table, with its meaning."""
    return [
        {"table": table.name, "column": name, "meaning": meaning}
        for table in _TABLES
        for name, meaning, _ in (("task_id", "The task's id", None), *table.columns)
    ]
