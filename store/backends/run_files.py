"""JSON files that each hold whole runs, in any of the formats that are recognised by shape."""

import json
import os
import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.formats.registry import FILE_FORMATS
from slowtui.store.formats.run_file import FileFormat, RunFile, file_of, unreadable_run
from slowtui.store.model.head import Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run

_SNIFFED_BYTES = 256 * 1024
# The files that were read last stay parsed: at least this many, and more while they are small.
_FILES_IN_MEMORY = 2
_BYTES_IN_MEMORY = 32 * 2**20
_TITLES = ", ".join(file_format.format.title for file_format in FILE_FORMATS)
UNKNOWN_FORMAT = f"in no format that slowtui reads (a Slow Thinker runs folder, {_TITLES})"


@dataclass
class _Seen:
    """What is remembered of every file, when its runs are not."""

    stamp: str
    heads: dict[str, Head] = field(default_factory=dict)
    """Each run's head, by key. An unreadable file keeps those of its last whole reading."""
    problem: Problem | None = None
    is_ours: bool = False


class _Parsed(NamedTuple):
    runs: dict[str, Run]
    size: int
    """The size of the file, in bytes."""


class RunFiles:
    """Files are named by their path below `root`. One is parsed again only when it has to be."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: dict[str, _Seen] = {}
        self._parsed: OrderedDict[str, _Parsed] = OrderedDict()
        self._parsed_bytes = 0
        self._lock = threading.RLock()

    def keys(self, path: str) -> list[str]:
        """The keys of a file's runs. An unrelated file has none."""
        return list(self._current(path).heads)

    def is_ours(self, path: str) -> bool:
        return self._current(path).is_ours

    def read(self, key: str) -> Run | None:
        path = file_of(key)
        with self._lock:
            seen = self._current(path)
            if key in seen.heads and not seen.problem and path not in self._parsed:
                seen = self._load(path)
            if key not in seen.heads:
                return None
            if seen.problem:
                run = unreadable_run(key, seen.stamp, seen.heads[key], seen.problem)
                return replace(run, torn=True)
            self._parsed.move_to_end(path)
            return self._parsed[path].runs[key]

    def stamp(self, path: str) -> str:
        return "-".join(map(str, files.signature(f"{self._root}/{path}")))

    def has_changed(self, path: str) -> bool:
        return path in self._seen and self._seen[path].stamp != self.stamp(path)

    def keep_only(self, paths: set[str]) -> None:
        with self._lock:
            self._seen = {path: seen for path, seen in self._seen.items() if path in paths}

    def problems(self) -> list[Problem]:
        """A file too broken to be recognised counts if it stands beside one that was."""
        seen = list(self._seen.items())
        folders = {os.path.dirname(path) for path, file in seen if file.is_ours}
        return [f.problem for path, f in seen if f.problem and os.path.dirname(path) in folders]

    def _current(self, path: str) -> _Seen:
        with self._lock:
            seen = self._seen.get(path)
            return seen if seen and seen.stamp == self.stamp(path) else self._load(path)

    def _load(self, path: str) -> _Seen:
        before, seen = self._seen.get(path), _Seen(self.stamp(path))
        full_path = f"{self._root}/{path}"
        self._forget(path)
        try:
            likely = likely_formats(full_path)
            seen.is_ours = bool(likely)
            value, size = _decoded(full_path) if likely else (None, 0)
            file_format = next((each for each in likely if each.recognises(value)), None)
            seen.is_ours = file_format is not None
            if file_format:
                file = RunFile(path, os.path.realpath(full_path), seen.stamp)
                runs = {run.key: run for run in file_format.read_runs(value, file)}
                seen.heads = {key: run.head for key, run in runs.items()}
                self._remember(path, _Parsed(runs, size))
        except FileNotFoundError:
            pass
        except RefusedError as error:
            seen.problem = Problem("damage", path, str(error))
            if before and before.is_ours:
                seen.heads, seen.is_ours = before.heads, True
        self._seen[path] = seen
        return seen

    def _remember(self, path: str, parsed: _Parsed) -> None:
        self._parsed[path] = parsed
        self._parsed_bytes += parsed.size
        while len(self._parsed) > _FILES_IN_MEMORY and self._parsed_bytes > _BYTES_IN_MEMORY:
            self._forget(next(iter(self._parsed)))

    def _forget(self, path: str) -> None:
        if parsed := self._parsed.pop(path, None):
            self._parsed_bytes -= parsed.size


def _decoded(path: str) -> tuple[Any, int]:
    """A file's value and its size."""
    data = files.read_bytes(path)
    return jsontext.decode(data), len(data)


def likely_formats(path: Path | str) -> list[FileFormat]:
    """Going by a file's start alone, so that a huge unrelated one costs nothing.

    Raises RefusedError for a file that cannot be read, or that was cut off at its very start.
    """
    start = files.read_bytes(path, most=_SNIFFED_BYTES)
    text = start.decode(json.detect_encoding(start), "replace")
    likely = [file_format for file_format in FILE_FORMATS if file_format.signature.search(text)]
    if not likely and len(start) < _SNIFFED_BYTES and text.lstrip()[:1] in ("", "{", "["):
        _refuse_if_cut_off(start)
    return likely


def _refuse_if_cut_off(data: bytes) -> None:
    """Any other fault marks an unrelated file, such as an editor's settings with comments."""
    try:
        jsontext.decode(data)
    except RefusedError as error:
        if isinstance(error, CutOffError):
            raise
