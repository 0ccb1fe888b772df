"""The open sources as one. It blocks: commands call it, and screens await `AsyncStore`.

The browser's first paint imports this, so what needs pydantic or SQLite is imported on first use.
"""

from __future__ import annotations

import os
import threading
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slowtui.store.backends.lookup import the_one
from slowtui.store.backends.source import Source, distinct_names
from slowtui.store.base.errors import AmbiguousError, NotFoundError, StoreError, UnmappedError
from slowtui.store.base.ids import name_in_key
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import JOINED, declare_joined
from slowtui.store.catalog.filters import parse_filter
from slowtui.store.model.depth import Depth
from slowtui.store.model.identity import TaskIds
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.pricing.prices import load_prices
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.sources.open_source import OpenSource

if TYPE_CHECKING:
    from slowtui.store.backends.joined_file import JoinedFile
    from slowtui.store.catalog.search import Found
    from slowtui.store.derive.examined import CheckedRun
    from slowtui.store.model.run import Run
    from slowtui.store.transfer.delivery import Report

SOURCE_HIDDEN = "A source is not answering. Blind mode hides which, and why."
_REMEMBERED_RUNS = 4
_MOST_NAMED = 5


def read_joins(paths: Sequence[Path]) -> list[JoinedFile]:
    """Read the files of `--join`. From then on, their fields can be named."""
    if not paths:
        return []
    from slowtui.store.backends.joined_file import read_joined_files

    joins = read_joined_files(paths)
    declare_joined(name for file in joins for name in file.fields)
    return joins


