"""One task's folder, and the prompt and configuration files that it names.

Paths are joined as text here: `pathlib` would take longer than reading the small files does.
"""

import marshal
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slowtui.store.backends.protocol import missing_shared
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.formats.slow_thinker import format_1
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS, StoredTask
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.base.needle import Needle

SHARED_FOLDERS = {"prompt": "prompts", "configuration": "configurations"}
WORK_FOLDER = ".slowtui"
INDEX = "index.json"
MANIFEST = "manifest.json"
BESIDE_TASKS = frozenset({*SHARED_FOLDERS.values(), INDEX, MANIFEST})


FILES = {"task": dict, "proposals": list, "votes": list, "plan": dict}

Root = Path | str
SharedKey = tuple[str, str]
"""One of the `SHARED_PARTS`, and the key that a task gives for it."""


def read_task(root: Root, key: str) -> StoredTask | None:
    # Stamped first, so that a write during the reading shows as a change afterwards.
    stored = StoredTask(key, stamp=stamp(root, key))
    if not _read_head(root, stored):
        return None
    # The reverse of the order of writing, so that nothing refers to a record not yet seen.
    folder = f"{root}/{key}"
    try:
        for name in analysis_files(folder, stored.format_1):
            if (record := _read_part(stored, "analyses", folder, name, dict)) is not None:
                stored.analyses.append(format_1.identified(record, stored, name))
    except RefusedError as error:
        stored.mark_unread("analyses", "analyses/", str(error))
    stored.plan = _read_part(stored, "plan", folder, "plan.json", dict)
    stored.votes = _read_part(stored, "votes", folder, "votes.json", list) or []
    stored.proposals = _read_part(stored, "proposals", folder, "proposals.json", list) or []
    return stored


def read_head_files(root: Root, key: str) -> StoredTask | None:
    """Read only the small files: enough for a row of the index."""
    stored = StoredTask(key, unread={"proposals", "votes", "analyses"})
    stored.plan = {} if os.path.exists(f"{root}/{key}/plan.json") else None
    return stored if _read_head(root, stored) else None


def shared_path(root: Root, part: str, key: str) -> Path:
    return Path(root, _shared_name(root, part, key))


def is_broken_link(root: Root, key: str) -> bool:
    return os.path.islink(f"{root}/{key}") and not os.path.exists(f"{root}/{key}")


def stamp(root: Root, key: str) -> str:
    return stamps(root, [key])[key]


def stamps(root: Root, keys: Iterable[str]) -> dict[str, str]:
    """Each is a digest of the names, sizes, times and inodes of a task's files."""
    from hashlib import blake2b  # 3 ms for OpenSSL, which the first paint does without

    of_shared: dict[SharedKey, object] = {}
    found = {}
    for key in keys:
        names, shared_keys = _own_names_and_shared_keys(root, key)
        signatures: list[object] = [files.signature(f"{root}/{name}") for name in names]
        for shared_key in shared_keys:
            if shared_key not in of_shared:
                of_shared[shared_key] = [
                    (name, files.signature(f"{root}/{name}"))
                    for name in _shared_names(root, [shared_key])
                ]
            signatures.append(of_shared[shared_key])
        found[key] = blake2b(marshal.dumps((names, signatures), 2), digest_size=8).hexdigest()
    return found


def may_hold(root: Root, key: str, needle: "Needle") -> bool:
    """Whether a search must read this task. An unreadable or cut-off file may hold anything."""
    for name in file_names(root, key):
        try:
            data = files.read_bytes(f"{root}/{name}")
        except FileNotFoundError:
            continue
        except RefusedError:
            return True
        if not data[-64:].rstrip().endswith((b"]", b"}")) or needle.may_be_in(data):
            return True
    return False


def file_names(root: Root, key: str) -> list[str]:
    """Every file that a task is read from, or would be if it existed, as a path below `root`."""
    names, shared_keys = _own_names_and_shared_keys(root, key)
    return [*names, *_shared_names(root, shared_keys)]


def _own_names_and_shared_keys(root: Root, key: str) -> tuple[list[str], list[SharedKey]]:
    names = [f"{key}/{part}.json" for part in FILES]
    try:
        task = files.read_json(f"{root}/{key}/task.json", dict)
    except (FileNotFoundError, RefusedError):
        task = {}
    try:
        analyses = analysis_files(f"{root}/{key}", format_1.recognises(task))
    except RefusedError:
        analyses = ["analyses"]
    names += [f"{key}/{name}" for name in analyses]
    return names, [(part, as_text(task.get(f"{part}_key"))) for part in SHARED_PARTS]


def _shared_names(root: Root, shared_keys: Iterable[SharedKey]) -> Iterator[str]:
    for part, key in shared_keys:
        with suppress(RefusedError):
            yield _shared_name(root, part, key)


def analysis_files(folder: str, is_format_1: bool) -> list[str]:
    inside = [f"analyses/{name}" for name in files.json_names(f"{folder}/analyses")]
    if not is_format_1:
        return inside
    return [name for name in files.json_names(folder) if name.startswith("analysis")] + inside


def _shared_name(root: Root, part: str, key: str) -> str:
    """The file of a prompt or configuration. Keys are hexadecimal, so either case finds it."""
    folder = SHARED_FOLDERS[part]
    for spelling in (files.plain_name(key), key.lower(), key.upper()):
        if os.access(f"{root}/{folder}/{spelling}.json", os.F_OK, follow_symlinks=False):
            return f"{folder}/{spelling}.json"
    return f"{folder}/{key}.json"


def _read_head(root: Root, stored: StoredTask) -> bool:
    stored.task = _read_part(stored, "task", f"{root}/{stored.key}", "task.json", dict)
    if stored.task is None:
        if not stored.unread and is_broken_link(root, stored.key):
            stored.mark_unread("task", f"{stored.key}/", "a link to a folder that does not exist")
        return "task" in stored.unread
    if format_1.recognises(stored.task):
        format_1.lift_inline_records(stored, stored.task)
    else:
        for part in SHARED_PARTS:
            setattr(stored, part, _read_shared(root, stored, part, stored.task))
    return True


def _read_shared(root: Root, stored: StoredTask, part: str, task: Json) -> Any:
    key = as_text(task.get(f"{part}_key"))
    try:
        name = _shared_name(root, part, key) if key else None
    except RefusedError as error:
        stored.problems.append(Problem("damage", part, str(error)))
        return None
    record = name and _read_part(stored, part, root, name, dict)
    if record is None and part not in stored.unread:
        stored.problems.append(missing_shared(part, key))
    return record


def _read_part(stored: StoredTask, part: str, folder: Root, name: str, shape: type) -> Any:
    try:
        return files.read_json(f"{folder}/{name}", shape)
    except FileNotFoundError:
        return None
    except RefusedError as error:
        stored.mark_unread(part, name, str(error))
        return None
