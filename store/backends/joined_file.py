"""A file of the user's own values, as given to `--join`: reading it, and finding a task's row."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, content_key, normal_id
from slowtui.store.base.jsontext import Json, as_text, fields_by_path
from slowtui.store.base.record_files import layout_of, read_value
from slowtui.store.base.text import as_name, one_line, plural
from slowtui.store.formats.run_file import question_key
from slowtui.store.model.summary import Summary

_KEY_COLUMNS = ("task_id", "prompt_key", "prompt", "question", "label")
"""The first that a file has is its key. `question` is the plain layout's word for the prompt."""
_RESERVED = ("task", "config", "analysis", "tag")
_MOST_COLUMNS = 1000  # each is a column in SQLite, which allows 2,000
_MOST_NAMED = 5
_SHORT_ID = 8

_UNKNOWN = re.compile(r"(?i)|n/?a|<na>|nan|null|-?inf(?:inity)?|[-–—]|#n/a|#name\?|#[a-z/0]+!")
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,17})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_WITH_THOUSANDS = re.compile(r"(-?[0-9]{1,3}([,.'\s])[0-9]{3}(?:\2[0-9]{3})*)(?!\2)[.,]([0-9]+)")
"""As 1,234.5 or 1.234,5. With only one mark, nothing tells which it is."""
_FORMATTED_NUMBER = re.compile(r"[-+($€£ ]{0,3}[0-9][0-9.,'\s]{0,30}[)%€ ]{0,3}")
_WITH_A_DOT = re.compile(r"(?m)(?:^|(?<=;))-?([0-9]+\.[0-9]+)(?=;|\r?$)")
_MAY_BE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_ROUNDED_BY_EXCEL = re.compile(r"[0-9](?:[.,][0-9]+)?e\+[0-9]+|[0-9]{9,}")
_BEFORE_A_FORMULA = re.compile(r"\A'(?=\s*[=+@-])")


