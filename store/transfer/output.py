"""Where exported things go. They appear whole, and replace nothing unless asked to."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from slowtui.store.backends.folder import files, manifest
from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import encodable
from slowtui.store.sources import Source


class ExistsError(StoreError):
    """The path is taken by something that could be replaced on request."""


def save_text(sources: Iterable[Source], path: Path, text: str, *, overwrite: bool) -> None:
    with _writing(sources, path) as place:
        if os.path.lexists(place) and not place.is_file():
            raise StoreError(f"{path} exists, and is not a file. Choose another name.")
        if place.exists() and not overwrite:
            raise ExistsError(f"{path} already exists.")
        files.replace_file(place, encodable(text).encode())


@contextmanager
def new_folder(sources: Iterable[Source], path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yields a hidden folder, which takes the place of `path` if anything was put in it."""
    with _writing(sources, path) as place:
        taken = os.path.lexists(place) and (not place.is_dir() or any(place.iterdir()))
        if taken and not manifest.is_untouched_bundle(place):
            raise StoreError(f"{path} already exists, and holds other work. Choose a new folder.")
        if taken and not overwrite:
            raise ExistsError(f"{path} already exists.")
        staging = place.with_name(f".{uuid.uuid4().hex}.tmp")
        replaced = staging.with_suffix(".old")
        staging.mkdir()
        try:
            yield staging
            shutil.rmtree(staging / files.WORK_FOLDER, ignore_errors=True)
            if any(staging.iterdir()):
                if taken:
                    place.rename(replaced)
                staging.rename(place)
                files.sync_folder(place.parent)
                shutil.rmtree(replaced, ignore_errors=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _writing(sources: Iterable[Source], path: Path) -> Iterator[Path]:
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
