"""The tasks that a mapping finds in a file, which is read as a stream or else whole."""

import io
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from sys import intern
from typing import Any

from slowtui.store.backends import log_scan
from slowtui.store.backends.file_index import FileIndex, Scan
from slowtui.store.base import files, record_files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import name_in_key, number_in
from slowtui.store.base.limits import MAX_FILE_BYTES
from slowtui.store.base.record_files import FileLayout, FilePosition, FileRecord
from slowtui.store.formats.mapped import tasks
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.messages import texts_of
from slowtui.store.formats.mapped.paths import Trail
from slowtui.store.formats.mapped.run import read_head, read_run, unreadable_task
from slowtui.store.formats.mapped.tasks import Entry
from slowtui.store.formats.mapped.unmatched import UnmatchedRules
from slowtui.store.formats.run_file import RunFile
from slowtui.store.model.head import Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run

_STEP_SECONDS = 0.05
_RECORDS_CHECKED_AGAIN = 25  # for rules that match nothing, after an append


def first_records(path: Path | str, layout: FileLayout, most: int) -> Iterator[tuple[Any, Trail]]:
    """The good ones among a log's first lines or rows, each with its place."""
    for number, record in enumerate(islice(record_files.read_records(path, layout), most)):
        if not record.error:
            yield _value(record, layout), (number,)


def _value(record: FileRecord, layout: FileLayout) -> Any:
    return tasks.typed_row(record.value) if layout.kind == "csv" else record.value


def misfit(mapping: Mapping, records: Iterable[tuple[Any, Trail]], file: RunFile) -> str:
    """Why the mapping finds no message in these records. It is empty if it finds one."""
    unmatched = UnmatchedRules(mapping)
    for value, trail in records:
        entries = tasks.entries_of(mapping, value, trail)
        if any(next(texts_of(mapping, entry), None) for entry in entries):
            return ""
        unmatched.see(value, trail)
    return "; ".join(unmatched.messages(file)[:3]) or f"{mapping.name} finds no message in it"


def unmatched_notes(unmatched: UnmatchedRules, file: RunFile) -> list[Problem]:
    return [Problem("note", file.path, text, leaves_out=False) for text in unmatched.messages(file)]


def can_stream(mapping: Mapping) -> bool:
    """Whether a task can be made from its own lines or rows, with none of the others."""
    return not (mapping.needs_whole_file or (mapping.joins_rows and "tasks" in mapping.paths))


class _TaskFinder:
    """Numbers the tasks of a file as their entries are met, and adds their heads to its index."""

    def __init__(self, mapping: Mapping, file: RunFile, index: FileIndex) -> None:
        self._mapping, self._file, self._heads = mapping, file, index.heads
        self._ids = {head.task_id for head in index.heads.values()}
        self._repeats: Counter[str] = Counter()
        self._rows = tasks.RowTasks(mapping)
        self._numbers: dict[str, int] = {}
        self.keys = list(index.heads)

    def number_of(self, entry: Entry) -> int:
        """Raises RefusedError for an entry that belongs to no task."""
        if not self._mapping.joins_rows:
            return self._add(entry)
        if (name := self._rows.key(entry)) not in self._numbers:
            self._numbers[name] = self._add(entry)
        return self._numbers[name]

    def recall(self, row: Entry, number: int) -> None:
        """Go through a row of an earlier pass again, so that a new one can join its task."""
        self._numbers[self._rows.key(row)] = number

    def _add(self, first: Entry) -> int:
        task_id = first_id = tasks.task_id(self._mapping, first)
        while task_id in self._ids:
            self._repeats[first_id] += 1
            task_id = tasks.repeat_id(first_id, self._repeats[first_id])
        task_id = intern(task_id)  # a summary has it too
        head = read_head(self._mapping, first, task_id, self._file)
        self._ids.add(task_id)
        self.keys.append(self._file.key(len(self.keys), task_id))
        self._heads[self.keys[-1]] = self._sharing(head)
        return len(self.keys) - 1

    def _sharing(self, head: Head) -> Head:
        """Thousands of heads hold equal values, and need only one copy of each."""
        last = self._heads[self.keys[-2]] if len(self.keys) > 1 else head
        return head._replace(
            format=last.format if last.format == head.format else head.format,
            prompt_key=intern(head.prompt_key),
            title=intern(head.title),
            configuration_key=intern(head.configuration_key),
            label=intern(head.label),
        )


def read_whole(
    mapping: Mapping, value: Any, file: RunFile, index: FileIndex, errors: list[str]
) -> Callable[[str], Run]:
    """Fill the index from a file's value, and add to `errors`. Returns what makes a key's run."""
    finder, unmatched = _TaskFinder(mapping, file, index), UnmatchedRules(mapping)
    entries: dict[int, list[Entry]] = {}
    for place, entry in enumerate(tasks.entries_of(mapping, value), 1):
        try:
            entries.setdefault(finder.number_of(entry), []).append(entry)
        except RefusedError as error:
            errors.append(f"item {place}: {error}")
    unmatched.see(value)
    index.problems += unmatched_notes(unmatched, file)
    return lambda key: read_run(mapping, entries[number_in(key)], name_in_key(key), file, key)