class JoinedFile:
    """It is read once. Its column `quality` is the field `NAME.quality`."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        self.name = as_name(self.path.stem).replace(".", "_")
        self._notes: list[str] = []
        self._ambiguous: list[str] = []
        self._found: dict[tuple[str, ...], list[str]] = {}
        try:
            if self.name in _RESERVED:
                raise RefusedError(f"its fields would hide those that start with “{self.name}.”")
            self._rows = self._by_key(self._read())
        except FileNotFoundError:
            raise StoreError(f"Cannot join {path}: there is no such file.") from None
        except RefusedError as error:
            advice = " Rename it." if self.name in _RESERVED else ""
            raise StoreError(f"Cannot join {path}: {str(error).rstrip('.')}.{advice}") from None
        self._values = {key: _agreed(rows) for key, rows in self._rows.items()}
        self._truth = f"{self.name}.truth"
        truths = {key: row.get(self._truth) for key, row in self._values.items()}
        self.revision = content_key([self._key, truths]) if self._truth in self.fields else ""
        """Differs whenever its truths do. It is empty if it has none."""

    def values(self, task: Summary, ids: Sequence[str] = ()) -> Json:
        """A task's values, by field. `ids` are any others that it may be listed under."""
        keys = [key for key in self._keys_of(task, ids) if key not in self._ambiguous]
        if len(keys) == 1:
            return self._values[keys[0]]
        return _agreed([row for key in keys for row in self._rows[key]])

    def truth(self, task: Summary) -> str | None:
        """A reader cannot tell which id a repeat is listed under, but all have one question."""
        return self.values(task, () if task.format.has_own_ids else task.own_ids).get(self._truth)

    def ambiguity(self, tasks: Iterable[Summary]) -> str:
        """What to say if a short id fits several tasks, or a name several prompts.

        From then on, such a key gives no values.
        """
        meant = defaultdict(set)
        for task in tasks:
            for key in self._keys_of(task):
                if self._key == "task_id" and len(key) <= _SHORT_ID:
                    meant[key].add(task.task_id)
                elif self._key == "prompt":
                    meant[key].add(task.prompt_key)
        keys = self._ambiguous = [key for key, found in meant.items() if len(found) > 1]
        if not keys:
            return ""
        noun, whole = ("prompts", "prompt_key") if self._key == "prompt" else ("tasks", "whole ids")
        return f"{self.path.name}: {_counted(keys, f'shared by several {noun}')} Give {whole}."

    def notes(self, tasks: Iterable[Summary]) -> list[str]:
        """What in the file is not used, in sentences."""
        matches = {tuple(self._keys_of(task)) for task in tasks} - {()}
        matched = {key for keys in matches for key in keys}
        same: list[str] = []
        differing: list[str] = []
        for keys in sorted(matches):
            if len(rows := [row for key in keys for row in self._rows[key]]) > 1:
                is_same = all(_agreed(rows).keys() >= row.keys() for row in rows)
                (same if is_same else differing).append(keys[0])
        said = []
        if unmatched := [key for key in self._rows if key not in matched]:
            said.append(_counted(unmatched, f"in {self._key} that no task has"))
            if self._key in ("task_id", "prompt_key") and any(
                map(_ROUNDED_BY_EXCEL.fullmatch, unmatched)
            ):
                said[-1] += " A spreadsheet has made an id a number: import the column as text."
        if differing:
            said.append(_counted(differing, "repeated with different values, which stay unknown"))
        if same:
            said.append(_counted(same, "repeated with the same values"))
        return [f"{self.path.name}: {sentence}" for sentence in (*said, *self._notes)]

    def _keys_of(self, task: Summary, ids: Sequence[str] = ()) -> list[str]:
        """Those keys of the file that name a task. The browser asks again with every change."""
        names = task.task_id, task.prompt_key, task.prompt_name, task.label, *ids
        if names not in self._found:
            self._found[names] = self._find_keys(task, ids)
        return self._found[names]

    def _find_keys(self, task: Summary, ids: Sequence[str]) -> list[str]:
        if self._key == "task_id":
            spellings = [each for one in (task.task_id, *ids) for each in _spellings_of(one)]
        elif self._key == "prompt":
            spellings = [task.prompt_name, self._statements.get(task.prompt_key, "")]
        else:
            spellings = [getattr(task, self._key)]
        return [key for key in dict.fromkeys(map(self._as_key, spellings)) if key in self._rows]

    def _as_key(self, text: str) -> str:
        key = " ".join(text.split())
        is_short_id = self._key == "task_id" and re.fullmatch(r"(?i)[0-9a-f.+]{1,12}", key)
        return key.lower() if is_short_id else normal_id(key)

    def _read(self) -> list[dict[str, str]]:
        """Each row as text, by the names of its columns."""
        _require_one_decimal_mark(self.path)
        value, bad = read_value(self.path)
        if bad:
            count = plural(len(bad), "row")
            self._notes.append(f"Left out {count}, such as line {bad[0].line}: {bad[0].error}.")
        records = value if isinstance(value, list) else [value]
        if not records:
            raise RefusedError(f"line {bad[0].line}: {bad[0].error}" if bad else "it has no rows")
        if not all(isinstance(record, dict) for record in records):
            raise RefusedError("each line must be a JSON object")
        return list(map(_cells, records))

    def _by_key(self, rows: Sequence[dict[str, str]]) -> dict[str, list[Json]]:
        """Each key's rows, with their known values by field."""
        columns = list(dict.fromkeys(column for row in rows for column in row))
        key_column = next((column for column in _KEY_COLUMNS if column in columns), "")
        self._key = "prompt" if key_column == "question" else key_column
        if not self._key:
            has = ", ".join(columns[:10])
            raise RefusedError(
                f"it needs one of the columns {', '.join(_KEY_COLUMNS)}. It has {has}"
            )
        if len(columns) > _MOST_COLUMNS:
            raise RefusedError(f"it has more than {_MOST_COLUMNS:,} columns")
        names = {column: f"{self.name}.{column}" for column in columns if column != key_column}
        self.fields = list(names.values())
        self._statements: dict[str, str] = {}
        """By `prompt_key`, the keys that may be a prompt's whole statement."""
        found, keyless = defaultdict(list), 0
        formatted: Json = {}
        for row in rows:
            if not (key := row.pop(key_column, "")):
                keyless += 1
                continue
            if self._key == "prompt":
                self._statements[question_key(key)] = key
            known = {column: text for column, text in row.items() if not _UNKNOWN.fullmatch(text)}
            values = {c: text if c == "truth" else _typed(text) for c, text in known.items()}
            formatted |= {c: v for c, v in values.items() if c != "truth" and _is_formatted(v)}
            found[self._as_key(key)].append({names[c]: value for c, value in values.items()})
        if keyless:
            self._notes.append(f"Left out {plural(keyless, 'row')} with no {key_column}.")
        self._notes += [
            f"“{text}” in {column} is read as text. Write a number as 1234.5, with no separators."
            for column, text in formatted.items()
        ]
        return dict(found)


