"""Files of runs that have not been read before, parsed once each.

A run's key holds a hash of its content, so listing such a file takes parsing it. A worker therefore
makes the file's index and its tasks' rows in one job, and the rows are cached before they are asked
for.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from slowtui.store.backends.protocol import IndexedFile, Progress, Reader
from slowtui.store.catalog.catalog import Catalog, FreshRows, Tables
from slowtui.store.catalog.workers import TASKS_FOR_A_WORKER, Workers

_BYTES_FOR_WORKERS = 4 * 2**20  # less is read here as soon as they could start
_BYTES_A_JOB = 2**19
_FILES_A_JOB = 50

_ReadRows = Callable[[Reader, Sequence[str]], list[FreshRows]]


def list_keys(catalog: Catalog, tables: Tables, progress: Progress) -> list[str]:
    """The source's keys, for a caller that will ask for these tables. Progress is in files."""
    return catalog.reader.keys_reading_ahead(partial(read_ahead, catalog, tables, progress))


def read_ahead(
    catalog: Catalog, tables: Tables, progress: Progress, sizes: Mapping[str, int]
) -> Iterator[IndexedFile]:
    """With no tables, the files are only indexed."""
    if len(sizes) < 2 or sum(sizes.values()) < _BYTES_FOR_WORKERS:
        return
    job, done = partial(_read_files, catalog.job_for(tables) if tables else None), 0
    workers = Workers(catalog.reader, effort=TASKS_FOR_A_WORKER)
    for files, rows in workers.run([(job, batch) for batch in _batches(sizes)]):
        catalog.keep(rows, tables)
        yield from files
        progress(done := done + len(files), len(sizes))


def _batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    """The largest come early, so that the workers end together. They wait for the very first."""
    smallest, *others = sorted(sizes, key=sizes.__getitem__)
    batch, size = [smallest], _BYTES_A_JOB
    for path in reversed(others):
        if size >= _BYTES_A_JOB or len(batch) == _FILES_A_JOB:
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += sizes[path]
    yield batch


def _read_files(
    read_rows: _ReadRows | None, reader: Reader, paths: Sequence[str]
) -> tuple[list[IndexedFile], list[FreshRows]]:
    """This is what a worker does."""
    files = []
    rows: list[FreshRows] = []
    for path in paths:
        files.append(file := reader.index_file(path))
        rows += read_rows(reader, list(file.contents.heads)) if read_rows else ()
    return files, rows
