"""Files that each hold whole runs: those of the known formats, and logs that a mapping describes.

Each has an index, which is kept in the cache. So a file is parsed only when it has changed or one
of its runs is wanted. Of a large file only that run is parsed, and of a log of lines or rows only
what is new or wanted.
"""

from __future__ import annotations

import os
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import compress, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.backends import log_scan
from slowtui.store.backends.cached_index import decode_index, encode_index
from slowtui.store.backends.file_index import LARGE_FILE_BYTES, FileIndex
from slowtui.store.backends.mapping_files import MappingFinder
from slowtui.store.backends.protocol import (
    FIRST_PAGE,
    PAGE,
    FileCache,
    IndexedFile,
    ReadAhead,
    pages,
)
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import file_of, number_in
from slowtui.store.base.times import instant
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, summarize

if TYPE_CHECKING:
    from slowtui.store.backends.file_parser import FileParser
    from slowtui.store.base.needle import Needle
    from slowtui.store.formats.llm_council import Council
    from slowtui.store.model.run import Run

# The files that were read last stay parsed: at least this many, and more while they are small.
_FILES_IN_MEMORY = 2
_BYTES_IN_MEMORY = 32 * 2**20
_LARGEST_FOR_A_WORKER = 32 * 2**20  # one that is larger would be in memory twice, for little gain
_SHARES = 8  # of the work, so that a file that is larger than one share is spread over the workers
_WRITING_SECONDS = 600  # a writer may hold half a line in its buffer while it waits for a model


class ForWorkers(NamedTuple):
    """What a worker cannot learn from the tasks that it is given."""

    with_places: dict[str, FileIndex]
    whole_councils: dict[str, Council]


class _ParsedFile(NamedTuple):
    """A file that was read whole, while it is in memory."""

    read: Callable[[str], Run]
    size: int