def read_joined_files(paths: Iterable[Path]) -> list[JoinedFile]:
    joined = list({file.path: file for file in map(JoinedFile, paths)}.values())
    for one, other in combinations(joined, 2):
        if one.name == other.name:
            raise StoreError(f"{one.path} and {other.path} give their fields one name. Rename one.")
        if one.revision and other.revision:
            raise StoreError(f"{one.path.name} and {other.path.name} both have a column “truth”.")
    return joined


def _require_one_decimal_mark(path: Path) -> None:
    """Where semicolons part the cells, 1.234 may be a thousand, unless the file also has a 1.5."""
    layout = layout_of(path)
    if layout.delimiter == ";":
        dotted = _WITH_A_DOT.findall(files.read_bytes(path).decode(layout.encoding, "replace"))
        if dotted and all(map(_MAY_BE_THOUSANDS.fullmatch, dotted)):
            raise RefusedError(
                f"the dot in {dotted[0]} may be a decimal mark, or part the thousands."
                " Save it with no separator for thousands, and a comma for decimals"
            )


def _cells(record: Json) -> dict[str, str]:
    """A value within a JSON object goes by its path."""
    cells = {}
    for heading, value in fields_by_path(record):
        if (name := as_name(heading)) in cells:
            raise RefusedError(f"two columns are both named “{name[:40]}”")
        cells[name] = _BEFORE_A_FORMULA.sub("", as_text(value).strip())
    return cells


def _typed(text: str) -> Any:
    """True and false are 1 and 0, as in a stored field. A code such as 007 stays text."""
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
    if parts := _WITH_THOUSANDS.fullmatch(text):
        text = f"{parts[1].replace(parts[2], '')}.{parts[3]}"
    if not (found := _NUMBER.fullmatch(text.removesuffix("%").rstrip().replace("−", "-"))):
        return text
    if text.endswith("%"):
        return float(f"{float(found[0]) / 100:.15g}")
    number = float(found[0]) if any(found.groups()) else int(found[0])
    return number if math.isfinite(number) else text


def _is_formatted(value: Any) -> bool:
    """As 1,234 is, whose comma may be the decimal mark or not."""
    return (
        isinstance(value, str) and not value.isdigit() and bool(_FORMATTED_NUMBER.fullmatch(value))
    )


def _agreed(rows: Sequence[Json]) -> Json:
    """The values on which the rows do not differ."""
    merged = {name: value for row in rows for name, value in row.items()}
    return {n: value for n, value in merged.items() if all(r.get(n, value) == value for r in rows)}


def _spellings_of(task_id: str) -> Iterator[str]:
    yield task_id
    if UUID.fullmatch(task_id):
        yield (short := task_id[:_SHORT_ID])
        if short.isdigit():  # a spreadsheet drops the zeros before a number
            yield short.lstrip("0")


def _counted(keys: Collection[str], what: str) -> str:
    named = [f"“{one_line(key[:40])}”" for key in list(keys)[:_MOST_NAMED]]
    more = ", …" if len(keys) > len(named) else "."
    return f"{plural(len(keys), 'key')} {what}: {', '.join(named)}{more}"
