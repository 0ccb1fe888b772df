"""The order in which a folder tree is looked through, so that runs are found early."""

import heapq
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from slowtui.store.backends.folder import task_files

_NEVER_HOLD_RUNS = {"node_modules", "site-packages", "__pycache__", "lost+found"}
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_MEGABYTE = 2**20


class Visit(NamedTuple):
    """A folder or a file that is waiting to be looked at. The cheapest comes first."""

    cost: float
    size: int
    path: str
    """Below the root, which is itself "" ."""
    is_folder: bool
    modified: float = 0


class Walk:
    """A place costs the product of the sizes of the folders above it.

    So `a/b/runs` is reached before the depths of a huge tree beside it. Links are followed,
    but nothing is visited twice, and no link leads above the root.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._waiting = [Visit(1, 0, "", is_folder=True)]
        self._visited = {_identity(os.stat(folder)) for folder in (root, *root.parents)}

    def __iter__(self) -> Iterator[Visit]:
        while self._waiting:
            yield heapq.heappop(self._waiting)

    def enter(self, folder: Visit, entries: Sequence[os.DirEntry[str]]) -> None:
        """Go on to those of a folder's entries that may hold runs."""
        # A real folder comes before a link to it, and so gives its tasks their place.
        for entry in sorted(entries, key=lambda entry: (entry.is_symlink(), entry.name)):
            if entry.name.startswith(".") or entry.name in _NEVER_HOLD_RUNS:
                continue
            try:
                if not (entry.is_dir() or entry.name.lower().endswith(_SUFFIXES)):
                    continue
                # A link to a file that has gone is visited too, so that it can be named.
                status = entry.stat(follow_symlinks=entry.is_dir() or entry.is_file())
            except OSError:
                continue
            if _identity(status) in self._visited:
                continue
            self._visited.add(_identity(status))
            is_folder, cost = stat.S_ISDIR(status.st_mode), folder.cost * (len(entries) + 1)
            if not is_folder:
                cost *= 1 + status.st_size // _MEGABYTE
            elif os.path.lexists(f"{entry.path}/{task_files.INDEX}"):
                cost = folder.cost
            path = os.path.join(folder.path, entry.name)
            visit = Visit(cost, status.st_size, path, is_folder, status.st_mtime)
            heapq.heappush(self._waiting, visit)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
