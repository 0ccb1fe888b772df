"""JSON files that each hold whole runs, in any of the formats that are recognised by shape."""

import json
import os
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.base.times import instant
from slowtui.store.formats import llm_council, unread
from slowtui.store.formats.llm_council import Council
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
    only_beside_runs: bool = False
    """Whether it may be unrelated, so that its problem counts only in a folder with runs."""
    councils: dict[str, Council] = field(default_factory=dict)
    """By key, who took part in each run of llm-council that may have lost a member unseen."""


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
        self._whole_councils: dict[str, Council] = {}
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
            run = self._parsed[path].runs[key]
            if whole := self._whole_councils.get(key):
                run = replace(
                    llm_council.with_lost_members(run, whole), stamp=self._marked(key, seen.stamp)
                )
            return run

    def stamp_of_run(self, key: str) -> str:
        return self._marked(key, self.stamp(file_of(key)))

    def stamp(self, path: str) -> str:
        return "-".join(map(str, files.signature(f"{self._root}/{path}")))

    def has_changed(self, path: str) -> bool:
        return path in self._seen and self._seen[path].stamp != self.stamp(path)

    def keep_only(self, paths: set[str]) -> None:
        with self._lock:
            self._seen = {path: seen for path, seen in self._seen.items() if path in paths}

    def find_lost_members(self) -> list[str]:
        """Once all files are read, compare each folder's councils. Returns the runs that change."""
        with self._lock:
            folders = defaultdict(list)
            for path, seen in self._seen.items():
                for key, council in seen.councils.items():
                    began = instant(seen.heads[key].created_at)
                    folders[os.path.dirname(path)].append((began, key, council))
            found: dict[str, Council] = {}
            for runs in folders.values():
                whole = llm_council.whole_councils(council for *_, council in sorted(runs))
                found |= {key: whole[council] for _, key, council in runs if council in whole}
            self._whole_councils = found
            return list(found)

    def problems(self) -> list[Problem]:
        seen = sorted(self._seen.items())
        with_runs = {os.path.dirname(path) for path, file in seen if file.is_ours}
        return [
            file.problem
            for path, file in seen
            if file.problem and (not file.only_beside_runs or os.path.dirname(path) in with_runs)
        ]

    def _marked(self, key: str, stamp: str) -> str:
        """A run's council can change with the files beside it, and its stamp must then differ."""
        whole = self._whole_councils.get(key)
        return f"{stamp}-{whole.key}" if whole else stamp

    def _current(self, path: str) -> _Seen:
        with self._lock:
            seen = self._seen.get(path)
            return seen if seen and seen.stamp == self.stamp(path) else self._load(path)

    def _load(self, path: str) -> _Seen:
        before, seen = self._seen.get(path), _Seen(self.stamp(path))
        self._forget(path)
        try:
            self._read_into(seen, path)
        except FileNotFoundError:
            pass
        except RefusedError as error:
            if before and before.is_ours:
                seen.heads, seen.is_ours = before.heads, True
            if seen.is_ours or not unread.is_unrelated(path):
                seen.problem = Problem("damage", path, str(error))
        self._seen[path] = seen
        return seen

    def _read_into(self, seen: _Seen, path: str) -> None:
        full_path = f"{self._root}/{path}"
        start, likely = sniff(full_path)
        seen.is_ours = bool(likely)
        value, size = _decoded(full_path) if likely else (None, 0)
        file_format = next((each for each in likely if each.recognises(value)), None)
        seen.is_ours = file_format is not None
        if file_format:
            file = RunFile(path, os.path.realpath(full_path), seen.stamp)
            runs = {run.key: run for run in file_format.read_runs(value, file)}
            seen.heads = {key: run.head for key, run in runs.items()}
            seen.councils = {
                key: council
                for key, run in runs.items()
                if (council := llm_council.council_of(run))
                and not llm_council.names_failed_members(run)
            }
            self._remember(path, _Parsed(runs, size))
        elif likely or not unread.is_unrelated(path):
            _note_if_results(seen, path, start, likely)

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


def _note_if_results(seen: _Seen, path: str, start: str, likely: Sequence[FileFormat]) -> None:
    """Give a file that was not read a note, unless nothing in it looks like results."""
    if likely:
        message = f"like {likely[0].format.title}, but a variant that slowtui cannot read"
    elif start.startswith("version https://git-lfs"):
        message = "only a pointer to the file, which `git lfs pull` fetches"
    elif not start.lstrip().startswith(("{", "[", "/")):
        message = "not JSON"
    elif unread.holds_replies(start):
        message = "in no format that slowtui reads"
    elif unread.holds_records(start):
        message, seen.only_beside_runs = "in no format that slowtui reads", True
    else:
        return
    seen.problem = Problem("note", path, message)


def sniff(path: Path | str) -> tuple[str, list[FileFormat]]:
    """A file's start, and the formats that it suggests. A huge unrelated file so costs nothing.

    Raises RefusedError for a file that cannot be read, or was cut off too early to be recognised.
    """
    data = files.read_bytes(path, most=_SNIFFED_BYTES)
    start = data.decode(json.detect_encoding(data), "replace")
    likely = [file_format for file_format in FILE_FORMATS if file_format.signature.search(start)]
    if not likely and len(data) < _SNIFFED_BYTES and start.lstrip()[:1] in ("", "{", "["):
        _refuse_if_cut_off(data)
    return start, likely


def _refuse_if_cut_off(data: bytes) -> None:
    """Any other fault marks an unrelated file, such as an editor's settings with comments."""
    try:
        jsontext.decode(data)
    except RefusedError as error:
        if isinstance(error, CutOffError):
            raise
