"""Records to rows and back. Fields map to columns by name, whatever columns exist.

Our own schema has two more columns, through which any record comes back exactly: EXTRA for
fields without a column, and EXACT for values that their column would change.
"""

import json
from datetime import UTC
from functools import lru_cache
from typing import Any

from slowtui.store.backends.postgres.schema import TABLE_NAMES, Table
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import UUID
from slowtui.store.base.jsontext import Json, escape_surrogates
from slowtui.store.base.text import encodable
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS

EXTRA, EXACT, ORDER = "slowtui_extra", "slowtui_exact", "slowtui_order"


def to_record(table: Table, row: Json) -> Json:
    fields = _fields(table)
    record = {
        fields.get(column, column): _tidy(table.columns.get(column, ""), value)
        for column, value in row.items()
        if column not in (EXTRA, EXACT, ORDER)
    }
    if EXACT not in table.columns:
        return record
    record = {name: value for name, value in record.items() if value is not None}
    exact = _object(row.get(EXACT))
    for name, value in _object(exact.get("values")).items():
        type_ = next((table.columns[column] for column in fields if fields[column] == name), "")
        # Another writer may have updated the column since, and then the column is right.
        if record.get(name) == _cell(type_, value) or name == "task_id":
            record[name] = value
    if exact.get("no_task_id"):
        record.pop("task_id", None)
    return record | {k: v for k, v in _object(row.get(EXTRA)).items() if k not in record}


def to_row(table: Table, record: Json, link: str) -> Json:
    """Values by column, ready to pass as parameters. `link` is the key that it is stored under."""
    columns = {name: column for column, name in _fields(table).items()}
    row: Json = {}
    extra: Json = {}
    inexact: Json = {}
    for name, value in record.items():
        if name not in columns:
            extra[name] = value
            continue
        row[columns[name]] = cell = _cell(table.columns[columns[name]], value)
        if cell is None or (cell is not value and cell != value):
            # Raw exchanges stay out of EXACT, which the index reads.
            (extra if name in RAW_FIELDS else inexact)[name] = value
    if row.get(table.link) != link and table.link in record:
        inexact[table.link] = record[table.link]
    row[table.link] = link
    if EXACT in table.columns:
        exact = {"values": inexact, "no_task_id": table.link == "task_id" not in record}
        row |= {EXTRA: extra or None, EXACT: exact if any(exact.values()) else None}
    elif lost := [name for name, value in extra.items() if value is not None]:
        raise RefusedError(f"table {TABLE_NAMES[table.part]} has no column to hold {lost[0]}")
    return {column: _parameter(table.columns[column], value) for column, value in row.items()}


@lru_cache(32)
def _fields(table: Table) -> dict[str, str]:
    """The field that each column holds."""
    fields = {column: column for column in table.columns if column not in (EXTRA, EXACT, ORDER)}
    if (
        table.part in ("proposals", "votes")
        and "timestamp" not in fields
        and "created_at" in fields
    ):
        fields["created_at"] = "timestamp"
    return fields


def _cell(type_: str, value: Any) -> Any:
    """What a column of this type gives back for the value. None if it cannot take it."""
    if type_ in ("json", "jsonb"):
        return value
    if type_.endswith("[]"):
        cells = [_cell(type_[:-2], item) for item in value] if isinstance(value, list) else [None]
        return None if None in cells else cells
    if type_ == "uuid":
        return value.lower() if isinstance(value, str) and UUID.fullmatch(value) else None
    if type_.startswith("timestamp"):
        time = parse_time(value)
        if time and type_.endswith(" with time zone"):
            time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        return time.isoformat() if time else None
    if type_ in ("smallint", "integer", "bigint"):
        return value if type(value) is int and abs(value) < 2**31 else None
    if isinstance(value, str):
        return None if "\0" in value or encodable(value) != value else value
    is_text = type_ == "text" or type_.startswith("character")
    return None if is_text or isinstance(value, dict | list) else value


def _tidy(type_: str, value: Any) -> Any:
    """PostgreSQL trims a time's trailing zeros; Python, and so every file, does not."""
    time = parse_time(value) if type_.startswith("timestamp") else None
    return time.isoformat() if time else value


def _parameter(type_: str, value: Any) -> Any:
    if value is None or type_ not in ("json", "jsonb"):
        return value
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise RefusedError("it holds NaN or Infinity, which PostgreSQL's JSON cannot") from None
    return escape_surrogates(text)


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
