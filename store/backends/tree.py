"""Reading a local source: one file, or a folder with runs in any format anywhere below it.

A key is a path below the source: that of a task's folder, or of a file and a run within it.
"""

from __future__ import annotations

import heapq
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.folder.reader import RunsFolder
from slowtui.store.backends.protocol import PAGE, FileCache, IndexedFile, ReadAhead, Reader, Stamps
from slowtui.store.backends.walk import Visit, Walk
from slowtui.store.base import files
from slowtui.store.base.errors import StoreError
from slowtui.store.base.ids import file_of
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

if TYPE_CHECKING:
    from slowtui.store.backends.run_files import ForWorkers, RunFiles
    from slowtui.store.base.needle import Needle
    from slowtui.store.model.run import Run

_WATCHED = 200  # of the folders and files that were changed last
_PAGE_SECONDS = 0.05
_ADDED_TO_RAW_TEXT = "none null"  # for a role that is missing, and for an empty cell
_SETTLING_NANOSECONDS = 2e9


class TreeReader(Reader):
    def __init__(self, path: Path, mapping: Path | None = None) -> None:
        """Raises StoreError for a file that plainly cannot be read, and for a faulty `mapping`."""
        self.folder = path
        is_one = os.path.isfile(path) or os.path.lexists(path / "task.json")
        self._root = path.parent if is_one else path
        self._only = path.name if is_one else None
        self._mapping = mapping
        self._cache: Callable[[], FileCache] | None = None
        self._watched: list[str] = []
        self._unreadable_folders: list[Problem] = []
        self._has_run_files = False
        if mapping:
            self._run_files.require_mapping(mapping)
        if os.path.isfile(path):
            self._run_files.refuse_if_plainly_unreadable(path.name)

    def use_cache(self, cache: Callable[[], FileCache]) -> None:
        self._cache = cache

    def listing(self) -> Iterator[list[Summary]]:
        """Small finds are gathered into pages, but nothing is held back for long."""
        page: list[Summary] = []
        due = 0.0
        for found in self._find(listing=True):
            page += found.summaries
            if page and (len(page) >= PAGE or time.monotonic() > due):
                yield page
                page, due = [], time.monotonic() + _PAGE_SECONDS
        yield page

    def keys(self) -> list[str]:
        return [key for found in self._find(listing=False) for key in found.keys]

    def listing_reading_ahead(self, read_ahead: ReadAhead) -> Iterator[list[Summary]]:
        return (found.summaries for found in self._find(listing=True, ahead=read_ahead))

    def keys_reading_ahead(self, read_ahead: ReadAhead) -> list[str]:
        return [key for found in self._find(listing=False, ahead=read_ahead) for key in found.keys]

    def index_file(self, path: str) -> IndexedFile:
        return self._run_files.index_file(path)

    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]:
        return list(self.read_each(keys, depth))

    def read_each(self, keys: Sequence[str], depth: Depth) -> Iterator[Run]:
        for key in keys:
            if self._is_in_a_file(key):
                yield from filter(None, [self._run_files.read(key)])
            elif stored := task_files.read_task(*self._task_folder(key)):
                from slowtui.store.formats.slow_thinker.run import interpret  # it needs pydantic

                stored.key = key
                yield interpret(stored)

    def narrow(self, keys: Sequence[str], needle: Needle, *, raw: bool) -> Sequence[str]:
        is_added = raw and needle.letters in _ADDED_TO_RAW_TEXT
        likely: list[str] = []
        for are_in_files, group in groupby(keys, self._is_in_a_file):
            own = list(group)
            if not are_in_files:
                likely += (k for k in own if task_files.may_hold(*self._task_folder(k), needle))
            else:
                likely += own if is_added else self._run_files.narrow(own, needle)
        return likely

    def in_reading_order(self, keys: Sequence[str]) -> Sequence[str]:
        """Going back and forth between files that are parsed whole would be quadratic."""
        if not self._has_run_files:
            return keys
        together = defaultdict(list)
        for key in keys:
            together[file_of(key) if self._is_in_a_file(key) else key].append(key)
        return [key for group in together.values() for key in group]

    def batches(self, keys: Sequence[str]) -> Iterator[Sequence[str]]:
        """A file that a worker has to parse whole goes to one worker."""
        batch: list[str] = []
        for key in keys:
            if len(batch) >= PAGE or (len(batch) >= self.batch and self._may_part(batch[-1], key)):
                yield batch
                batch = []
            batch.append(key)
        if batch:
            yield batch

    def reopener(self) -> Callable[[], Reader]:
        known = self._run_files.for_workers() if self._has_run_files else None
        return partial(TreeReader._reopened, self._root, self._mapping, self._only, known)

    @staticmethod
    def _reopened(
        root: Path, mapping: Path | None, only: str | None, known: ForWorkers | None
    ) -> Reader:
        reader = TreeReader(root)
        reader._mapping, reader._only = mapping, only
        if known:
            reader._run_files.take_over(known)
        return reader

    def is_read_alone(self, key: str) -> bool:
        return not self._is_in_a_file(key) or self._run_files.is_for_a_worker(file_of(key))

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        summaries = []
        for key in keys:
            if self._is_in_a_file(key):
                summaries += self._run_files.outlines([key])
            else:
                folder, name = self._task_folder(key)
                heads = RunsFolder(Path(folder)).heads([name])
                summaries += _placed(os.path.dirname(key), heads)
        return summaries

    def poll(self, keys: Sequence[str]) -> Stamps:
        own = files.signature(self.folder or self._root)
        if len(own) == 1:
            raise StoreError(f"{self.folder} cannot be read: {os.strerror(own[0])}")
        signatures = [own, *(files.signature(f"{self._root}/{path}") for path in self._watched)]
        stamps: dict[str, str] = {}
        in_files, of_files = [], None
        by_folder = defaultdict(list)
        for key in keys:
            if self._is_in_a_file(key):
                in_files.append(key)
            else:
                folder, slash, name = key.rpartition("/")
                by_folder[folder + slash].append(name)
        for folder, names in by_folder.items():
            found = task_files.stamps(f"{self._root}/{folder}", names)
            stamps |= {folder + name: stamp for name, stamp in found.items()}
        if in_files or self._has_run_files:
            stamps |= self._run_files.stamps(in_files)
            of_files = self._run_files.listing_stamp([self._only] if self._only else self._watched)
        # Two changes within one tick of the file system's clock look like one.
        now = time.time_ns()
        settling = any(0 <= now - signature[0] < _SETTLING_NANOSECONDS for signature in signatures)
        return Stamps(repr((signatures, settling, of_files)), stamps)

    @property
    def stamps_each_task(self) -> bool:
        return not self._has_run_files

    def take_changed(self) -> Collection[str]:
        return self._run_files.take_changed() if self._has_run_files else ()

    def expire(self, keys: Iterable[str]) -> bool:
        """The logs are checked in full. Their stamps come from their bytes, and need no help."""
        if self._has_run_files:
            self._run_files.distrust_spot_checks()
        return False

    def unmapped(self) -> list[Path]:
        paths = self._run_files.unmapped() if self._has_run_files else []
        return [self._root / path for path in paths]

    def location(self, key: str) -> str:
        return os.path.dirname(self.path_of(key))

    def path_of(self, key: str) -> str:
        return file_of(key) if self._is_in_a_file(key) else key

    def problems(self) -> list[Problem]:
        of_files = self._run_files.problems() if self._has_run_files else []
        return self._unreadable_folders + of_files

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        problems = self.problems()
        by_folder: dict[str, list[Summary]] = defaultdict(list, {} if self._only else {"": []})
        for task in summaries:
            if not (self._only or self._is_in_a_file(task.key)):
                folder, name = os.path.split(task.key)
                by_folder[folder].append(replace(task, key=name) if folder else task)
        for folder, tasks in by_folder.items():
            found = RunsFolder(self._root / folder).audit(tasks)
            problems += (replace(p, where=os.path.join(folder, p.where)) for p in found)
        return problems

    @cached_property
    def _run_files(self) -> RunFiles:
        # The first paint of a runs folder needs none of it.
        from slowtui.store.backends.run_files import RunFiles

        self._has_run_files = True
        return RunFiles(
            self._root, self._mapping, self._only, lambda: self._cache() if self._cache else None
        )

    def _task_folder(self, key: str) -> tuple[str, str]:
        """The runs folder that a task is in, and its name there."""
        folder, _, name = f"{self._root}/{key}".rpartition("/")
        return folder, name

    def _is_in_a_file(self, key: str) -> bool:
        if key.count("/") < 2:
            return False
        is_known = self._has_run_files and self._run_files.knows(file_of(key))
        return is_known or os.path.isfile(f"{self._root}/{file_of(key)}")

    def _may_part(self, key: str, following: str) -> bool:
        path = file_of(key)
        is_one_file = path == file_of(following) and self._is_in_a_file(key)
        return not (is_one_file and self._run_files.is_one_job(path))

    def _find(self, *, listing: bool, ahead: ReadAhead | None = None) -> Iterator[_Found]:
        """Everything below the source. Only a `listing` makes summaries.

        A run of llm-council that turns out to have lost a member is summarized again at the end.
        """
        if self._has_run_files:
            self._run_files.look_for_mappings()
        if self._only is None:
            yield from self._walk(listing, ahead)
        elif os.path.isdir(self._root / self._only):
            yield _Found([self._only], self.outlines([self._only]) if listing else [])
        else:
            yield from self._in_file(self._only, listing)
            self._run_files.keep_only({self._only})
            self._run_files.refuse_if_unread(self._only)
        if self._has_run_files:
            changed = self._run_files.find_lost_members()
            yield _Found([], self.outlines(changed) if listing else [])

    def _walk(self, listing: bool, ahead: ReadAhead | None) -> Iterator[_Found]:
        visits: list[Visit] = []
        unreadable = []
        try:
            walk = Walk(self._root)
            for visit in walk:
                visits.append(visit)
                if not visit.is_folder:
                    yield from () if ahead else self._in_file(visit.path, listing)
                    continue
                try:
                    yield from self._in_folder(walk, visit, listing)
                except OSError as error:
                    if not visit.path:
                        raise
                    message = f"cannot be read: {error.strerror}"
                    unreadable.append(Problem("note", f"{visit.path}/", message))
        except OSError as error:
            raise StoreError(f"{self._root} cannot be read: {error.strerror}") from None
        if ahead and (paths := [visit.path for visit in visits if not visit.is_folder]):
            self._run_files.index_ahead(paths, ahead)
            for path in paths:
                yield from self._in_file(path, listing)
        self._unreadable_folders = unreadable
        latest = heapq.nlargest(_WATCHED, visits, key=lambda visit: visit.modified)
        self._watched = [visit.path for visit in latest]
        if self._has_run_files:
            self._run_files.keep_only({visit.path for visit in visits})

    def _in_folder(self, walk: Walk, visit: Visit, listing: bool) -> Iterator[_Found]:
        folder = RunsFolder(self._root / visit.path)
        entries: list[os.DirEntry[str]] = []

        def scan() -> list[str]:
            with os.scandir(folder.path) as found:
                entries.extend(found)
            return [entry.name for entry in entries if entry.is_symlink() or entry.is_dir()]

        tasks: set[str] = set()
        if listing:
            for page in folder.listing(scan):
                tasks.update(task.key for task in page)
                yield _Found([], _placed(visit.path, page))
        else:
            tasks.update(filter(folder.is_task, scan()))
            yield _Found([os.path.join(visit.path, name) for name in sorted(tasks)], [])
        known = tasks | task_files.BESIDE_TASKS if tasks else {task_files.INDEX}
        walk.enter(visit, [entry for entry in entries if entry.name not in known])

    def _in_file(self, path: str, listing: bool) -> Iterator[_Found]:
        for keys in self._run_files.keys(path):
            yield _Found(keys, self._run_files.outlines(keys) if listing else [])


class _Found(NamedTuple):
    keys: Sequence[str]
    summaries: list[Summary]


def _placed(folder: str, summaries: list[Summary]) -> list[Summary]:
    """A runs folder knows its tasks by name, and the source knows them by path."""
    for summary in summaries if folder else ():
        summary.key = f"{folder}/{summary.key}"
    return summaries
