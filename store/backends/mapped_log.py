"""The tasks that a mapping finds in a file, which is read as a stream or else whole."""

import io
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from sys import intern
from typing import Any

from slowtui.store.backends import log_scan
from slowtui.store.backends.file_index import FileIndex, Scan, number_in
from slowtui.store.base import files, record_files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_key, name_in_key
from slowtui.store.base.limits import MAX_FILE_BYTES
from slowtui.store.base.record_files import FileRecord, Layout, Position
from slowtui.store.formats.mapped import tasks
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.messages import texts_of
from slowtui.store.formats.mapped.paths import Trail
from slowtui.store.formats.mapped.run import MAPPED, read_head, read_run
from slowtui.store.formats.mapped.tasks import Entry
from slowtui.store.formats.mapped.unmatched import UnmatchedRules
from slowtui.store.formats.run_file import RunFile, unreadable_run
from slowtui.store.model.head import Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run

_STEP_SECONDS = 0.05


def value_of(record: FileRecord, layout: Layout) -> Any:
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


def unmatched_notes(path: str, messages: Iterable[str]) -> list[Problem]:
    return [Problem("note", path, message, leaves_out=False) for message in messages]


class _TaskFinder:
    """Numbers the tasks of a file as their entries are met, and adds their heads to its index."""

    def __init__(
        self, mapping: Mapping, file: RunFile, index: FileIndex, numbers: dict[str, int]
    ) -> None:
        self._mapping, self._file, self._heads, self._numbers = mapping, file, index.heads, numbers
        self._ids = {head.task_id for head in index.heads.values()}
        self._repeats: Counter[str] = Counter()
        self._last_name, self._last_number = "", 0
        self.keys = list(index.heads)

    def number_of(self, entry: Entry) -> int:
        """Raises RefusedError for an entry that belongs to no task."""
        if not self._mapping.joins_rows:
            return self._add(entry)
        if (name := tasks.task_key(self._mapping, entry)) != self._last_name:
            if (hashed := content_key(name)) not in self._numbers:
                self._numbers[hashed] = self._add(entry)
            self._last_name, self._last_number = name, self._numbers[hashed]
        return self._last_number

    def _add(self, first: Entry) -> int:
        task_id = first_id = tasks.task_id(self._mapping, first)
        while task_id in self._ids:
            self._repeats[first_id] += 1
            task_id = tasks.repeat_id(first_id, self._repeats[first_id])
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
    finder, unmatched = _TaskFinder(mapping, file, index, {}), UnmatchedRules(mapping)
    entries: dict[int, list[Entry]] = {}
    for place, entry in enumerate(tasks.entries_of(mapping, value), 1):
        try:
            entries.setdefault(finder.number_of(entry), []).append(entry)
        except RefusedError as error:
            errors.append(f"item {place}: {error}")
    unmatched.see(value)
    index.problems += unmatched_notes(file.path, unmatched.messages(file))
    return lambda key: read_run(mapping, entries[number_in(key)], name_in_key(key), file, key)


class Scanner:
    """One pass over the lines or rows that an index has not yet seen."""

    def __init__(self, mapping: Mapping, file: RunFile, index: FileIndex, scan: Scan) -> None:
        self.index, self.signature = index, index.signature
        self._mapping, self._file, self._scan = mapping, file, scan
        self._finder = _TaskFinder(mapping, file, index, scan.task_numbers)
        self._unmatched = UnmatchedRules(mapping)
        self._first_record = scan.records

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
        reopened = [known - 1] if scan.records and known else []  # it may have been taken back
        return [self._finder.keys[number] for number in (*grown, *reopened) if number < known]

    def _take(self, record: FileRecord) -> list[int]:
        scan, numbers, error = self._scan, [], record.error
        if not error:
            value, trail = value_of(record, scan.layout), (scan.records,)
            self._unmatched.see(value, trail)
            entries = tasks.entries_of(self._mapping, value, trail)
            try:
                for entry in entries if self._mapping.joins_rows else ():
                    tasks.task_key(self._mapping, entry)  # so that a record is taken whole, or not
            except RefusedError as refusal:
                error = str(refusal)
            else:
                numbers = list(map(self._finder.number_of, entries))
        if error:
            log_scan.add_bad_record(self.index, scan, record, error)
        else:
            log_scan.add_record(scan, record, ((n, entry) for entry, n in enumerate(numbers)))
        return numbers

    def _finish(self) -> None:
        """After an append, a rule still matches nothing if it matches nothing in what is new."""
        self._scan.is_complete = True
        messages = self._unmatched.messages(self._file)
        if not self._first_record:
            self.index.problems = unmatched_notes(self._file.path, messages)
        elif self._scan.records > self._first_record:
            causes = {message.partition("”")[0] for message in messages}
            earlier = self.index.problems
            self.index.problems = [p for p in earlier if p.message.partition("”")[0] in causes]


class TaskReader:
    """Reads one task of a scanned log. One line may hold many, so the last stays parsed."""

    def __init__(self) -> None:
        self._last: tuple[object, list[Entry]] = (None, [])

    def read(self, mapping: Mapping, file: RunFile, scan: Scan, key: str) -> Run:
        number, task_id = number_in(key), name_in_key(key)
        if number >= len(scan.spans):
            raise log_scan.RewrittenError
        stretches = list(scan.stretches(number))
        if sum(end - start for start, end in stretches) > MAX_FILE_BYTES:
            message = f"its records are larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            head = Head(MAPPED, task_id, "", "unfinished", label=file.label)
            return unreadable_run(key, file.stamp, head, Problem("damage", "the task", message))
        first_record, first_entry = scan.spans[number][:2]
        identity = file.path, mapping.digest, stretches, scan.checksums[number]
        if self._last[0] != identity:
            with files.opened(file.real_path, buffering=0) as opened:
                data = log_scan.read_task(opened, scan, number)
            self._last = identity, list(_entries(mapping, data, scan.layout, first_record))
        return read_run(mapping, _own(mapping, self._last[1], first_entry), task_id, file, key)


def _entries(mapping: Mapping, data: bytes, layout: Layout, first_record: int) -> Iterator[Entry]:
    records = record_files.stream(io.BytesIO(data), layout, Position(0, 1))
    for number, record in enumerate(records, first_record):
        yield from tasks.entries_of(mapping, value_of(record, layout), (number,))


def _own(mapping: Mapping, entries: Sequence[Entry], first: int) -> list[Entry]:
    if not mapping.joins_rows:
        return [entries[first]]
    name = tasks.task_key(mapping, entries[first])
    return [entry for entry in entries if tasks.task_key(mapping, entry) == name]
