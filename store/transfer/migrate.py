"""Trace format 1 to format 2, into a new folder. No version, time or usage is invented."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.folder.reader import RunsFolder
from slowtui.store.backends.protocol import Progress
from slowtui.store.backends.source import Source
from slowtui.store.backends.waiting import read_settled_task
from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import closed_to
from slowtui.store.base.ids import normal_id
from slowtui.store.formats.slow_thinker import format_1, rules
from slowtui.store.formats.slow_thinker.head import read_head
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS, TRACE_VERSION, StoredTask
from slowtui.store.model.problem import Problem
from slowtui.store.recording.secrets import task_without_secrets
from slowtui.store.transfer.copy import pack
from slowtui.store.transfer.delivery import Parcel, Report, write_parcels
from slowtui.store.transfer.output import new_folder

_UNKNOWN_LAYOUT = "holds neither an inline initial_prompt and configuration, nor a prompt_key"


def migrate(old: Path, new: Path, progress: Progress) -> tuple[Report, list[str]]:
    """Returns the report, and every file of `old` that was not carried over."""
    source = Source.at(old)
    source.require_existence()
    old = Path(os.path.realpath(old))
    root = old.parent if os.path.lexists(old / "task.json") else old
    names = RunsFolder(old).task_names() if root is old else [old.name]
    _require_format_1(root, names)
    carried: dict[Path, set[str]] = {}
    notices: list[str] = []

    def upgraded() -> Iterator[Parcel]:
        for number, name in enumerate(names):
            progress(number, len(names))
            if (stored := read_settled_task(root, name)) is None:
                continue
            for path in _files_of(root, stored):
                carried.setdefault(path, set()).add(read_head(stored).task_id)
            yield pack(interpret(_upgrade(task_without_secrets(stored, notices))), root)

    report = Report()
    with new_folder([source], new, closed_to(old.stat().st_mode)) as folder:
        write_parcels(upgraded(), Source(folder).writer(), report)
    report.notices += notices
    moved = {path for path, task_ids in carried.items() if task_ids & report.done.keys()}
    files = _all_files(old, {root / name for name in names})
    return report, sorted(str(path.relative_to(old)) for path in files if path not in moved)


def _all_files(folder: Path, tasks: set[Path]) -> Iterator[Path]:
    """A folder that cannot be entered, or a link to one that is not a task, counts as a file."""
    try:
        paths = list(folder.iterdir())
    except OSError:
        yield folder
        return
    for path in paths:
        inside = os.path.isdir(path) and (path in tasks or not os.path.islink(path))
        yield from _all_files(path, tasks) if inside else [path]


def _require_format_1(root: Path, names: list[str]) -> None:
    reason = "no folder in it holds a task.json"
    for name in names:
        stored = task_files.read_head_files(root, name) or StoredTask(name)
        if stored.format_1:
            return
        if stored.task is None:
            reason = f"{name}/{stored.problems[0] if stored.problems else 'task.json is gone'}"
        elif stored.task.get("prompt_key"):
            reason = "its tasks are in format 2 already"
        else:
            reason = f"{name}/task.json {_UNKNOWN_LAYOUT}"
    raise StoreError(f"{root} is not a folder in trace format 1: {reason}.")


def _upgrade(stored: StoredTask) -> StoredTask:
    if stored.task is None or stored.task.get("prompt_key"):
        return stored
    if not stored.format_1 or stored.prompt is None or stored.configuration is None:
        return replace(stored, problems=[Problem("damage", "task.json", _UNKNOWN_LAYOUT)])
    task = {
        name: value for name, value in stored.task.items() if name not in format_1.INLINE_FIELDS
    }
    settings = dict(stored.configuration["configuration"])
    if "base_files" in settings:
        provenance = settings.pop("base_files")
        if task.setdefault("base_files", provenance) != provenance:
            task["configuration_base_files"] = provenance
    key = rules.configuration_key(settings)
    task.setdefault("task_id", normal_id(stored.key))
    task |= {
        "prompt_key": stored.prompt["prompt_key"],
        "configuration_key": key,
        "trace_version": TRACE_VERSION,
    }
    configuration = {"configuration_key": key, "configuration": settings}
    return replace(stored, task=task, configuration=configuration, format_1=False)


def _files_of(root: Path, stored: StoredTask) -> Iterator[Path]:
    if stored.unread or any(problem.kind == "damage" for problem in stored.problems):
        return
    folder = root / stored.key
    yield from (folder / f"{part}.json" for part in task_files.FILES)
    yield from (folder / name for name in task_files.analysis_files(str(folder), stored.format_1))
    if stored.task and not stored.format_1:
        for part in SHARED_PARTS:
            yield task_files.shared_path(root, part, str(stored.task[f"{part}_key"]))
