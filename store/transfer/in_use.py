"""Reading a source that is in use. A file that is being written is read again, and is no damage."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.protocol import Reader
from slowtui.store.backends.waiting import read_settled
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run

T = TypeVar("T")


def root_of(reader: Reader) -> Path | None:
    """The folder that keys are paths in. For one file or one task, it is the folder above."""
    path = reader.folder
    is_one = path and (os.path.isfile(path) or os.path.lexists(path / "task.json"))
    return path.parent if path and is_one else path


def settled_runs(reader: Reader, keys: Sequence[str]) -> Iterator[Run]:
    for run in reader.read_each(keys, Depth.WHOLE):
        if run.torn and (root := root_of(reader)):
            yield from read_settled(partial(reader.read, [run.key]), partial(_torn_files, root))
        else:
            yield run


def settled(reader: Reader, read: Callable[[], T], found: Callable[[T], Iterable[Problem]]) -> T:
    """Call `read`, and again for as long as a file that it `found` damaged is being written."""
    if (root := root_of(reader)) is None:
        return read()
    return read_settled(
        read, lambda result: [root / p.where for p in found(result) if p.kind == "damage"]
    )


def _torn_files(root: Path, runs: Sequence[Run]) -> list[Path]:
    folders = [root / run.key for run in runs if run.torn]
    return [f.parent / name for f in folders for name in task_files.file_names(f.parent, f.name)]
