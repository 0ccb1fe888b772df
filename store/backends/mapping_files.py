"""Where a log's mapping is: named by the user, beside the log, above it, or saved for its shape."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path

from slowtui.store.base import files
from slowtui.store.base.errors import StoreError
from slowtui.store.base.ids import content_key

OF_A_FOLDER = "mapping.toml"
SUFFIX = ".mapping.toml"

_FIELD_NAME = re.compile(r"[^\W\d][\w .-]{0,39}")
_MOST_FIELDS = 50


class MappingChoice(NamedTuple):
    """Which mapping a file has, other than a saved one."""

    chosen: str | None
    """The one that was named or found for it, by path."""
    is_own: bool
    """Whether that is meant for this very file, and not for whatever it fits."""
    revision: str
    """Differs whenever any mapping that the file may have is written, added or removed."""


class MappingFinder:
    """What it has looked up stays as it was until `refresh`, so a walk asks once for a folder."""

    def __init__(self, root: Path, named: Path | None, only: str | None) -> None:
        """`only` is the name of the source within `root`, if it is one file."""
        self._root, self._only = root, only
        self._named = named and str(named)
        self._saved_folder = saved_folder()
        self._signatures: dict[str, tuple[int, ...]] = {}
        self._choices: dict[str, MappingChoice] = {}
        self._saved: str | None = None

    def refresh(self) -> None:
        self._signatures, self._saved, self._choices = {}, None, {}

    def choice(self, path: str) -> MappingChoice:
        choices = self._choices
        if path not in choices:
            choices[path] = self._choose(path)
        return choices[path]

    def _choose(self, path: str) -> MappingChoice:
        own = f"{self._root}/{os.path.splitext(path)[0]}{SUFFIX}"
        places = [own]
        while path:
            path = os.path.dirname(path)
            places.append(os.path.join(self._root, path, OF_A_FOLDER))
        chosen = self._named or next((p for p in places if len(self._signature(p)) > 1), None)
        is_own = chosen == own or bool(self._named and self._only)
        revision = f"{self._signature(chosen)}{self.saved()}" if chosen else self.saved()
        return MappingChoice(chosen, is_own, revision and content_key(revision))

    def saved(self) -> str:
        """A stamp of all the saved mappings. It is empty if there are none."""
        if (stamp := self._saved) is None:
            paths = sorted(self._saved_folder.glob(f"*{SUFFIX}"))
            stamp = self._saved = "".join(str(files.signature(path)) for path in paths)
        return stamp

    def _signature(self, path: str) -> tuple[int, ...]:
        signatures = self._signatures
        if path not in signatures:
            signatures[path] = files.signature(path)
        return signatures[path]


def saved_folder() -> Path:
    try:
        return user_config_path("slowtui") / "mappings"
    except RuntimeError:  # there is no home
        return Path(os.devnull)


def saved_path(value: Any) -> Path:
    """Where the mapping is saved for files of the shape of this value, or of these records."""
    return saved_folder() / f"{content_key(_shape(value))}{SUFFIX}"


def save_mapping(value: Any, text: str) -> Path:
    path = saved_path(value)
    try:
        files.make_folder(path.parent)
        files.replace_file(path, text.encode())
    except OSError as error:
        raise StoreError(f"{path} cannot be written: {error.strerror}") from None
    return path


def _shape(value: Any) -> Any:
    """The names of the first record's fields, and of the first record in each of its lists.

    Numbers in names are left out, and so are keys that are data, such as questions. So files that
    one program wrote with other tasks, models or numbers of agents have one shape.
    """
    if isinstance(value, list):
        first = next((item for item in value if isinstance(item, dict | list)), None)
        return [_shape(first)]
    if not isinstance(value, dict):
        return None
    nested = [item for item in value.values() if isinstance(item, dict | list)]
    are_names = len(value) <= _MOST_FIELDS and all(map(_FIELD_NAME.fullmatch, value))
    if nested and len(nested) == len(value) and not are_names:
        return {"*": _shape(nested)}
    return {
        re.sub(r"\d+", "#", name): _shape(item) if isinstance(item, list) else None
        for name, item in value.items()
    }