class Scanner:
    """One pass over the lines or rows that an index has not yet seen."""

    def __init__(self, mapping: Mapping, file: RunFile, index: FileIndex, scan: Scan) -> None:
        self.index, self.signature = index, index.signature
        self._mapping, self._file, self._scan = mapping, file, scan
        self._finder = _TaskFinder(mapping, file, index)
        self._unmatched = UnmatchedRules(mapping)
        self._earlier_records = scan.records
        self._earlier_tasks: dict[int, list[int]] = defaultdict(list)
        for number, name in enumerate(scan.task_names):
            self._earlier_tasks[name].append(number)

    def step(self) -> list[str]:
        """Read for a moment. Returns the keys of the earlier tasks that gained a record."""
        scan, known, due = self._scan, len(self._finder.keys), time.monotonic() + _STEP_SECONDS
        grown: set[int] = set()
        with files.opened(self._file.real_path) as file:
            for record in record_files.stream(file, scan.layout, scan.end):
                grown.update(self._take(record))
                if record.may_grow:
                    self._finish()
                if scan.is_complete or time.monotonic() > due:
                    break
            else:
                self._finish()
        return [self._finder.keys[number] for number in grown if number < known]

    def _take(self, record: FileRecord) -> list[int]:
        """Returns the number of the task of each of the record's entries."""
        scan = self._scan
        if record.error:
            log_scan.add_bad_record(self.index, scan, record)
            return []
        value, trail = _value(record, scan.layout), (scan.records,)
        entries = tasks.entries_of(self._mapping, value, trail)
        if self._mapping.joins_rows:
            try:
                name = zlib.crc32(ascii(tasks.task_key(self._mapping, entries[0])).encode())
            except RefusedError as error:
                log_scan.add_bad_record(self.index, scan, record._replace(error=str(error)))
                return []
            if name in self._earlier_tasks:
                self._recall(self._earlier_tasks.pop(name))
        self._unmatched.see(value, trail)
        numbers = list(map(self._finder.number_of, entries))
        if self._mapping.joins_rows and numbers[0] == len(scan.task_names):
            scan.task_names.append(name)
        log_scan.add_record(scan, record, numbers)
        return numbers

    def _recall(self, numbers: Sequence[int]) -> None:
        """Which task a row is of depends on the earlier rows with its value of the rule `task`."""
        scan = self._scan
        stretches = sorted((*stretch, n) for n in numbers for stretch in scan.stretches(n))
        with files.opened(self._file.real_path) as file:
            for start, end, number in stretches:
                file.seek(start)
                for row in _entries(self._mapping, file.read(end - start), scan.layout, 0):
                    self._finder.recall(row, number)

    def _finish(self) -> None:
        """After an append, a rule's note stays only if the new records do not disprove it."""
        scan, earlier = self._scan, min(self._earlier_records, _RECORDS_CHECKED_AGAIN)
        scan.is_complete = True
        if not self._mapping.is_plain:
            for value, trail in first_records(self._file.real_path, scan.layout, earlier):
                self._unmatched.see(value, trail)
        notes = unmatched_notes(self._unmatched, self._file)
        if earlier < self._earlier_records:
            causes = set(map(_cause, self.index.problems))
            notes = [note for note in notes if _cause(note) in causes]
        self.index.problems = notes


def _cause(note: Problem) -> str:
    """Its first sentence. The advice after that depends on which records were seen."""
    return note.message.partition(". ")[0]


class TaskReader:
    """Reads one task of a scanned log. One line may hold many, so the last stays parsed."""

    def __init__(self) -> None:
        self._last: tuple[object, list[Entry]] = (None, [])

    def read(self, mapping: Mapping, file: RunFile, index: FileIndex, key: str) -> Run:
        number, task_id, scan = number_in(key), name_in_key(key), index.scan
        if scan is None or number >= len(scan.spans):
            raise log_scan.RewrittenError
        stretches = list(scan.stretches(number))
        if sum(end - start for start, end in stretches) > MAX_FILE_BYTES:
            message = f"its records are larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            return unreadable_task(task_id, file, key, message)
        first_record, first_entry = scan.spans[number][:2]
        identity = file.path, mapping.digest, stretches, scan.checksums[number]
        if self._last[0] != identity:
            with files.opened(file.real_path, buffering=0) as opened:
                data = log_scan.read_task(opened, index, number)
            self._last = identity, list(_entries(mapping, data, scan.layout, first_record))
        entries = self._last[1] if mapping.joins_rows else [self._last[1][first_entry]]
        return read_run(mapping, entries, task_id, file, key)


def _entries(
    mapping: Mapping, data: bytes, layout: FileLayout, first_record: int
) -> Iterator[Entry]:
    records = record_files.stream(io.BytesIO(data), layout, FilePosition(0, 1))
    for number, record in enumerate(records, first_record):
        yield from tasks.entries_of(mapping, _value(record, layout), (number,))
