"""From an id that a user typed, or any unique prefix of one, to the thing it names."""

from collections.abc import Iterable, Sequence

from slowtui.store.backends.protocol import PAGE, Reader, pages
from slowtui.store.base.errors import AmbiguousError, NotFoundError


def by_prefix(ids: Iterable[str], prefix: str, noun: str) -> str | None:
    wanted = prefix.strip().rstrip("/").lower()
    found = [name for name in ids if wanted and name.lower().startswith(wanted)]
    found = [name for name in found if name.lower() == wanted] or found
    if len(found) > 1:
        some = ", ".join(sorted(found)[:3])
        raise AmbiguousError(f"“{prefix}” starts {len(found):,} {noun} ids, such as {some}.")
    return found[0] if found else None


def find_tasks(reader: Reader, prefixes: Sequence[str]) -> list[str]:
    """Keys, in the order asked and each once. Without prefixes, those of all tasks."""
    keys = reader.keys()
    found = [
        by_prefix(keys, prefix, "task") or _renamed(reader, keys, prefix) for prefix in prefixes
    ]
    return list(dict.fromkeys(found)) if prefixes else keys


def _renamed(reader: Reader, keys: list[str], prefix: str) -> str:
    """A task's folder may have been renamed, and then its id is found only inside."""
    batches = pages(keys, PAGE) if reader.folder else ()
    ids = {task.task_id: task.key for batch in batches for task in reader.outlines(batch)}
    if task_id := by_prefix(ids, prefix, "task"):
        return ids[task_id]
    raise NotFoundError(f"No task's id starts with “{prefix}”. `slowtui ls` lists them.")
