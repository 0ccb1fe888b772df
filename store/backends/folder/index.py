"""`index.json`. It only speeds up the first paint, and may be absent, stale, torn or foreign."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowtui.store.backends.folder import files
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.times import instant, parse_time
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

_FIRST_PAGE_BYTES, _PAGE_BYTES = 32 * 1024, 256 * 1024
_BETWEEN_ENTRIES = re.compile(rb'\}\s*,\s*(?=\{\s*"task_id")')


def pages_from_the_end(root: Path) -> Iterator[list[Json]]:
    """The entries that are in our shape. They are appended, so the newest come first.

    Parsing a slice at a time paints 100,000 tasks as soon as 100, and never holds the GIL for
    long. A slice that does not parse ends it, and the tasks themselves are read for the rest.
    """
    with suppress(FileNotFoundError, RefusedError):
        data = files.read_bytes(root / files.INDEX)
        end, size = len(data), _FIRST_PAGE_BYTES
        while end:
            cut = end > size and _BETWEEN_ENTRIES.search(data, end - size, end)
            text = b"[" + data[cut.end() : end] if cut else data[:end]
            entries = jsontext.decode(text + b"]" if end < len(data) else text)
            yield list(filter(_is_ours, entries)) if isinstance(entries, list) else []
            end, size = cut.start() + 1 if cut else 0, _PAGE_BYTES


def refresh(root: Path, fresh: Mapping[str, Json]) -> list[str]:
    """Add or update entries by task id. One in another program's shape is kept as it is."""
    try:
        entries = _read(root)
    except FileNotFoundError:
        entries = []
    except RefusedError as error:
        return [f"{files.INDEX} was left as it is, without the new entries: {error}"]
    unlisted, updated = dict(fresh), []
    for entry in entries:
        ours = unlisted.pop(_task_id(entry), None)
        updated.append(entry | ours if ours and ours.keys() <= entry.keys() else entry)
    updated += sorted(unlisted.values(), key=lambda e: instant(parse_time(e["created_at"])))
    if updated != entries:
        try:
            files.replace_file(root / files.INDEX, jsontext.encode(updated))
        except RefusedError as error:
            return [f"{files.INDEX} was left as it is: it would be {error}"]
    return []


def audit(root: Path, summaries: Sequence[Summary]) -> Iterator[Problem]:
    try:
        entries = {_task_id(entry): entry for entry in _read(root)}
    except FileNotFoundError:
        return
    except RefusedError as error:
        yield Problem("note", files.INDEX, f"not used: {error}")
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


def _disagrees(entry: Json, task: Summary) -> bool:
    facts = {"status": task.status, "analysis_count": task.analyses}
    return any(fact is not None and entry.get(name, fact) != fact for name, fact in facts.items())


def _stale(message: str) -> Problem:
    return Problem("note", files.INDEX, f"stale: {message}")


def _task_id(entry: Any) -> str:
    return normal_id(entry.get("task_id")) if isinstance(entry, dict) else ""


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and "prompt_name" in entry and type(entry.get("task_id")) is str


def _read(root: Path) -> list[Any]:
    entries: list[Any] = files.read_json(root / files.INDEX, list)
    return entries
