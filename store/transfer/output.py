"""Where exports go. They appear whole, replace nothing unasked, and keep a source private."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from slowtui.store.backends.folder import manifest, task_files
from slowtui.store.backends.source import Source
from slowtui.store.backends.walk import Walk
from slowtui.store.base import files
from slowtui.store.base.errors import ExistsError, StoreError
from slowtui.store.base.text import encodable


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


# It waits for its input to end, which the system sees to however this process ends.
_REMOVE_AFTERWARDS = 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$@"'


def save_text(sources: Collection[Source], path: Path, text: str, *, overwrite: bool) -> None:
    """Write a file whole. It is private if any of the sources is."""
    with writing(sources, path) as place:
        if os.path.lexists(place) and not place.is_file():
            raise StoreError(f"{path} exists, and is not a file. Choose another name.")
        if place.exists() and not overwrite:
            raise ExistsError(f"{path} already exists.")
        with _temporary_names(place) as (staging, _):
            staging.mkdir(mode=0o700)
            new = staging / place.name
            withheld = withheld_from_export(sources, place)
            files.create_file(new, encodable(text).encode(), withheld, like=place)
            files.sync(new)
            new.replace(place)
            files.sync(place.parent)


@contextmanager
def new_folder(
    sources: Iterable[Source], path: Path, withheld: int, *, overwrite: bool = False
) -> Iterator[Path]:
    """Yields a hidden folder, which takes the place of `path` if anything was put in it."""
    with writing(sources, path) as place:
        taken = os.path.lexists(place) and (not place.is_dir() or any(place.iterdir()))
        if taken and not manifest.is_untouched_bundle(place):
            raise StoreError(f"{path} already exists, and holds other work. Choose a new folder.")
        if taken and not overwrite:
            raise ExistsError(f"{path} already exists.")
        with _temporary_names(place) as (staging, replaced):
            staging.mkdir(0o777 & ~withheld)
            yield staging
            shutil.rmtree(staging / task_files.WORK_FOLDER, ignore_errors=True)
            if not any(staging.iterdir()):
                return
            try:
                if taken:
                    place.rename(replaced)
                staging.rename(place)
            finally:
                if replaced.exists() and not place.exists():
                    replaced.rename(place)
            files.sync(place.parent)


@contextmanager
def _temporary_names(place: Path) -> Iterator[tuple[Path, Path]]:
    """Hidden names beside `place`, for the new and the old. Nothing is left under either.

    Another process removes them, because `finally` is not enough: the browser exports in a thread
    that quitting does not wait for, a hangup ends it at once, and SIGKILL gives no warning.
    """
    staging = place.with_name(f".{uuid.uuid4().hex}.tmp")
    names = staging, staging.with_suffix(".old")
    with subprocess.Popen(
        ["/bin/sh", "-c", _REMOVE_AFTERWARDS, "slowtui", *names],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as remover:
        try:
            yield names
        finally:
            remover.communicate()


@contextmanager
def writing(sources: Iterable[Source], path: Path) -> Iterator[Path]:
    """Yields the real place for `path`, if it is outside the sources. An OSError gets a message."""
    try:
        place = Path(os.path.realpath(os.path.expanduser(path)))
        if str(path) == "-":
            raise StoreError("Give the name of a file or folder: an export does not go to stdout.")
        if any(source.holds(place) for source in sources):
            raise StoreError(f"{path} would change the source. Choose a place outside it.")
        files.make_folder(place.parent)
        yield place
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror or error}") from error
