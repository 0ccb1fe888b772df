"""From an id that a user typed, or any unique start of one, to the task that it names."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from slowtui.store.backends.protocol import PAGE, Reader, pages
from slowtui.store.base.errors import AmbiguousError, NotFoundError
from slowtui.store.base.ids import by_prefix, file_of, name_in_key
from slowtui.store.model.depth import Depth
from slowtui.store.model.identity import TaskIds
from slowtui.store.model.summary import Summary, summarize

_MOST_NAMED = 5


def find_tasks(reader: Reader, prefixes: Sequence[str]) -> list[Summary]:
    """The tasks as asked for, each once, in its latest state."""
    keys, found = reader.keys(), {}
    for prefix in prefixes:
        task = the_one(candidates(reader, keys, prefix), prefix, TaskIds())
        found[task.key] = task
    return list(found.values())


def find_keys(reader: Reader, prefixes: Sequence[str]) -> list[str]:
    """The keys of those tasks or, with no prefixes, of all."""
    return [task.key for task in find_tasks(reader, prefixes)] if prefixes else reader.keys()


def candidates(reader: Reader, keys: Sequence[str], prefix: str) -> list[Summary]:
    """Each task with the stored id that the prefix leads to. A folder's name serves as an id."""
    by_name = defaultdict(list)
    for key in keys:
        by_name[name_in_key(key)].append(key)
    name = by_prefix(by_name, prefix, "task")
    named = by_name[name] if name else _known_only_inside(reader, keys, prefix)
    return with_files(reader, list(map(summarize, reader.read(named, Depth.OUTLINE))))


def the_one(found: Sequence[Summary], prefix: str, ids: TaskIds) -> Summary:
    """Among the candidates, the task that the prefix names."""
    tasks = ids.each_once(found)
    meant = [task for task in tasks if by_prefix([task.task_id], prefix, "task")]
    meant = meant or [task for task in tasks if _has_own_id(task, prefix)] or tasks
    if not meant:
        raise NotFoundError(f"No task's id starts with “{prefix}”. `slowtui ls` lists them.")
    if len(meant) > 1:
        some = ", ".join(f"{task.task_id[:8]} ({task.label})" for task in meant[:_MOST_NAMED])
        raise AmbiguousError(f"“{prefix}” names {len(meant)} tasks. Choose from {some}.")
    return meant[0]


def with_files(reader: Reader, tasks: list[Summary]) -> list[Summary]:
    """Give its file to each task that only its file tells from a repeat."""
    for task in tasks:
        if reader.folder and not task.format.has_own_ids:
            task.file = _real_path(reader.folder, file_of(task.key))
    return tasks


@lru_cache(64)
def _real_path(source: Path, file: str) -> str:
    return os.path.realpath(source / file if source.is_dir() else source)


def _known_only_inside(reader: Reader, keys: Sequence[str], prefix: str) -> list[str]:
    """A task's folder may have been renamed, or the task may go by one of its `own_ids`."""
    if reader.remote:  # an own id ends as the stored one does
        keys = [key for key in keys if prefix[8:] and key[8:].startswith(prefix[8:].lower())]
    tasks = [task for page in pages(keys, PAGE) for task in reader.outlines(page)]
    stored_ids = {by_prefix({task.task_id for task in tasks}, prefix, "task")}
    if stored_ids == {None}:
        stored_ids = {t.task_id for t in with_files(reader, tasks) if _has_own_id(t, prefix)}
    return [task.key for task in tasks if task.task_id in stored_ids]


def _has_own_id(task: Summary, prefix: str) -> bool:
    """A short prefix would match by chance, and so open a task that was never listed under it."""
    return len(prefix) >= 4 and any(own.startswith(prefix.lower()) for own in task.own_ids)
