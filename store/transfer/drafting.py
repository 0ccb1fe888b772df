"""A log that has no mapping yet: drafting one, trying it on the log's start, and saving it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from slowtui.store.backends import mapping_files
from slowtui.store.base import files, record_files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.jsontext import decode, dumps, refusals
from slowtui.store.formats.drafts import writing
from slowtui.store.formats.drafts.layout import find_layout
from slowtui.store.formats.drafts.preview import Preview, long_texts, preview_of
from slowtui.store.formats.drafts.rules import draft_rules
from slowtui.store.formats.mapped.known import file_settings
from slowtui.store.formats.mapped.mapping import PLAIN_NAME, mapping_of, parse_mapping, plain_keys
from slowtui.store.formats.recognition import KNOWN_FORMATS
from slowtui.store.formats.run_file import RunFile

__all__ = ["Log", "NoCouncilError", "Preview", "read_log"]

_MOST_BYTES = 8 * 2**20
_MOST_RECORDS = 2_000
_TRIED_TASKS = 20


class NoCouncilError(StoreError):
    """No messages of different speakers were found in a file."""


@dataclass(frozen=True)
class Log:
    path: Path
    value: Any
    """What the file holds, or its start. Lines and rows are a list."""
    is_whole: bool

    def draft(self) -> str:
        """A mapping as TOML. For a format that needs none, it only shows the rule `file`."""
        name = self.path.name
        if title := self._known_format():
            pattern = writing.file_rule(name)
            settings = file_settings(mapping_of({"file": pattern}, "the draft"), self._file)
            return writing.file_rule_text(name, title, pattern, settings or {})
        if (layout := find_layout(self.value)) is None:
            raise NoCouncilError(
                f"No council was found in {name}: no task has messages from two speakers."
                " It may hold final results alone, and then the debate is in another file."
            )
        rules = draft_rules(layout)
        return writing.draft_text(name, rules, self.preview(writing.rules_text(rules)))

    def blank(self) -> str:
        """A mapping for the user to fill in, where none could be drafted."""
        tasks = self.value if isinstance(self.value, list) else [self.value]
        return writing.blank_text(self.path.name, long_texts(tasks, set()))

    def preview(self, text: str) -> Preview:
        """Raises StoreError for a mapping that is invalid, or finds no message."""
        mapping = parse_mapping(text, "the draft")
        return preview_of(mapping, self.value, self._file, is_whole=self.is_whole)

    def save(self, text: str, is_in_a_source: Callable[[Path], bool]) -> Path:
        """For every file of this shape, which the start of a large object does not tell."""
        with _naming(self.path):
            value = self.value if self.is_whole else record_files.sample(self.path)
        if is_in_a_source(path := mapping_files.saved_path(value)):
            raise StoreError(f"{path.parent} is inside the source. Open the log by its own name.")
        return mapping_files.save_mapping(value, text)

    @property
    def _file(self) -> RunFile:
        return RunFile(self.path.name, os.path.realpath(self.path), "")

    def _known_format(self) -> str | None:
        if plain_keys(self.value):
            return PLAIN_NAME
        for known in KNOWN_FORMATS:
            reads = known.load()
            runs = reads.list_runs(self.value, self._file) if reads.recognises(self.value) else ()
            if any(run.head.status != "unreadable" for run in islice(runs, _TRIED_TASKS)):
                return known.title
        return None


def read_log(path: Path) -> Log:
    """Only the start of a large file is read."""
    if os.path.isdir(path):
        raise StoreError(f"{path} is a folder. Name one log in it.")
    if os.path.lexists(path.parent / "task.json"):
        raise StoreError(f"{path} needs no mapping: it is Slow Thinker's. Open its folder.")
    with _naming(path):
        if record_files.layout_of(path).kind != "json":
            return _first_records(path)
        if os.path.getsize(path) > _MOST_BYTES:
            # pydantic closes what the cut leaves open. What it cannot read is read whole below.
            with suppress(ValueError), refusals():
                start = files.read_bytes(path, most=_MOST_BYTES).decode("utf-8-sig", "ignore")
                return Log(
                    path, decode(dumps(from_json(start, allow_partial="trailing-strings"))), False
                )
        value, bad = record_files.read_value(path)
        return Log(path, value, not bad)


def _first_records(path: Path) -> Log:
    values: list[Any] = []
    errors = []
    for record in record_files.read_records(path):
        if record.error:
            errors.append(record.fault)
        else:
            values.append(record.value)
        if len(values) + len(errors) >= _MOST_RECORDS or record.end.offset > _MOST_BYTES:
            is_whole = record.end.offset >= os.path.getsize(path)
            break
    else:
        is_whole = True
    if errors and not values:
        raise RefusedError(errors[0])
    return Log(path, values, is_whole)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise StoreError(f"{path}: no such file.") from None
    except RefusedError as error:
        raise StoreError(f"{path}: {error}.") from None
