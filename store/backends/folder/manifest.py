"""A bundle's `manifest.json`: what was exported, by which version, and each file's checksum."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from slowtui.store.backends.folder import task_files
from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.model.problem import Problem

NAME = task_files.MANIFEST
FORMAT = "slowtui-bundle"


def write(root: Path, facts: Json, withheld: int) -> None:
    checksums = {name: _checksum(root / name) for name in _file_names(root)}
    manifest = {"format": FORMAT, "format_version": 1, **facts, "sha256": checksums}
    files.replace_file(root / NAME, jsontext.encode(manifest), withheld)


def is_untouched_bundle(root: Path) -> bool:
    """Whether it holds what was exported and nothing else, so that replacing it loses nothing."""
    try:
        ours = files.read_json(root / NAME, dict).get("format") == FORMAT
    except (FileNotFoundError, RefusedError):
        return False
    hidden = any(path.name != ".DS_Store" for path in root.rglob(".*"))
    return ours and not hidden and not any(verify(root))


def verify(root: Path) -> Iterator[Problem]:
    try:
        manifest = files.read_json(root / NAME, object)
    except FileNotFoundError:
        return
    except RefusedError as error:
        yield Problem("damage", NAME, str(error))
        return
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        return
    checksums = manifest.get("sha256")
    if not isinstance(checksums, dict):
        yield Problem("damage", NAME, "it holds no checksums")
        return
    # Only files found by walking are opened, so a name in the manifest leads nowhere.
    present = set(_file_names(root)) - {NAME}
    for name in sorted(present.union(checksums)):
        if name not in present:
            yield Problem("damage", name, "in the bundle's manifest, but missing")
        elif name not in checksums:
            yield Problem("note", name, "not in the bundle's manifest")
        elif _checksum(root / name) != str(checksums[name]).lower():
            yield Problem("damage", name, "does not match its checksum in the bundle's manifest")


def _file_names(root: Path) -> list[str]:
    names = (path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    return sorted(name for name in names if "/." not in f"/{name}")


def _checksum(path: Path) -> str | None:
    try:
        return hashlib.sha256(files.read_bytes(path)).hexdigest()
    except (FileNotFoundError, RefusedError):
        return None
