"""Keeping `index.json` current. It only speeds up a listing, and may be absent, torn or foreign."""

import os
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.waiting import read_settled
from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.text import plural
from slowtui.store.base.times import instant, parse_time
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

_ATTEMPTS = 20


class IndexEntry(NamedTuple):
    fields: Json
    withheld: int = 0
    """The permission bits that a file which holds it must not have."""


def refresh(root: Path, fresh: Sequence[IndexEntry]) -> list[str]:
    """Add or update entries by task id. Returns notices for the user.

    Other programs do not take our lock. So the new index takes the place of the old one only
    if that has not changed since it was read, and otherwise the work is done again.
    """
    path = root / task_files.INDEX
    fresh, private = _fit_to_list(path, fresh)
    withheld = reduce(or_, (entry.withheld for entry in fresh), 0)
    for _ in range(_ATTEMPTS):
        signature, entries = read_settled(
            partial(_read_signed, root),
            lambda read: [path] if isinstance(read[1], RefusedError) else [],
        )
        if isinstance(entries, RefusedError):
            return [f"{task_files.INDEX} was left as it is, without the new entries: {entries}"]
        notices = _left_out(entries, private)
        if (updated := _merged(entries, fresh)) == entries:
            return notices
        try:
            data = jsontext.encode(updated)
        except RefusedError as error:
            return [f"{task_files.INDEX} was left as it is: it would be {error}"]
        with files.replacement(path, data, withheld) as temporary:
            if files.signature(path) == signature:
                os.replace(temporary, path)
                files.sync(root)
                return notices
    return [f"{task_files.INDEX} lacks the new entries, because another program keeps changing it"]


def audit(root: Path, summaries: Sequence[Summary]) -> Iterator[Problem]:
    try:
        entries = {_task_id(entry): entry for entry in _read(root)}
    except FileNotFoundError:
        return
    except RefusedError as error:
        yield Problem("note", task_files.INDEX, f"not used: {error}")
        return
    entries.pop("", None)
    for task in summaries:
        entry = entries.pop(task.task_id, None)
        if entry is None:
            yield _stale(f"no entry for task {task.task_id}")
        elif task.status and _disagrees(entry, task):
            yield _stale(f"the entry for task {task.task_id} is out of date")
    for task_id, entry in entries.items():
        name = f" ({as_text(entry['prompt_name'])[:80]})" if "prompt_name" in entry else ""
        yield _stale(f"it lists task {task_id[:40]}{name}, whose folder is gone")


def _fit_to_list(
    path: Path, fresh: Sequence[IndexEntry]
) -> tuple[Sequence[IndexEntry], list[Json]]:
    """The entries that may go in, and the rest: a private task stays out of a public index."""
    if not path.exists():
        return fresh, []
    closed = files.closed_to(path.stat().st_mode)
    fit = [entry for entry in fresh if not entry.withheld & ~closed]
    return fit, [entry.fields for entry in fresh if entry.withheld & ~closed]


def _left_out(entries: list[Any], private: list[Json]) -> list[str]:
    """A notice of the private tasks, but for those that the index already has as they are."""
    listed = {_task_id(entry): entry for entry in entries} if private else {}
    if not (count := sum(listed.get(_task_id(entry)) != entry for entry in private)):
        return []
    tasks = plural(count, "private task")
    return [f"{task_files.INDEX} does not list {tasks}, because other users can read it"]


def _read_signed(root: Path) -> tuple[tuple[int, ...], list[Any] | RefusedError]:
    signature = files.signature(root / task_files.INDEX)
    try:
        return signature, _read(root)
    except FileNotFoundError:
        return signature, []
    except RefusedError as error:
        return signature, error


def _merged(entries: list[Any], fresh: Sequence[IndexEntry]) -> list[Any]:
    """The entry to store. One that another program wrote in its own shape is left as it is."""
    unlisted, updated = {_task_id(entry.fields): entry.fields for entry in fresh}, []
    for entry in entries:
        ours = unlisted.pop(_task_id(entry), None)
        updated.append(entry | ours if ours and ours.keys() <= entry.keys() else entry)
    return updated + sorted(unlisted.values(), key=lambda e: instant(parse_time(e["created_at"])))


def _disagrees(entry: Json, task: Summary) -> bool:
    facts = {"status": task.status, "analysis_count": task.analyses}
    return any(fact is not None and entry.get(name, fact) != fact for name, fact in facts.items())


def _stale(message: str) -> Problem:
    return Problem("note", task_files.INDEX, f"stale: {message}")


def _task_id(entry: Any) -> str:
    return normal_id(entry.get("task_id")) if isinstance(entry, dict) else ""


def _read(root: Path) -> list[Any]:
    entries: list[Any] = files.read_json(root / task_files.INDEX, list)
    return entries