class Store:
    def __init__(
        self,
        sources: Sequence[Source],
        prices_file: Path | None = None,
        reviews_file: Path | None = None,
        joins: Sequence[JoinedFile] = (),
    ) -> None:
        """Connects to nothing yet, but fails at once if no source can be opened."""
        self.prices_file = prices_file
        self.prices = load_prices(prices_file)
        self.joins = joins
        self.joined_fields = [JOINED[name] for file in joins for name in file.fields]
        self.join_notes: list[str] = []
        """What the joined files held that was not used, when tasks were last read."""
        self.sources = [
            OpenSource(source, number, name, self.prices, joins)
            for number, (source, name) in enumerate(distinct_names(sources).items())
        ]
        self.reviews = ReviewBook(reviews_file, self.holds)
        self.ids = TaskIds()
        self.damaged: list[Summary] = []
        """Of the tasks that were last read for an answer, those that could be read only in part."""
        self.holds_working_folder = self.holds(Path("a-new-file"))
        self._last_whole: OrderedDict[TaskRef, Run] = OrderedDict()
        self._lock = threading.Lock()
        if not self.unmapped():  # the browser offers a draft, and a command fails when it reads
            self.require_a_source()

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources)

    def tasks(self, filter: str = "") -> list[Json]:
        """The rows of `ls --json`. It raises if any source fails, and warns of what it left out."""
        from slowtui.store.catalog.task_rows import task_columns_with
        from slowtui.store.model.columns import as_json
        from slowtui.store.sources.collection import read_tasks

        found = read_tasks(self, needs=["checks"], where=parse_filter(filter, datetime.now(UTC)))
        self._warn_or_raise()
        columns = task_columns_with(self.joined_fields)
        return [as_json(columns, task.summary) for task in found]

    def query(self, sql: str, filter: str = "") -> list[Json]:
        """The rows of `sql --json`, on the same terms."""
        from slowtui.store.sources.query import run_query

        result = run_query(self, sql, parse_filter(filter, datetime.now(UTC)))
        self._warn_or_raise(*result.notes)
        return result.rows

    def require_a_source(self) -> None:
        """One source failing leaves the others working. This raises if all have failed."""
        if all(source.error for source in self.sources):
            raise StoreError(" ".join(str(source.error) for source in self.sources))

    def unmapped(self) -> list[Path]:
        """The logs that have so far been left out for want of a mapping."""
        found = []
        for source in self.sources:
            if isinstance(source.error, UnmappedError):
                found.append(source.error.path)
            elif not source.error:
                found += source.reader.unmapped()
        return found

    def holds(self, path: Path) -> bool:
        """Whether writing to `path` would change a source."""
        return any(opened.source.holds(path) for opened in self.sources)

    def path_of(self, task: Summary) -> str:
        """Where a task is stored, with its source's name if there are several."""
        source = self.sources[task.origin]
        path = source.reader.path_of(task.key)
        if len(self.sources) == 1:
            return path
        return source.name if source.name.endswith(path) else f"{source.name}/{path}"

    def shown(self, task: Summary) -> Summary:
        """A summary under the id that it is listed by, with its review and joined values."""
        task = self.reviews.attach(self.ids.named(task))
        for file in self.joins:
            if values := file.values(task):
                task = replace(task, values={**task.values, **values})
        return task

    def left_out(self) -> list[str]:
        """What an answer about many runs lacks, in sentences. Ask once the runs have been read."""
        said: list[str] = []
        for source in self.sources:
            problems = source.problems()
            for problem in problems[:_MOST_NAMED]:
                is_lost = problem.leaves_out and not source.source.is_database
                said.append(f"{'Not read' if is_lost else 'Note'}: {source.name}: {problem}")
            if more := problems[_MOST_NAMED:]:
                count = plural(len(more), "more problem")
                said.append(f"{source.name} has {count}, which `slowtui check` lists.")
            if source.error:
                cause = str(source.error).removeprefix(f"{source.name}: ")
                said.append(f"Left out {source.name}: {cause}")
        if self.damaged:
            ids = [task.task_id[:8] for task in self.damaged[:_MOST_NAMED]]
            some = ", ".join([*ids, "…"] if len(self.damaged) > len(ids) else ids)
            said.append(
                f"Read only in part: {plural(len(self.damaged), 'damaged task')} ({some})."
                " What cannot be read is left out, and `slowtui check` lists it."
            )
        if self.ids.copies:
            said.append(f"Left out {plural(self.ids.copies, 'duplicate')}: each task counts once.")
        return said + self.join_notes

    def find_task(self, prefix: str) -> TaskRef:
        return self.find_summary(prefix).ref

    def find_summary(self, prefix: str) -> Summary:
        """The task with this id, or unique start of one, in whichever source has it latest."""
        found, failure = [], None
        for source in self.sources:
            try:
                found += source.find(prefix)
            except AmbiguousError:
                raise
            except StoreError as error:
                failure = failure or error
        if failure and not found:
            raise failure
        return self.shown(the_one(found, prefix, self.ids))

    def find_tasks_if_any(self, prefixes: Sequence[str]) -> list[TaskRef]:
        """A task for each prefix, or none at all if the first is not a task's."""
        try:
            first = self.find_task(prefixes[0])
        except AmbiguousError:
            raise
        except NotFoundError:
            return []
        try:
            return [first, *[self.find_task(prefix) for prefix in prefixes[1:]]]
        except NotFoundError as error:
            raise NotFoundError(f"{error} A task can be compared only with a task.") from None

    def examine(self, ref: TaskRef, depth: Depth = Depth.WHOLE) -> CheckedRun:
        """The task as it is now or, while a file of it is half written, as it last was whole."""
        from slowtui.store.derive.examined import examine

        source = self.sources[ref.origin]
        found = source.reader.read([ref.key], depth)
        if not found:
            raise NotFoundError(f"Task {name_in_key(ref.key)} is no longer there.")
        run = self._or_last_whole(ref, found[0])
        if (task_id := self.ids.of(ref, run.task_id)) != run.task_id:
            run = replace(run, head=run.head._replace(task_id=task_id))
        examined = examine(run, self.prices)
        source.adopt([examined.summary])
        return examined

    def search(self, refs: Sequence[TaskRef], phrase: str, *, raw: bool) -> Iterator[Found]:
        from slowtui.store.catalog.search import search

        for source, keys in self._by_source(refs):
            for found in search(source.catalog, source.number, keys, phrase, raw=raw):
                for number, hit in enumerate(found.hits):
                    if (task_id := self.ids.of(hit.task, hit.task_id)) != hit.task_id:
                        found.hits[number] = hit._replace(task_id=task_id)
                yield found

    def prepare_searches(self, refs: Sequence[TaskRef]) -> Iterator[int]:
        """Keep each local task's distinct words, so that the next search reads few of them.

        It yields how many more tasks are done, and stops when it is no longer asked.
        """
        from slowtui.store.catalog.search import WORDS

        for source, keys in self._by_source(refs):
            if not source.source.is_database:
                yield from map(len, source.catalog.rows(keys, [WORDS]))

    def export(
        self,
        tasks: Sequence[tuple[TaskRef, str]],
        path: Path,
        form: str,
        /,
        *,
        compared: bool = False,
        **options: Any,
    ) -> Report:
        """Each task is its reference and its id. `options` are those of `export_tasks`."""
        from slowtui.store.transfer.export import BUNDLE, export_comparison, export_tasks

        self._require_outside(path)
        pairs = [(self.sources[ref.origin].source, task_id) for ref, task_id in tasks]
        if compared:
            return export_comparison(pairs, path, form, self.prices, joins=self.joins, **options)
        chosen = defaultdict(list)
        for source, task_id in pairs:
            chosen[source].append(task_id)
        report = export_tasks(chosen, path, form, self.prices, joins=self.joins, **options)
        if form == BUNDLE:
            report.notice_reviews(self.reviews)
        return report

    def save_excerpt(
        self, ref: TaskRef | None, excerpt: object, path: Path, *, overwrite: bool
    ) -> tuple[str, list[str]]:
        """Write one of a task's texts or records. Returns it as masked, and any notice of that."""
        from slowtui.store.transfer.export import masked_excerpt
        from slowtui.store.transfer.output import save_text

        runs = self.sources[ref.origin].reader.read([ref.key]) if ref else []
        text, notices = masked_excerpt(excerpt, runs)
        save_text([opened.source for opened in self.sources], path, text, overwrite=overwrite)
        return text, notices

    def _require_outside(self, path: Path) -> None:
        if self.holds(Path(os.path.expanduser(path))):
            raise StoreError(f"{path} would change a source. Choose a place outside it.")

    def _warn_or_raise(self, *notes: str) -> None:
        """A program reads no standard error, so it must not get part of an answer unawares."""
        for source in self.sources:
            if source.error:
                raise source.error
        for note in (*self.left_out(), *notes):
            warnings.warn(note, stacklevel=4)

    def _by_source(self, refs: Sequence[TaskRef]) -> Iterator[tuple[OpenSource, list[str]]]:
        in_order = sorted(refs, key=lambda ref: ref.origin)
        for origin, own in groupby(in_order, key=lambda ref: ref.origin):
            yield self.sources[origin], [ref.key for ref in own]

    def _or_last_whole(self, ref: TaskRef, run: Run) -> Run:
        with self._lock:
            whole = self._last_whole.get(ref)
            if not run.torn:
                self._last_whole.pop(ref, None)
                self._last_whole[ref] = run
                if len(self._last_whole) > _REMEMBERED_RUNS:
                    self._last_whole.popitem(last=False)
        if not run.torn or whole is None:
            return run
        problems = [*run.reading_problems, Problem("note", "task", "shown as last read whole")]
        return replace(whole, stamp=run.stamp, torn=True, reading_problems=problems)
