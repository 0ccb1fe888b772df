"""Who may read an export: nobody who could not read its source."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.source import Source
from slowtui.store.backends.walk import Walk
from slowtui.store.base import files


def withheld_from_export(sources: Iterable[Source], path: Path) -> int:
    """The permission bits that an export to `path` must not have.

    A source that only its group may read gives a private export too, since the export may
    belong to another group.
    """
    place = Path(os.path.realpath(os.path.expanduser(path)))
    return files.PRIVATE if any(_is_private(source, place) for source in sources) else 0


def _is_private(source: Source, place: Path) -> bool:
    if source.path is None:
        return False
    if source.is_database:
        return True
    root = Path(os.path.realpath(source.path))
    # One task's folder is read together with the shared records above it.
    above = task_files.SHARED_FOLDERS.values() if os.path.lexists(root / "task.json") else ()
    trees = [root, *(root.parent / name for name in above)]
    return any(_is_closed(path) for tree in trees for path in _on_the_way_to_runs(tree, place))


def _on_the_way_to_runs(root: Path, place: Path) -> Iterator[Path | str]:
    """Every file that may hold runs, and every folder that guards one but not `place`."""
    yield from _itself_and_above(root, place)
    if not os.path.isdir(root):
        return
    walk = Walk(root)
    for visit in walk:
        path = os.path.join(root, visit.path)
        yield path
        if visit.path and os.path.islink(path):
            yield from _itself_and_above(Path(os.path.realpath(path)), place)
        if visit.is_folder:
            with suppress(OSError):
                walk.enter(visit, list(os.scandir(path)))


def _itself_and_above(path: Path, place: Path) -> list[Path]:
    return [path, *(folder for folder in path.parents if not place.is_relative_to(folder))]


def _is_closed(path: Path | str) -> bool:
    try:
        return bool(files.closed_to(os.stat(path).st_mode))
    except OSError:
        return False  # nothing is read from it
