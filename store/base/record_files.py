"""The records of a file: its lines of JSON, its rows of CSV, or its JSON values.

Lines and rows are read as a stream, from any record on. Each record comes with its bytes, so a
caller can find it again, and tell whether it has changed.
"""

import codecs
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.base.limits import MAX_FILE_BYTES, MAX_WHOLE_LOG_BYTES
from slowtui.store.base.text import plural

CSV_SUFFIXES = (".csv", ".tsv")
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_DELIMITERS = ",;\t"
_BLOCK = 2**16
_HEADER_WITHIN_ROWS = 30
_HEADER_WITHIN_BYTES = 2**20
_CODEC_AFTER = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_AS_EXCEL_RESPELLS = {"TRUE": "true", "FALSE": "false"}
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+(?:E[-+][0-9]+)?")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_VALUE_ON_A_NEW_LINE = re.compile(r"\n(?=[{\[])")
_VALUES_RUN_TOGETHER = re.compile(r'\} ?\{"\w')
_TOO_LONG = f"longer than the limit of {MAX_FILE_BYTES >> 20} MB"

csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


class FilePosition(NamedTuple):
    offset: int
    """In bytes."""
    line: int


class FileLayout(NamedTuple):
    """How a file is written."""

    kind: Literal["json", "lines", "csv"]
    """A file of the kind "json" can only be read whole."""
    encoding: str
    start: FilePosition
    """Where the records begin: after any BOM, title and header."""
    delimiter: str = ""
    columns: tuple[str, ...] = ()


class FileRecord(NamedTuple):
    value: Any
    """A row is an object of text, with None for an empty cell."""
    line: int
    error: str = ""
    """Why it cannot be read. It then has no value."""
    may_grow: bool = False
    """Whether it ends the file and is not closed, as while it is being written."""
    data: bytes = b""
    """Its bytes, with any empty lines before it. A file that is read whole gives none."""
    end: FilePosition = FilePosition(0, 0)

    @property
    def fault(self) -> str:
        return f"line {self.line}: {self.error}"


def read_records(path: Path | str, layout: FileLayout | None = None) -> Iterator[FileRecord]:
    """Every record, good or bad. A JSON file has one, unless more were appended to it.

    Like all here, it raises FileNotFoundError, or RefusedError if none of the file can be read.
    """
    layout = layout or layout_of(path)
    if layout.kind == "json":
        yield from _json_file(path, layout.encoding)
        return
    with files.opened(path) as file:
        yield from stream(file, layout, layout.start)


def read_value(
    path: Path | str, most: int | None = None, layout: FileLayout | None = None
) -> tuple[Any, list[FileRecord]]:
    """A JSON file's one value, or else a list of the good records. Then, the bad records."""
    records = list(islice(read_records(path, layout), most))
    values = [record.value for record in records if not record.error]
    is_one = len(records) == 1 and not records[0].data
    return values[0] if is_one else values, [record for record in records if record.error]


def sample(path: Path | str, most: int = 200) -> Any:
    """A JSON file's one value, or else a list of its first records."""
    return read_value(path, most)[0]


def layout_of(path: Path | str) -> FileLayout:
    name = str(path).lower()
    with files.opened(path) as file:
        first = file.read(4)
        bom = next(filter(first.startswith, _CODEC_AFTER), b"")
        encoding = _CODEC_AFTER.get(bom) or json.detect_encoding(first)
        layout = FileLayout("json", encoding, FilePosition(len(bom), 1))
        if name.endswith(CSV_SUFFIXES):
            return _csv_layout(file, layout)
        is_named_so = name.endswith(_LINES_SUFFIXES)
        if not is_named_so and _is_one_line(file):
            return layout
        with _lines(file, encoding, layout.start) as lines:
            is_lines = _has_a_value_a_line(lines, is_named_so=is_named_so)
    return layout._replace(kind="lines") if is_lines else layout


def stream(file: IO[bytes], layout: FileLayout, start: FilePosition) -> Iterator[FileRecord]:
    """The lines or rows from a position on, which is the layout's start or a record's end."""
    with _lines(file, layout.encoding, start) as lines:
        yield from _rows(lines, layout) if layout.kind == "csv" else _json_lines(lines)


class _Lines:
    """Lines of text, which keeps count of the bytes that they came from."""

    def __init__(self, text: io.TextIOWrapper, start: FilePosition) -> None:
        self.number = start.line
        """The number of the next line."""
        self.is_at_open_end = False
        """Whether the file ended in or at the last line that was asked for."""
        self._text, self._offset = text, start.offset
        self._unclaimed: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._text.readline(MAX_FILE_BYTES)
        self.is_at_open_end = not line.endswith(("\n", "\r"))
        if not line:
            raise StopIteration
        if self.is_at_open_end and len(line) == MAX_FILE_BYTES:
            raise RefusedError(f"line {self.number} is {_TOO_LONG}")
        self._unclaimed.append(line)
        self.number += not self.is_at_open_end
        return line

    def record(self, value: Any, line: int, error: str = "") -> FileRecord:
        """A record of all that was read since the last one."""
        data = "".join(self._unclaimed).encode(self._text.encoding, self._text.errors or "strict")
        self._unclaimed.clear()
        self._offset += len(data)
        end = FilePosition(self._offset, self.number)
        return FileRecord(value, line, error, self.is_at_open_end, data, end)


def _is_unicode(text: str) -> bool:
    """Bytes that were not have become lone surrogates."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


@contextmanager
def _lines(file: IO[bytes], encoding: str, start: FilePosition) -> Iterator[_Lines]:
    """Bad bytes are decoded to text that encodes to as many bytes, so that offsets stay true."""
    file.seek(start.offset)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    try:
        yield _Lines(text, start)
    finally:
        with suppress(ValueError):  # the caller may have closed the file already
            text.detach()


def _is_one_line(file: IO[bytes]) -> bool:
    """As `json.dump` writes it. Such a line is too long to decode only to find that out."""
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK), b"")
    with_a_break = next((block for block in blocks if b"\n" in block or b"\r" in block), b"")
    return len(with_a_break.splitlines()) < 2 and not file.read(1)


def _has_a_value_a_line(lines: _Lines, *, is_named_so: bool) -> bool:
    try:
        first, second = (*islice(filter(None, map(str.strip, lines)), 2), "", "")[:2]
    except RefusedError:  # no record is that long, but a whole file may be
        return False
    if _VALUES_RUN_TOGETHER.search(first):
        return False
    if is_named_so:
        return first not in ("", "{", "[") and bool(second or not first.startswith("["))
    return second.startswith(("{", "[")) and not first.endswith(("{", "[", ",", ":"))


def _json_file(path: Path | str, encoding: str) -> Iterable[FileRecord]:
    read = partial(files.read_bytes, path, limit=MAX_WHOLE_LOG_BYTES)
    with suppress(RefusedError):  # more values may follow the first
        return [FileRecord(jsontext.decode(read()), 1)]
    with jsontext.refusals():
        return _json_values(read().decode(encoding, "surrogatepass"))


def _json_values(text: str) -> Iterator[FileRecord]:
    """Values that follow each other. After a bad one, reading goes on at the next that is whole."""
    start, line, counted = 0, 1, 0
    while (start := _next_value(text, start)) < len(text) or not counted:
        line += text.count("\n", max(counted - 1, 0), start)
        is_first, counted = not counted, start + 1
        try:
            value, start = jsontext.decode_at(text, start)
        except RefusedError as error:
            if is_first:
                raise
            following = _VALUE_ON_A_NEW_LINE.search(text, start)
            may_grow = isinstance(error, CutOffError) and not following
            yield FileRecord(None, line, str(error), may_grow)
            start = following.end() if following else len(text)
        else:
            yield FileRecord(value, line)


def _next_value(text: str, start: int) -> int:
    between = _BETWEEN_VALUES.match(text, start)
    return between.end() if between else start


def _json_lines(lines: _Lines) -> Iterator[FileRecord]:
    for line in lines:
        if line.isspace():
            continue
        number = lines.number - (not lines.is_at_open_end)
        try:
            value = _json_line(line)
        except RefusedError as error:
            yield lines.record(None, number, str(error))
        else:
            yield lines.record(value, number)


def _json_line(line: str) -> Any:
    if not _is_unicode(line):
        raise RefusedError("not UTF-8 text; save it as UTF-8")
    try:
        return jsontext.decode(line.lstrip("\ufeff").rstrip().removesuffix(","))
    except RefusedError as error:
        raise RefusedError(re.sub(r"line 1, | at line 1\Z", "", str(error), count=1)) from None


def _cells(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(lines: _Lines, layout: FileLayout) -> Iterator[FileRecord]:
    rows = _cells(lines, layout.delimiter, strict=True)
    while True:
        number, value, error = lines.number, None, ""
        try:
            cells = next(rows, None)
        except csv.Error as fault:
            error = (
                _TOO_LONG if "limit" in str(fault) else "has a quotation mark that is not paired"
            )
        else:
            if cells is None:
                return
            if not any(map(str.strip, cells)) or _is_header_again(cells, layout.columns):
                continue
            if not lines.is_at_open_end and not all(map(_is_unicode, cells)):
                raise _not_utf_8(number)
            value, error = _row(cells, layout, lines)
        if error and (last := lines.number - (not lines.is_at_open_end)) > number:
            error += f" (the row ends at line {last})"
        yield lines.record(value, number, error)


def _row(cells: list[str], layout: FileLayout, lines: _Lines) -> tuple[Any, str]:
    """A row as an object, or else what is wrong with it."""
    columns = layout.columns
    if len(cells) < len(columns) or any(cells[len(columns) :]):
        return None, f"has {plural(len(cells), 'cell')}, but the header has {len(columns)}"
    if lines.is_at_open_end and not all(map(_is_unicode, cells)):
        return None, "not UTF-8 text; save it as UTF-8"
    row = {}
    for place, (name, cell) in enumerate(zip(columns, cells, strict=False), 1):
        if name or cell:
            row[name or f"column {place}"] = _as_in_a_clean_file(cell, layout.delimiter) or None
    return row, ""


def _as_in_a_clean_file(cell: str, delimiter: str) -> str:
    """Spreadsheets part cells with semicolons where the comma is the decimal mark."""
    if delimiter == ";" and _DECIMAL_COMMA.fullmatch(cell):
        return cell.replace(",", ".")
    return _AS_EXCEL_RESPELLS.get(cell) or cell.replace("\r\n", "\n")


def _is_header_again(cells: Sequence[str], columns: Sequence[str]) -> bool:
    """A program that appends to its log may write the header each time that it starts."""
    pairs = zip(cells, columns, strict=False)
    return len(cells) >= len(columns) and all(cell.strip("\ufeff ") == name for cell, name in pairs)


def _not_utf_8(line: int) -> RefusedError:
    return RefusedError(f"not UTF-8 text at line {line}. In Excel, save it as “CSV UTF-8”")


def _csv_layout(file: IO[bytes], layout: FileLayout) -> FileLayout:
    """The delimiter is the one that gives the most rows as many cells as their header has."""
    file.seek(layout.start.offset)
    start = file.read(_HEADER_WITHIN_BYTES).decode(layout.encoding, "replace")
    if start.startswith("PK\x03\x04"):
        raise RefusedError("a workbook, not CSV. In Excel, save it as “CSV UTF-8”")
    if not start.strip():
        raise CutOffError("the file is empty")
    headers = {delimiter: _header(start, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(headers, key=lambda each: (headers[each].rows_alike, headers[each].width))
    with _lines(file, layout.encoding, layout.start) as lines:
        rows = _cells(lines, delimiter, strict=False)
        names = [name.strip() for name in next(islice(rows, headers[delimiter].row, None))]
        end = lines.record(None, 0).end
        if not all(map(_is_unicode, names)):
            raise _not_utf_8(end.line - 1)
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise RefusedError(f"two columns are both named {twice[0][:40]!r}")
    while names and not names[-1]:
        names.pop()
    return FileLayout("csv", layout.encoding, end, delimiter, tuple(names))


class _Header(NamedTuple):
    row: int
    width: int
    rows_alike: int


def _header(start: str, delimiter: str) -> _Header:
    """The first row that is as wide as most, and mostly filled. A title above it is neither."""
    cells = _cells(io.StringIO(start, newline=""), delimiter, strict=False)
    rows = list(islice(cells, _HEADER_WITHIN_ROWS))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [number for number, count in enumerate(filled) if count > 1]
    if not wide:
        return _Header(next((number for number, count in enumerate(filled) if count), 0), 1, 0)
    usual = sorted(filled[number] for number in wide)[len(wide) // 2]
    first = next(n for n in wide if filled[n] >= usual or _heads(rows[n], filled[n], rows[n + 1 :]))
    width = len(rows[first])
    return _Header(first, width, sum(len(rows[number]) == width for number in wide))


def _heads(row: Sequence[str], filled: int, below: Sequence[Sequence[str]]) -> bool:
    """Whether a row with fewer filled cells than most is a header that leaves a column unnamed."""
    return 2 * filled > len(row) and any(len(other) == len(row) for other in below)
