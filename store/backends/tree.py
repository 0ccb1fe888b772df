"""Reading a local source: one file, or a folder with runs in any format anywhere below it.

A key is a path below the source: that of a task's folder, or of a file and a run within it.
"""

from __future__ import annotations

import heapq
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.folder.reader import RunsFolder
from slowtui.store.backends.protocol import PAGE, Reader, Stamps, pages
from slowtui.store.backends.walk import Visit, Walk
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.needle import Needle
from slowtui.store.formats.run_file import file_of
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, summarize

if TYPE_CHECKING:
    from slowtui.store.backends.run_files import RunFiles
    from slowtui.store.model.run import Run

_WATCHED = 200  # of the folders and files that were changed last
_PAGE_SECONDS = 0.05
_SETTLING_NANOSECONDS = 2e9


class TreeReader(Reader):
    def __init__(self, path: Path) -> None:
        """Raises StoreError for a file that is plainly in no known format."""
        self.folder = path
        is_one = os.path.isfile(path) or os.path.lexists(path / "task.json")
        self._root = path.parent if is_one else path
        self._only = path.name if is_one else None
        self._watched: list[str] = []
        self._unreadable_folders: list[Problem] = []
        self._has_run_files = False
        if os.path.isfile(path):
            self._require_likely_format(path)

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

    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]:
        return list(self.read_each(keys, depth))

    def read_each(self, keys: Sequence[str], depth: Depth) -> Iterator[Run]:
        from slowtui.store.formats.slow_thinker.run import interpret  # it needs pydantic

        for key in keys:
            if self._is_in_a_file(key):
                yield from filter(None, [self._run_files.read(key)])
            elif stored := task_files.read_task(*self._task_folder(key)):
                stored.key = key
                yield interpret(stored)

    def narrow(self, keys: Sequence[str], needle: Needle, *, raw: bool) -> Sequence[str]:
        return [
            key
            for key in keys
            if self._is_in_a_file(key) or task_files.may_hold(*self._task_folder(key), needle)
        ]

    def in_reading_order(self, keys: Sequence[str]) -> Sequence[str]:
        """A file is parsed whole, so going back and forth between files would be quadratic."""
        if not self._has_run_files:
            return keys
        together = defaultdict(list)
        for key in keys:
            together[file_of(key) if self._is_in_a_file(key) else key].append(key)
        return [key for group in together.values() for key in group]

    def reopener(self) -> Callable[[], Reader]:
        return partial(TreeReader, self._root)

    def is_read_alone(self, key: str) -> bool:
        return not self._is_in_a_file(key)

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        summaries = []
        for key in keys:
            if self._is_in_a_file(key):
                summaries += super().outlines([key])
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
        stamps = {}
        for key in keys:
            if self._is_in_a_file(key):
                stamps[key] = self._run_files.stamp_of_run(key)
                if self._run_files.has_changed(file_of(key)):  # it may hold more runs now
                    signatures.append(files.signature(f"{self._root}/{file_of(key)}"))
            else:
                stamps[key] = task_files.stamp(*self._task_folder(key))
        # Two changes within one tick of the file system's clock look like one.
        now = time.time_ns()
        settling = any(0 <= now - signature[0] < _SETTLING_NANOSECONDS for signature in signatures)
        return Stamps(repr((signatures, settling)), stamps)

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
                by_folder[folder].append(replace(task, key=name))
        for folder, tasks in by_folder.items():
            found = RunsFolder(self._root / folder).audit(tasks)
            problems += (replace(p, where=os.path.join(folder, p.where)) for p in found)
        return problems

    @cached_property
    def _run_files(self) -> RunFiles:
        from slowtui.store.backends.run_files import RunFiles  # it needs pydantic

        self._has_run_files = True
        return RunFiles(self._root)

    def _task_folder(self, key: str) -> tuple[str, str]:
        """The runs folder that a task is in, and its name there."""
        folder, _, name = f"{self._root}/{key}".rpartition("/")
        return folder, name

    def _is_in_a_file(self, key: str) -> bool:
        return key.count("/") >= 2 and os.path.isfile(f"{self._root}/{file_of(key)}")

    def _find(self, *, listing: bool) -> Iterator[_Found]:
        """Everything below the source. Only a `listing` makes summaries.

        A run of llm-council that turns out to have lost a member is summarized again at the end.
        """
        if self._only is None:
            yield from self._walk(listing)
        elif os.path.isdir(self._root / self._only):
            yield _Found([self._only], self.outlines([self._only]) if listing else [])
        elif not self._run_files.is_ours(self._only):
            raise self._refusal()
        elif (problems := self.problems()) and not self._run_files.keys(self._only):
            raise StoreError(f"{self.folder}: {problems[0].message}.")
        else:
            yield from self._in_file(self._only, listing)
        if self._has_run_files:
            changed = self._run_files.find_lost_members()
            yield _Found([], self.outlines(changed) if listing else [])

    def _walk(self, listing: bool) -> Iterator[_Found]:
        visits: list[Visit] = []
        unreadable = []
        try:
            walk = Walk(self._root)
            for visit in walk:
                visits.append(visit)
                if not visit.is_folder:
                    yield from self._in_file(visit.path, listing)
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
        self._unreadable_folders = unreadable
        latest = heapq.nlargest(_WATCHED, visits, key=lambda visit: visit.modified)
        self._watched = [visit.path for visit in latest]
        if self._has_run_files:
            self._run_files.keep_only({visit.path for visit in visits})

    def _in_folder(self, walk: Walk, visit: Visit, listing: bool) -> Iterator[_Found]:
        folder = RunsFolder(self._root / visit.path)
        with os.scandir(folder.path) as scan:
            entries = list(scan)
        names = [entry.name for entry in entries if entry.is_symlink() or entry.is_dir()]
        tasks: set[str] = set()
        if listing:
            for page in folder.listing(names):
                tasks.update(task.key for task in page)
                yield _Found([], _placed(visit.path, page))
        else:
            tasks.update(filter(folder.is_task, names))
            yield _Found([os.path.join(visit.path, name) for name in sorted(tasks)], [])
        known = tasks | task_files.BESIDE_TASKS if tasks else {task_files.INDEX}
        walk.enter(visit, [entry for entry in entries if entry.name not in known])

    def _in_file(self, path: str, listing: bool) -> Iterator[_Found]:
        for keys in pages(self._run_files.keys(path), PAGE):
            runs = filter(None, map(self._run_files.read, keys if listing else ()))
            yield _Found(keys, list(map(summarize, runs)))

    def _require_likely_format(self, path: Path) -> None:
        from slowtui.store.backends.run_files import sniff

        try:
            _, likely = sniff(path)
            if not likely:
                raise self._refusal()
        except RefusedError as error:
            raise StoreError(f"{self.folder}: {error}.") from None

    def _refusal(self) -> StoreError:
        from slowtui.store.backends.run_files import UNKNOWN_FORMAT

        return StoreError(f"{self.folder} is {UNKNOWN_FORMAT}.")


class _Found(NamedTuple):
    keys: Sequence[str]
    summaries: list[Summary]


def _placed(folder: str, summaries: list[Summary]) -> list[Summary]:
    """A runs folder knows its tasks by name, and the source knows them by path."""
    for summary in summaries if folder else ():
        summary.key = f"{folder}/{summary.key}"
    return summaries
