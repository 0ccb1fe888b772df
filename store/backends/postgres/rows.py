"""Records to rows and back. Fields map to columns by name, whatever columns exist.

Our own schema has two more columns, through which any record comes back exactly: EXTRA for
fields without a column, and EXACT for values that their column would change.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import lru_cache
from typing import Any, NamedTuple

from slowtui.store.backends.postgres.schema import TABLE_NAMES, ServerTable, is_json, is_text
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import UUID
from slowtui.store.base.jsontext import Json
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS

EXTRA, EXACT, ORDER = "slowtui_extra", "slowtui_exact", "slowtui_order"
SEPARATOR = "\x1f"
"""What stands between the values of a row. JSON allows it nowhere."""
OBJECT_START = re.compile(r"""[ \t\r\n]*[{][ \t\r\n]*["'}]""")
"""Text that starts so was meant as an object. The server reads this pattern too."""

# The fields that the reference gives as objects or lists.
_DOCUMENTS = {
    "prompt": {"input_elements"},
    "task": {"base_files"},
    "proposals": {"proposal_content", "source_proposal_ids", "llm_call_info"},
    "votes": {"llm_call_info"},
    "plan": {"steps", "selection_metadata"},
    "analyses": {"content", "llm_calls"},
}


class Unreadable(NamedTuple):
    """A value that was left out of its record."""

    column: str
    cause: str
    text: str


SentRow = Sequence[Any]
"""Bytes: the JSON of each value, and then each of RAW_FIELDS, or None if it is among those."""


def decode_rows(
    table: ServerTable, columns: Sequence[str], sent: Sequence[SentRow], encoding: str
) -> list[tuple[Json, Sequence[Unreadable]]]:
    """The record in each row. A value that cannot be read costs only its own field."""
    try:
        lists = b"[[%s]]" % b"],[".join([row[0] for row in sent]).replace(SEPARATOR.encode(), b",")
        values = jsontext.decode(lists if encoding == "UTF-8" else lists.decode(encoding))
        rows = [dict(zip(columns, cells, strict=True)) for cells in values] if sent else []
        for number, column in enumerate(RAW_FIELDS, 1):
            for row, own in zip(rows, sent, strict=True):
                if own[number] is not None:
                    row[column] = own[number].decode(encoding)
        return [(to_record(table, row), ()) for row in rows]
    except (RefusedError, UnicodeDecodeError):
        return [_decode_each_value(table, columns, row, encoding) for row in sent]


def _decode_each_value(
    table: ServerTable, columns: Sequence[str], sent: SentRow, encoding: str
) -> tuple[Json, Sequence[Unreadable]]:
    cells = dict(zip(columns, sent[0].split(SEPARATOR.encode()), strict=True))
    plain = {c: text for c, text in zip(RAW_FIELDS, sent[1:], strict=True) if text is not None}
    row, unreadable = {}, []
    for column, cell in (cells | plain).items():
        try:
            text = cell.decode(encoding)
            # In a list, JSON is as deep as in its record.
            value = text if column in plain else jsontext.decode(f"[{text}]")[0]
            row[column] = _document(value) if column in _text_documents(table) else value
        except (RefusedError, UnicodeDecodeError) as error:
            cause = str(error)
            if isinstance(error, UnicodeDecodeError):
                cause = f"holds the byte 0x{cell[error.start]:02X}, which is not {encoding} text"
            unreadable.append(Unreadable(column, cause, cell.decode(encoding, "replace")))
    return to_record(table, row), unreadable


def to_record(table: ServerTable, row: Json) -> Json:
    """The record that a row holds. Raises RefusedError for a broken object in a text column."""
    row = row.copy()
    for column, convert in _conversions(table):
        if column in row:
            row[column] = convert(row[column])
    fields = _fields(table)
    if EXACT not in table.columns:
        return {fields[column]: value for column, value in row.items() if column in fields}
    record = {fields[c]: value for c, value in row.items() if value is not None and c in fields}
    if not (row.get(EXACT) or row.get(EXTRA)):
        return record
    exact = _object(row.get(EXACT))
    for name, value in _object(exact.get("values")).items():
        type_ = table.columns.get(_columns(table).get(name, ""), "")
        # Another writer may have updated the column since, and then the column is right.
        if record.get(name) == _cell(type_, value) or name == "task_id":
            record[name] = value
    if exact.get("no_task_id"):
        record.pop("task_id", None)
    return record | {k: v for k, v in _object(row.get(EXTRA)).items() if k not in record}


def to_row(table: ServerTable, record: Json, link: str) -> Json:
    """Values by column. `link` is the key that it is stored under."""
    columns = _columns(table)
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
    return row


def field_in(table: ServerTable, column: str) -> str:
    return _fields(table).get(column, column)


@lru_cache(32)
def _fields(table: ServerTable) -> dict[str, str]:
    """The field that each column holds."""
    fields = {column: column for column in table.columns if column not in (EXTRA, EXACT, ORDER)}
    if (
        table.part in ("proposals", "votes")
        and "timestamp" not in fields
        and "created_at" in fields
    ):
        fields["created_at"] = "timestamp"
    return fields


@lru_cache(32)
def _columns(table: ServerTable) -> dict[str, str]:
    """The column that holds each field."""
    return {name: column for column, name in _fields(table).items()}


@lru_cache(32)
def _text_documents(table: ServerTable) -> list[str]:
    """The text columns that hold JSON. The reference names none for a configuration's settings."""
    texts = [column for column, type_ in table.columns.items() if is_text(type_)]
    if table.part == "configuration":
        return [column for column in texts if column not in (table.link, "label")]
    return [column for column in texts if column in {*_DOCUMENTS[table.part], EXTRA, EXACT}]


@lru_cache(32)
def _conversions(table: ServerTable) -> list[tuple[str, Callable[[Any], Any]]]:
    """The columns whose JSON is not yet their field's value."""
    times = [column for column, type_ in table.columns.items() if type_.startswith("timestamp")]
    return [*((c, _document) for c in _text_documents(table)), *((c, _tidy) for c in times)]


def _cell(type_: str, value: Any) -> Any:
    """What a column of this type gives back for the value. None if it cannot take it."""
    if is_json(type_):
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
        return value if _fits_in_text(value) else None
    return None if is_text(type_) or isinstance(value, dict | list) else value


def _fits_in_text(value: str) -> bool:
    try:
        value.encode("utf-16")  # the quickest way to find a lone surrogate
    except UnicodeEncodeError:
        return False
    return "\0" not in value


def _document(value: Any) -> Any:
    """The object or list that a text spells. Any other text stays as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "[", "null"))):
        return value
    try:
        return jsontext.decode(value)
    except RefusedError:
        if OBJECT_START.match(value):
            raise
        return value


def _tidy(time: Any) -> Any:
    """A time as Python writes it, with the trailing zeros that PostgreSQL trims."""
    parsed = parse_time(time) if isinstance(time, str) and "." in time else None
    return parsed.isoformat() if parsed else time


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
