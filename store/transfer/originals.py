"""A copied task's original files: who may read them, where they are, and what lies beside them.

Every path here is text, below the source's root.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from slowtui.store.backends.folder import task_files
from slowtui.store.base import files
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS

_OF_NO_INTEREST = {task_files.WORK_FOLDER, ".DS_Store"}
_MOST_NAMED_ALIKE = 5


class Original(NamedTuple):
    """One task's files."""

    withheld: dict[str, int]
    """By part, the permission bits of those who cannot read it."""
    links: list[str]
    """A notice for each link that leads out of the source."""
    others: list[str]
    """What else its folder holds, as paths within that folder."""
    shared: list[str]
    """Its prompt's file and its configuration's."""


def original_of(root: Path, key: str) -> Original:
    runs_folder, name = os.path.split(key)
    names = task_files.file_names(os.path.join(root, runs_folder), name)
    paths = [os.path.join(runs_folder, each) for each in names]
    closed, links = {"": files.closed_to(os.stat(root).st_mode)}, []
    for path in sorted({*paths, *_folders_above(paths)}):  # a folder sorts before its content
        closed[path] = closed[os.path.dirname(path)]
        with suppress(OSError):
            closed[path] |= files.closed_to(os.stat(f"{root}/{path}").st_mode)
            if os.path.islink(f"{root}/{path}"):
                links += _if_it_leads_out(root, path)

    withheld: dict[str, int] = defaultdict(int)
    for each, path in zip(names, paths, strict=True):
        withheld[_part_in(each)] |= closed[path]
    for part in SHARED_PARTS:
        withheld.setdefault(part, withheld["task"])  # format 1 has them within task.json
    own = [path.removeprefix(f"{key}/") for path in paths if path.startswith(f"{key}/")]
    others = list(not_among(f"{root}/{key}", own, enter=["analyses"]))
    shared = [path for path in paths if not path.startswith(f"{key}/")]
    return Original(dict(withheld), links, others, shared)


def not_among(root: Path | str, known: Collection[str], enter: Iterable[str] = ()) -> Iterator[str]:
    """All else that a folder holds. A folder with nothing known in it is named, and not entered."""
    entered = {"", *enter, *_folders_above(known)}
    for folder in sorted(entered):
        with suppress(OSError):
            for name in sorted(set(os.listdir(f"{root}/{folder}")) - _OF_NO_INTEREST):
                path = os.path.join(folder, name)
                if path not in known and path not in entered:
                    yield f"{path}/" if os.path.isdir(f"{root}/{path}") else path


class Leftovers:
    """Notes which of a source's files were copied, so as to name the others at the end."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._holders: dict[str, list[str]] = defaultdict(list)

    def account_for(self, path: str) -> None:
        self._taken.add(path)

    def add_task(self, key: str, original: Original) -> None:
        derived = (
            os.path.join(os.path.dirname(key), n) for n in (task_files.INDEX, task_files.MANIFEST)
        )
        self._taken.update([key, *original.shared, *derived])
        for name in original.others:
            self._holders[name].append(key)

    def within_tasks(self) -> Iterator[str]:
        """What was left behind in tasks' folders. A name that many of them have is given once."""
        for name, keys in sorted(self._holders.items()):
            if len(keys) > _MOST_NAMED_ALIKE:
                yield f"{name}, in the folders of {len(keys):,} tasks"
            else:
                yield from (f"{key}/{name}" for key in keys)

    def beside_tasks(self, root: Path) -> Iterator[str]:
        return not_among(root, self._taken)


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _if_it_leads_out(root: Path, link: str) -> list[str]:
    real = Path(os.path.realpath(root / link))
    return (
        []
        if real.is_relative_to(root)
        else [f"followed the link {link} out of the source, to {real}"]
    )


def _part_in(name: str) -> str:
    """The part that a file holds, from its path within a runs folder."""
    folder, _, rest = name.partition("/")
    for part, shared_folder in task_files.SHARED_FOLDERS.items():
        if folder == shared_folder:
            return part
    part = rest.removesuffix(".json")
    return part if part in task_files.FILES else "analyses"
