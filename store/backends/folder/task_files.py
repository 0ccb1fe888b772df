"""One task's folder, and the prompt and configuration files that it names."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowtui.store.backends.folder import files
from slowtui.store.backends.protocol import missing_shared
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.slow_thinker import format_1
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS, Json, Problem, StoredTask

FILES = {"task": dict, "proposals": list, "votes": list, "plan": dict}


def read_task(root: Path, key: str) -> StoredTask | None:
    # Stamped first, so that a write during the reading shows as a change afterwards.
    stored = StoredTask(key, stamp=stamp(root, key))
    if not _read_head(root, stored):
        return None
    # The reverse of the order of writing, so that nothing refers to a record not yet seen.
    folder = root / key
    try:
        for name in analysis_files(str(folder), stored.format_1):
            if (record := _read_part(stored, "analyses", folder, name, dict)) is not None:
                stored.analyses.append(format_1.identified(record, stored, name))
    except RefusedError as error:
        stored.mark_unread("analyses", "analyses/", str(error))
    stored.plan = _read_part(stored, "plan", folder, "plan.json", dict)
    stored.votes = _read_part(stored, "votes", folder, "votes.json", list) or []
    stored.proposals = _read_part(stored, "proposals", folder, "proposals.json", list) or []
    return stored


def glance_at_task(root: Path, key: str) -> StoredTask | None:
    """Only the small files: enough for a row of the index."""
    stored = StoredTask(key, unread={"proposals", "votes", "analyses"})
    stored.plan = {} if os.path.exists(f"{root}/{key}/plan.json") else None
    return stored if _read_head(root, stored) else None


def shared_path(root: Path, part: str, key: str) -> Path:
    """The file of a prompt or configuration. Keys are hexadecimal, so either case finds it."""
    folder = root / files.SHARED_FOLDERS[part]
    spellings = (files.plain_name(key), key.lower(), key.upper())
    paths = (folder / f"{spelling}.json" for spelling in spellings)
    return next(filter(os.path.lexists, paths), folder / f"{key}.json")


def is_broken_link(root: Path, key: str) -> bool:
    return os.path.islink(root / key) and not os.path.exists(root / key)


def stamp(root: Path, key: str) -> str:
    folder = f"{root}/{key}"
    signatures: list[object] = [files.signature(f"{folder}/{part}.json") for part in FILES]
    old = False
    with suppress(FileNotFoundError, RefusedError):
        task = files.read_json(f"{folder}/task.json", dict)
        old = format_1.recognises(task)
        for part in SHARED_PARTS:
            with suppress(RefusedError):
                path = shared_path(root, part, as_text(task.get(f"{part}_key")))
                signatures.append(files.signature(path))
    with suppress(RefusedError):
        names = analysis_files(folder, old)
        signatures += [names, *(files.signature(f"{folder}/{name}") for name in names)]
    return hashlib.blake2b(repr(signatures).encode(), digest_size=8).hexdigest()


def _read_head(root: Path, stored: StoredTask) -> bool:
    stored.task = _read_part(stored, "task", root / stored.key, "task.json", dict)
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


def _read_shared(root: Path, stored: StoredTask, part: str, task: Json) -> Any:
    key = as_text(task.get(f"{part}_key"))
    try:
        path = shared_path(root, part, key) if key else None
    except RefusedError as error:
        stored.problems.append(Problem("damage", part, str(error)))
        return None
    record = path and _read_part(stored, part, root, f"{path.parent.name}/{path.name}", dict)
    if record is None and part not in stored.unread:
        stored.problems.append(missing_shared(part, key))
    return record


def _read_part(stored: StoredTask, part: str, folder: Path, name: str, shape: type) -> Any:
    try:
        return files.read_json(f"{folder}/{name}", shape)
    except FileNotFoundError:
        return None
    except RefusedError as error:
        stored.mark_unread(part, name, str(error))
        return None


def analysis_files(folder: str, old: bool) -> list[str]:
    beside = [n for n in files.json_names(folder) if n.startswith("analysis")] if old else []
    return beside + [f"analyses/{name}" for name in files.json_names(f"{folder}/analyses")]
