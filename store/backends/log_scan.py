"""Keeping the places of a log's tasks true to the file, as it grows or is rewritten."""

import zlib
from array import array
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import IO, Any

from slowtui.store.backends.file_index import FileIndex, OpenRecord, Scan
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.record_files import FilePosition, FileRecord, layout_of
from slowtui.store.base.text import plural
from slowtui.store.model.problem import Problem

MOST_NAMED = 20  # of the bad records of one file
# When a longer log grows while it is open, only some of its tasks are checked for changes.
_CHECKED_IN_FULL = 4 * 2**20
_SPOT_CHECKS = 32
_BLOCK = 2**20


class RewrittenError(Exception):
    """A task is no longer where the index has it."""


def add_record(scan: Scan, record: FileRecord, tasks: Sequence[int]) -> None:
    """Note the next record. `tasks` has the number of the task of each of its entries."""
    if record.may_grow:
        earlier = [(n, scan.checksums[n]) for n in tasks if n < len(scan.spans)]
        scan.open_record = OpenRecord(*scan.end, scan.checksum, len(scan.spans), earlier)
    start, end = scan.end.offset, record.end.offset
    for entry, number in enumerate(tasks):
        if number == len(scan.spans):
            scan.spans.append(array("q", (scan.records, entry, start, end)))
            scan.checksums.append(0)
        elif scan.spans[number][-1] == start:
            scan.spans[number][-1] = end
        else:
            scan.spans[number].extend((start, end))
        scan.checksums[number] = zlib.crc32(record.data, scan.checksums[number])
    scan.checksum = zlib.crc32(record.data, scan.checksum)
    scan.end, scan.records = record.end, scan.records + 1


def add_bad_record(index: FileIndex, scan: Scan, record: FileRecord) -> None:
    """One that ends the file is not passed, as the rest of it may still come."""
    if record.may_grow:
        index.open_end = record.fault
        return
    scan.bad_records += 1
    if scan.bad_records <= MOST_NAMED:
        scan.errors.append(record.fault)
    add_record(scan, record, ())


def bad_records(path: str, errors: Sequence[str], count: int) -> list[Problem]:
    messages = list(errors[:MOST_NAMED])
    if count > MOST_NAMED:
        messages.append(f"{plural(count - MOST_NAMED, 'more record')} cannot be read")
    return [Problem("damage", path, message) for message in messages]


def read_task(file: IO[bytes], index: FileIndex, number: int) -> bytes:
    """A task's own bytes. Raises RewrittenError if they are not those that were indexed."""
    if index.scan is None:
        start, end, checksum = index.places[number]
        stretches = [(start, end)]
    elif number < len(index.scan.spans):
        stretches, checksum = list(index.scan.stretches(number)), index.scan.checksums[number]
    else:
        raise RewrittenError
    parts = []
    for start, end in stretches:
        file.seek(start)
        parts.append(file.read(end - start))
    data = b"".join(parts)
    if zlib.crc32(data) != checksum:
        raise RewrittenError
    return data


class _PackedSpans:
    """Every task's span in one array, which takes a fifth of the memory."""

    def __init__(self, spans: Sequence[Sequence[int]]) -> None:
        self._values = array("q", chain.from_iterable(spans))
        self._starts = array("q", accumulate(map(len, spans), initial=0))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> Sequence[int]:
        return self._values[self._starts[number] : self._starts[number + 1]]


def places_only(index: FileIndex) -> FileIndex:
    """A small copy for a worker, from which tasks can be read but no scan can go on."""
    if not (scan := index.scan):
        return index
    packed: Any = _PackedSpans(scan.spans)
    checksums: Any = array("L", scan.checksums)
    scan = replace(scan, spans=packed, checksums=checksums, task_names=[])
    return replace(index, heads={}, scan=scan)


def resume(path: str, index: FileIndex, signature: tuple[int, ...], *, thorough: bool) -> bool:
    """If the file still starts with all that was read of it, let the scan go on from there."""
    if not (scan := index.scan) or len(signature) == 1:
        return False
    *_, size, inode = signature
    has_grown = bool(index.signature) and size > index.size and inode == index.signature[-1]
    is_spot_check = has_grown and not thorough and scan.end.offset > _CHECKED_IN_FULL
    try:
        if layout_of(path) != scan.layout:
            return False
        with files.opened(path, buffering=0) as file:
            if is_spot_check:
                _check_some_tasks(file, index, scan)
            else:
                _check_all(file, scan)
    except (RewrittenError, RefusedError, FileNotFoundError):
        return False
    _take_back_open_record(index, scan)
    index.signature, index.open_end = signature, ""
    scan.is_complete, scan.is_spot_checked = False, is_spot_check
    return True


def _check_some_tasks(file: IO[bytes], index: FileIndex, scan: Scan) -> None:
    """An edit that changes the length of anything moves the last task, which is always checked."""
    last = len(scan.spans) - 1
    for number in {last * step // _SPOT_CHECKS for step in range(_SPOT_CHECKS + 1) if last >= 0}:
        read_task(file, index, number)


def _check_all(file: IO[bytes], scan: Scan) -> None:
    checksum = 0
    file.seek(scan.layout.start.offset)
    for start in range(scan.layout.start.offset, scan.end.offset, _BLOCK):
        checksum = zlib.crc32(file.read(min(_BLOCK, scan.end.offset - start)), checksum)
    if checksum != scan.checksum:
        raise RewrittenError


def _take_back_open_record(index: FileIndex, scan: Scan) -> None:
    if not (last := scan.open_record):
        return
    while len(scan.spans) > last.tasks_before:
        index.heads.popitem()
        scan.spans.pop()
    del scan.checksums[last.tasks_before :], scan.task_names[last.tasks_before :]
    for number, checksum in last.checksums_before:
        span = scan.spans[number]
        if span[-2] == last.offset:
            del span[-2:]
        else:
            span[-1] = last.offset
        scan.checksums[number] = checksum
    scan.end, scan.checksum = FilePosition(last.offset, last.line), last.checksum_before
    scan.records, scan.open_record = scan.records - 1, None