class RunFiles:
    """Files are named by their path below `root`."""

    def __init__(
        self,
        root: Path,
        mapping: Path | None,
        only: str | None,
        cache: Callable[[], FileCache | None],
    ) -> None:
        self._root, self._cache = root, cache
        self._finder = MappingFinder(root, mapping, only)
        self._indexes: dict[str, FileIndex] = {}
        self._taken_over: dict[str, FileIndex] = {}
        self._being_listed: set[str] = set()
        self._unsaved: set[str] = set()
        self._parsed: OrderedDict[str, _ParsedFile] = OrderedDict()
        self._parsed_bytes, self._most_bytes = 0, _BYTES_IN_MEMORY
        self._whole_councils: dict[str, Council] = {}
        self._changed: set[str] = set()
        self._changes = 0
        self._lock = threading.RLock()

    def keys(self, path: str) -> Iterator[Sequence[str]]:
        """The keys of a file's runs, in pages as they are found. An unrelated file has none."""
        listed, given, is_complete = None, 0, False
        self._being_listed.add(path)
        try:
            while not is_complete:
                with self._lock:
                    index = self._advance(path)
                    given = given if index is listed else 0
                    new = list(islice(reversed(index.heads), max(len(index.heads) - given, 0)))
                    listed, given, is_complete = index, len(index.heads), index.is_complete
                new.reverse()
                yield from filter(None, [new[:FIRST_PAGE], *pages(new[FIRST_PAGE:], PAGE)])
        finally:
            self._being_listed.discard(path)

    def index_ahead(self, paths: Iterable[str], read_ahead: ReadAhead) -> None:
        """Have the files that would be parsed for their keys indexed elsewhere, if it pays."""
        with self._lock:
            sizes = {path: self._size(path) for path in paths if self._is_new(path)}
        share = min(max(sum(sizes.values()) // _SHARES, LARGE_FILE_BYTES), _LARGEST_FOR_A_WORKER)
        for file in read_ahead({path: size for path, size in sizes.items() if size <= share}):
            with self._lock:
                self._indexes[file.path] = file.contents
                if cache := self._cache():
                    cache.keep_file_index(file.path, file.for_the_cache)

    def index_file(self, path: str) -> IndexedFile:
        """The file stays in memory, so that its runs can be read next."""
        with self._lock:
            index = self._current(path)
            return IndexedFile(path, index, encode_index(index))

    def narrow(self, keys: Sequence[str], needle: Needle) -> list[str]:
        """The keys, less those whose stored bytes rule the needle out. Nothing is parsed."""
        likely: list[str] = []
        for path, of_file in groupby(keys, file_of):
            own, place = list(of_file), f"{self._root}/{path}"
            with self._lock:
                index = self._current(path) if path in self._indexes else self._taken_over.get(path)
                try:
                    if index and index.has_places:
                        own = _tasks_that_may_hold(place, index, own, needle)
                    elif not _may_hold(place, files.signature(place), needle):
                        own = []
                except (log_scan.RewrittenError, RefusedError, FileNotFoundError):
                    pass  # reading them tells what is wrong
            likely += own
        return likely

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        """Each run's head, unless that no longer holds."""
        found = []
        with self._lock:
            for path, own in groupby(keys, file_of):
                index = self._current(path)
                for key in filter(index.heads.__contains__, own):
                    is_outdated = index.is_unreadable or key in self._whole_councils
                    if is_outdated and (run := self.read(key)):
                        found.append(summarize(run))
                    else:
                        found.append(Summary.of_head(key, index.heads[key]))
        return found

    def read(self, key: str) -> Run | None:
        with self._lock:
            try:
                return self._read(key)
            except (log_scan.RewrittenError, RefusedError, FileNotFoundError):
                self._taken_over.pop(file_of(key), None)
                self._load(file_of(key))
            try:
                return self._read(key)
            except (log_scan.RewrittenError, RefusedError, FileNotFoundError):
                return None

    def stamps(self, keys: Sequence[str]) -> dict[str, str]:
        self.look_for_mappings()
        with self._lock:
            indexes = {path: self._current(path) for path in set(map(file_of, keys))}
            pairs = ((key, indexes[file_of(key)]) for key in keys)
            return {key: self._stamp(key, index) for key, index in pairs if key in index.heads}

    def listing_stamp(self, watched: Iterable[str]) -> object:
        """Differs once any file was found changed, or a mapping of one of these files is."""
        known = filter(self.knows, watched)
        return self._changes, [self._finder.choice(path).revision for path in known]

    def take_changed(self) -> Collection[str]:
        changed, self._changed = self._changed, set()
        return list(changed)

    def look_for_mappings(self) -> None:
        self._finder.refresh()

    def distrust_spot_checks(self) -> None:
        for index in list(self._indexes.values()):
            if index.scan and index.scan.is_spot_checked:
                index.signature = ()

    def knows(self, path: str) -> bool:
        return path in self._indexes or path in self._taken_over

    def keep_only(self, paths: set[str]) -> None:
        with self._lock:
            self._indexes = {path: each for path, each in self._indexes.items() if path in paths}
            if cache := self._cache():
                cache.keep_only_files(paths)

    def is_for_a_worker(self, path: str) -> bool:
        index = self._indexes.get(path)
        return self.is_one_job(path) or bool(index and index.has_places and index.is_complete)

    def is_one_job(self, path: str) -> bool:
        """Whether a file has to be parsed whole, which a worker may as well do."""
        index = self._indexes.get(path)
        if not index or index.has_places or index.is_unreadable:
            return False
        return path not in self._parsed and index.size <= _LARGEST_FOR_A_WORKER

    def for_workers(self) -> ForWorkers:
        with self._lock:
            with_places = {
                path: log_scan.places_only(index)
                for path, index in self._indexes.items()
                if index.has_places and index.is_complete
            }
            return ForWorkers(with_places, self._whole_councils)

    def take_over(self, known: ForWorkers) -> None:
        """A worker is given each file once, and so has no use for those that it has done."""
        self._taken_over, self._whole_councils = known
        self._most_bytes = 0

    def find_lost_members(self) -> list[str]:
        """Once all files are read, compare each folder's councils. Returns the runs that change."""
        with self._lock:
            folders = defaultdict(list)
            for path, index in self._indexes.items():
                for key, council in index.councils.items():
                    began = instant(index.heads[key].created_at)
                    folders[os.path.dirname(path)].append((began, key, council))
            self._whole_councils = {}
            for runs in folders.values():
                from slowtui.store.formats.llm_council import whole_councils  # it needs pydantic

                councils = {key: council for _, key, council in sorted(runs)}
                self._whole_councils |= whole_councils(councils)
            return list(self._whole_councils)

    def problems(self) -> list[Problem]:
        indexes = sorted(self._indexes.items())
        with_runs = {os.path.dirname(path) for path, index in indexes if index.is_ours}
        found = [
            problem
            for path, index in indexes
            if not index.only_beside_runs or os.path.dirname(path) in with_runs
            for problem in _problems_of(path, index)
        ]
        if found or with_runs:
            return found
        # The mapping fits no file at all, so it is at fault, and not they.
        return [Problem("note", path, index.misfit) for path, index in indexes if index.misfit]

    def unmapped(self) -> list[str]:
        named = {problem.where for problem in self.problems()}
        indexes = sorted(self._indexes.items())
        return [path for path, index in indexes if index.is_unmapped and path in named]

    def require_mapping(self, mapping: Path) -> None:
        self._parser.require_mapping(mapping)

    def refuse_if_plainly_unreadable(self, path: str) -> None:
        """As `refuse_if_unread`, as far as can be told at once."""
        self._parser.refuse_if_plainly_unreadable(path)

    def refuse_if_unread(self, path: str) -> None:
        """Raises StoreError with the reason, if a file that the user named gave no runs."""
        index = self._indexes[path]
        problems = _problems_of(path, index)
        if not index.heads and (not index.is_ours or any(p.kind == "damage" for p in problems)):
            raise self._parser.refusal(path, replace(index, problems=problems))

    @cached_property
    def _parser(self) -> FileParser:
        # An answer from the cache parses nothing, and need not wait for these imports.
        from slowtui.store.backends.file_parser import FileParser

        return FileParser(self._root, self._finder)

    def _read(self, key: str) -> Run | None:
        path = file_of(key)
        if index := self._taken_over.get(path):
            return self._parser.read_task(key, index)
        index = self._current(path)
        is_unparsed = not (index.has_places or index.is_unreadable or path in self._parsed)
        if is_unparsed and key in index.heads:
            self._load(path)
            index = self._current(path)
        if key not in index.heads:
            return None
        if index.has_places or index.is_unreadable:
            return self._parser.read_task(key, index)
        self._parsed.move_to_end(path)
        run = self._parsed[path].read(key)
        if whole := self._whole_councils.get(key):
            from slowtui.store.formats.llm_council import with_lost_members  # it needs pydantic

            run = replace(with_lost_members(run, whole), stamp=self._stamp(key, index))
        return run

    def _stamp(self, key: str, index: FileIndex) -> str:
        """A run's council can change with the files beside it, and its stamp must then differ."""
        whole = self._whole_councils.get(key)
        return f"{index.stamp_of(key)}-{whole.key}" if whole else index.stamp_of(key)

    def _current(self, path: str) -> FileIndex:
        """The file's index. While a file is being listed, that is of what has been reached."""
        if path in self._being_listed and path in self._indexes:
            return self._renewed(path)
        while not (index := self._advance(path)).is_complete:
            pass
        return index

    def _advance(self, path: str) -> FileIndex:
        """Bring an index up to date or, for a large file, a step closer."""
        index = self._renewed(path)
        if index.cached_pages:
            index.take_page()
        elif not index.is_complete:
            try:
                self._changed.update(self._parser.scan_further(path, index))
            except (RefusedError, FileNotFoundError) as error:
                index = self._indexes[path] = self._parser.unreadable(path, index, index, error)
        if index.is_complete and path in self._unsaved:
            self._unsaved.remove(path)
            if cache := self._cache():
                cache.keep_file_index(path, encode_index(index))
        return index

    def _renewed(self, path: str) -> FileIndex:
        return self._reusable(path) or self._load(path)

    def _reusable(self, path: str) -> FileIndex | None:
        """The index in memory or in the cache, if the file is as it was, or has only grown."""
        signature = files.signature(f"{self._root}/{path}")
        is_new = path not in self._indexes
        index = self._cached(path) if is_new else self._indexes[path]
        if index is None or index.mappings != self._finder.choice(path).revision:
            return None
        if index.signature != signature:
            while index.scan and index.cached_pages:  # a scan goes on from all that it has found
                index.take_page()
            if not log_scan.resume(f"{self._root}/{path}", index, signature, thorough=is_new):
                return None
            self._changes += 1
            if is_new:
                self._unsaved.add(path)
        self._indexes[path] = index
        return index

    def _is_new(self, path: str) -> bool:
        """A file whose index may not be cached is not: its rows are likely to be there."""
        if path in self._indexes or self._reusable(path):
            return False
        return not ((cache := self._cache()) and cache.file_index(path) == b"")

    def _size(self, path: str) -> int:
        return FileIndex(files.signature(f"{self._root}/{path}"), "").size

    def _load(self, path: str) -> FileIndex:
        before = self._indexes.get(path)
        signature = files.signature(f"{self._root}/{path}")
        index = FileIndex(signature, self._finder.choice(path).revision)
        self._forget(path)
        try:
            if read := self._parser.parse(path, index):
                self._remember(path, _ParsedFile(read, index.size))
        except (RefusedError, FileNotFoundError) as error:
            index = self._parser.unreadable(path, index, before, error)
        self._indexes[path] = index
        if not before or (before.signature, before.mappings) != (signature, index.mappings):
            self._unsaved.add(path)
        if before and (path in self._unsaved or before.scan):
            self._changed.update(before.heads)
            self._changes += 1
        return index

    def _cached(self, path: str) -> FileIndex | None:
        data = (cache := self._cache()) and cache.file_index(path)
        return decode_index(data) if data else None

    def _remember(self, path: str, parsed: _ParsedFile) -> None:
        self._parsed[path] = parsed
        self._parsed_bytes += parsed.size
        while len(self._parsed) > _FILES_IN_MEMORY and self._parsed_bytes > self._most_bytes:
            self._forget(next(iter(self._parsed)))

    def _forget(self, path: str) -> None:
        if parsed := self._parsed.pop(path, None):
            self._parsed_bytes -= parsed.size


def _tasks_that_may_hold(
    place: str, index: FileIndex, keys: list[str], needle: Needle
) -> list[str]:
    """A table's header counts for each task, as a mapping may take text from a column's name."""
    if index.scan and index.scan.layout.encoding != "utf-8":
        return keys
    with files.opened(place, buffering=0) as file:
        header = file.read(index.scan.layout.start.offset) if index.scan else b""
        stored = (header + log_scan.read_task(file, index, number_in(key)) for key in keys)
        return list(compress(keys, map(needle.may_be_in, stored)))


@lru_cache(16)
def _may_hold(place: str, signature: tuple[int, ...], needle: Needle) -> bool:
    """It is remembered under the file's signature, since its runs may come in many batches."""
    return needle.may_be_in(files.read_bytes(place))


def _problems_of(path: str, index: FileIndex) -> list[Problem]:
    found = list(index.problems)
    if index.scan:
        found += log_scan.bad_records(path, index.scan.errors, index.scan.bad_records)
    if index.open_end and time.time() - index.modified < _WRITING_SECONDS:
        message = f"{index.open_end}. It is the last, and may still be being written"
        found.append(Problem("note", path, message))
    elif index.open_end:
        found.append(Problem("damage", path, index.open_end))
    return found
