"""The columns that users see in JSON, CSV and SQL, and how a row's declaration gives them."""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar, get_args, get_type_hints

from slowtui.store.base.jsontext import Json
from slowtui.store.base.times import in_utc

T = TypeVar("T")


class ColumnType(NamedTuple):
    affinity: str
    """SQLite compares a value with a column only after it has converted it to this type."""
    collation: str = "BINARY"
    in_sql: Callable[[Any], Any] | None = None
    """How SQL gives a known value, if not as it is."""


TEXT = ColumnType("TEXT")
INTEGER = ColumnType("INTEGER")
REAL = ColumnType("REAL")
AS_STORED = ColumnType("")
LIST = ColumnType("TEXT", in_sql=partial(json.dumps, ensure_ascii=False))
TIME = ColumnType("TEXT", "by_time", in_utc)
ANSWER = ColumnType("TEXT", "by_number")
"""Text that is often a number, and then compares as one."""

_OF_PYTHON_TYPES: dict[Any, ColumnType] = {
    str: TEXT,
    int: INTEGER,
    bool: INTEGER,
    float: REAL,
    Any: AS_STORED,
}


class Column(NamedTuple, Generic[T]):
    name: str
    type: ColumnType
    meaning: str
    value: Callable[[T], Any]


class Public(NamedTuple):
    """Makes a field of a named tuple a column: `round: Annotated[int, Public("From 0")]`."""

    meaning: str
    name: str = ""
    """The column's name, if it is not the field's."""
    type: ColumnType | None = None
    """The column's type, if it does not follow from the field's."""
    is_long: bool = False
    """Whether it is long text, which is read only for those who ask for it."""


class RowField(NamedTuple):
    name: str
    python_type: Any
    """The `int` of `int | None`."""
    column: Column[Any] | None
    """None unless it is public."""
    is_long: bool = False


@cache
def row_fields(row_type: Any) -> list[RowField]:
    """What the annotations of a named tuple say about each of its fields."""
    plain, annotated = get_type_hints(row_type), get_type_hints(row_type, include_extras=True)
    fields = []
    for position, name in enumerate(getattr(row_type, "_fields", ())):
        kinds = set(get_args(plain.get(name)) or [plain.get(name)]) - {type(None)}
        python_type = kinds.pop() if len(kinds) == 1 else Any
        match get_args(annotated.get(name)):
            case (_, Public() as public):
                column_type = public.type or _OF_PYTHON_TYPES[python_type]
                value = itemgetter(position)
                column = Column(public.name or name, column_type, public.meaning, value)
                fields.append(RowField(name, python_type, column, public.is_long))
            case _:
                fields.append(RowField(name, python_type, None))
    return fields


def public_columns(row_type: type) -> list[Column[Any]]:
    return [field.column for field in row_fields(row_type) if field.column]


def as_json(columns: Sequence[Column[T]], thing: T) -> Json:
    return {column.name: column.value(thing) for column in columns}
