"""From an id that a user typed, or any unique start of one, to the task that it names."""

from collections import defaultdict
from collections.abc import Sequence

from slowtui.store.backends.protocol import PAGE, Reader, pages
from slowtui.store.base.errors import AmbiguousError, NotFoundError
from slowtui.store.base.ids import by_prefix, name_in_key
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary, each_once, summarize


def find_tasks(reader: Reader, prefixes: Sequence[str]) -> list[Summary]:
    """The tasks as asked for, each once, in its latest state. A folder's name serves as an id."""
    all_keys = reader.keys()
    by_name = defaultdict(list)
    for key in all_keys:
        by_name[name_in_key(key)].append(key)
    found = {}
    for prefix in prefixes:
        name = by_prefix(by_name, prefix, "task")
        keys = by_name[name] if name else _renamed(reader, by_name, prefix)
        tasks = each_once(map(summarize, reader.read(keys, Depth.OUTLINE)))
        if not tasks:
            raise NotFoundError(f"No task's id starts with “{prefix}”. `slowtui ls` lists them.")
        if len(tasks) > 1:
            raise AmbiguousError(f"“{prefix}” names {len(tasks)} folders. Give the task's id.")
        found[tasks[0].key] = tasks[0]
    return list(found.values())


def find_keys(reader: Reader, prefixes: Sequence[str]) -> list[str]:
    """The keys of those tasks or, with no prefixes, of all."""
    return [task.key for task in find_tasks(reader, prefixes)] if prefixes else reader.keys()


def _renamed(reader: Reader, by_name: dict[str, list[str]], prefix: str) -> list[str]:
    """A task's folder may have been renamed, and then its id is found only inside."""
    keys = [key for named in by_name.values() for key in named] if reader.folder else []
    by_id = defaultdict(list)
    for page in pages(keys, PAGE):
        for task in reader.outlines(page):
            by_id[task.task_id].append(task.key)
    return by_id[by_prefix(by_id, prefix, "task") or ""]
