"""Rows as CSV, in which trace text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import visible

BOM = "\ufeff"
"""Without this at its start, Excel reads a file in the local code page and not as UTF-8."""
_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?")  # such as a debate's answer


def write_csv(
    file: TextIO, fields: Sequence[str], rows: Iterable[Json], *, header: bool = True
) -> None:
    writer = csv.writer(file, lineterminator="\n")
    if header:
        writer.writerow(fields)
    writer.writerows([_cell(row[name]) for name in fields] for row in rows)


def csv_text(fields: Sequence[str], rows: Iterable[Json]) -> str:
    write_csv(text := io.StringIO(), fields, rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list | tuple):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    text = visible(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NEGATIVE.fullmatch(text)
    return f"'{text}" if is_formula else text
