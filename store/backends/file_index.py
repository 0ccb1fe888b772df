"""What is remembered of a file of runs when its runs are not."""

from __future__ import annotations

import time
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.base.ids import number_in
from slowtui.store.base.json_items import ItemPlace
from slowtui.store.base.record_files import FileLayout, FilePosition
from slowtui.store.model.head import Head
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.formats.run_file import Members

LARGE_FILE_BYTES = 8 * 2**20
"""Above this, a file is worth reading a run at a time, and sharing among workers."""


class MappingText(NamedTuple):
    """A mapping as plain data, so that it can be kept and sent to a worker."""

    name: str = ""
    own: str = ""
    """Its TOML."""
    plain_keys: tuple[str, ...] = ()
    """For the plain layout, which has no rules of its own: the keys of its first row."""
    added: str = ""
    """The TOML of a second mapping, which has only `file` or `answer_pattern`."""


class OpenRecord(NamedTuple):
    """How to take back a last record that no line break follows, since more of it may come."""

    offset: int
    line: int
    checksum_before: int
    tasks_before: int
    checksums_before: Sequence[tuple[int, int]]
    """The number and the checksum of each earlier task that it was added to."""


@dataclass
class Scan:
    """How far a log of lines or rows has been read, and where each of its tasks is."""

    layout: FileLayout
    end: FilePosition
    records: int = 0
    checksum: int = 0
    """Of the bytes from the layout's start to `end`."""
    spans: list[array[int]] = field(default_factory=list)
    """For each task: the number of its first record, which entry of that it starts with, and
    then the offsets at which each of its stretches of the file starts and ends."""
    checksums: list[int] = field(default_factory=list)
    """Of each task's bytes."""
    task_names: list[int] = field(default_factory=list)
    """Where rows are joined: a hash of each task's value of the rule `task`."""
    bad_records: int = 0
    errors: list[str] = field(default_factory=list)
    """What is wrong with the first of those."""
    open_record: OpenRecord | None = None
    is_complete: bool = False
    is_spot_checked: bool = False
    """Whether the file has grown, and only some of what was read before was checked again."""

    def stretches(self, number: int) -> Iterator[tuple[int, int]]:
        span = self.spans[number]
        return zip(span[2::2], span[3::2], strict=True)


class IndexPage(NamedTuple):
    """What an index has of some of its runs."""

    heads: Iterable[tuple[str, Head]]
    places: Iterable[ItemPlace]
    spans: Iterable[array[int]]


@dataclass
class FileIndex:
    signature: tuple[int, ...]
    """The file's, from before it was read. It is empty if the file has to be checked again."""
    mappings: str
    """The revision of all the mappings that the file might have had."""
    heads: dict[str, Head] = field(default_factory=dict)
    """Each run's head, by key. An unreadable file keeps those of its last whole reading."""
    problems: list[Problem] = field(default_factory=list)
    open_end: str = ""
    """What is wrong with a last record that is not closed."""
    is_ours: bool = False
    is_unreadable: bool = False
    is_unmapped: bool = False
    only_beside_runs: bool = False
    """Whether it may be unrelated, so that its problem counts only in a folder with runs."""
    misfit: str = ""
    """Why a mapping that is meant for many files gave nothing for this one."""
    rules: MappingText = field(default_factory=MappingText)
    mapping_revision: str = ""
    """That of the mapping that it is read with."""
    councils: dict[str, Members] = field(default_factory=dict)
    """By key, who took part in each run of llm-council that may have lost a member unseen."""
    scan: Scan | None = None
    """A file that is read whole has none."""
    places: list[ItemPlace] = field(default_factory=list)
    """Where each run is, in a large file of a known format."""
    cached_pages: Iterator[IndexPage] | None = None
    """The runs that are still to come from the cache. The first rows do not wait for them."""

    @property
    def size(self) -> int:
        return self.signature[2] if len(self.signature) > 1 else 0

    @property
    def modified(self) -> float:
        return self.signature[0] / 1e9 if self.signature else time.time()

    @property
    def is_complete(self) -> bool:
        return not self.cached_pages and (self.scan is None or self.scan.is_complete)

    @property
    def has_places(self) -> bool:
        """Whether each run can be read without the others."""
        return bool(self.scan or self.places)

    @property
    def stamp(self) -> str:
        """That of every run in a file that is read whole."""
        return "-".join(map(str, (*self.signature, self.mapping_revision)))

    def take_page(self) -> None:
        if page := next(self.cached_pages or iter(()), None):
            self.heads.update(page.heads)
            self.places += page.places
            if self.scan:
                self.scan.spans += page.spans
        else:
            self.cached_pages = None

    def stamp_of(self, key: str) -> str:
        """In a log of lines or rows it comes from the task's own bytes, so an append spares it."""
        if self.scan is None or (number := number_in(key)) >= len(self.scan.spans):
            return self.stamp
        span, header = self.scan.spans[number], _checksum_of(self.scan.layout.columns)
        size = sum(span[3::2]) - sum(span[2::2])
        return f"{self.scan.checksums[number]:x}-{size}-{span[0]}-{header}-{self.mapping_revision}"


@lru_cache(64)
def _checksum_of(columns: tuple[str, ...]) -> int:
    return zlib.crc32(ascii(columns).encode())
