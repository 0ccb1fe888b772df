"""What is remembered of a file of runs when its runs are not, and its form in the cache."""

from __future__ import annotations

import gzip
import io
import json
import time
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import lru_cache, partial
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple

from slowtui.store.backends.protocol import PAGE
from slowtui.store.base.ids import number_in
from slowtui.store.base.json_items import ItemPlace
from slowtui.store.base.record_files import FileLayout, FilePosition
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.formats.run_file import Members

LARGE_FILE_BYTES = 8 * 2**20
"""Above this, a file is worth reading a run at a time, and sharing among workers."""
_CHECKSUM_BYTES = 4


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


class _Page(NamedTuple):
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
    cached_pages: Iterator[_Page] | None = None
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

    def holds_credential(self) -> bool:
        # Its patterns take 15 ms to compile, and a start from the cache needs none.
        from slowtui.store.privacy.masking import Masker

        whole = "\n".join(dict.fromkeys(self._texts()))
        return Masker().text(whole) != whole

    def _texts(self) -> Iterator[str]:
        """All that it has taken from the file's content, and from its mapping."""
        for head in self.heads.values():
            yield from (head.title, head.label, head.status)
        yield from (problem.message for problem in self.problems)
        yield from (
            self.open_end,
            self.misfit,
            self.rules.own,
            self.rules.added,
            *self.rules.plain_keys,
        )
        yield from (*self.scan.layout.columns, *self.scan.errors) if self.scan else ()


@lru_cache(64)
def _checksum_of(columns: tuple[str, ...]) -> int:
    return zlib.crc32(ascii(columns).encode())


def encode_index(index: FileIndex) -> bytes:
    """Compressed JSON Lines, so that a large index is never in memory twice, and their checksum."""
    with gzip.open(packed := io.BytesIO(), "wb", compresslevel=1) as file:
        file.writelines(json.dumps(line).encode() + b"\n" for line in _as_lines(index))
    data = packed.getvalue()
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES) + data


def decode_index(kept: bytes) -> FileIndex | None:
    """It has no runs until `take_page` adds them. It is None if it is damaged."""
    checksum, data = kept[:_CHECKSUM_BYTES], kept[_CHECKSUM_BYTES:]
    if not data or checksum != zlib.crc32(data).to_bytes(_CHECKSUM_BYTES):
        return None
    lines = map(json.loads, gzip.GzipFile(fileobj=io.BytesIO(data)))
    own, scan, problems, formats = next(lines)
    index = FileIndex(**own, problems=[Problem(**problem) for problem in problems])
    name, rules, plain_keys, added = own["rules"]
    index.rules = MappingText(name, rules, tuple(plain_keys), added)
    index.signature = tuple(index.signature)
    index.councils = {key: (tuple(some), chair) for key, (some, chair) in index.councils.items()}
    index.scan = _scan_from(scan) if scan else None
    index.cached_pages = map(partial(_page_from, [Format(*values) for values in formats]), lines)
    return index


def _as_lines(index: FileIndex) -> Iterator[Any]:
    formats = list({head.format for head in index.heads.values()})
    yield [
        _without(index, "heads", "problems", "scan", "places"),
        index.scan and _without(index.scan, "spans"),
        list(map(asdict, index.problems)),
        formats,
    ]
    keys, spans = list(index.heads), index.scan.spans if index.scan else []
    for start in range(0, len(keys), PAGE):
        page = slice(start, start + PAGE)
        heads = _heads_as_columns({key: index.heads[key] for key in keys[page]}, formats)
        yield heads, index.places[page], list(map(list, spans[page]))


def _page_from(formats: list[Format], line: list[Any]) -> _Page:
    heads, places, spans = line
    return _Page(
        _heads_from(heads, formats), map(ItemPlace._make, places), map(partial(array, "q"), spans)
    )


def _without(instance: object, *names: str) -> dict[str, Any]:
    return {name: value for name, value in vars(instance).items() if name not in names}


def _scan_from(values: dict[str, Any]) -> Scan:
    kind, encoding, start, delimiter, columns = values.pop("layout")
    layout = FileLayout(kind, encoding, FilePosition(*start), delimiter, tuple(columns))
    values["open_record"] = values["open_record"] and OpenRecord(*values["open_record"])
    return Scan(layout, FilePosition(*values.pop("end")), **values)


def _heads_as_columns(heads: dict[str, Head], formats: list[Format]) -> dict[str, Sequence[Any]]:
    columns: dict[str, Sequence[Any]] = dict(
        zip(Head._fields, zip(*heads.values(), strict=True), strict=True)
    )
    return columns | {
        "key": list(heads),
        "format": list(map(formats.index, columns["format"])),
        "created_at": [moment and moment.isoformat() for moment in columns["created_at"]],
    }


def _heads_from(columns: dict[str, Any], formats: list[Format]) -> Iterator[tuple[str, Head]]:
    """Text is interned, as in a summary, since thousands of heads share most of theirs."""
    readers: dict[str, Callable[[Any], Any]] = {
        "format": formats.__getitem__,
        "created_at": lambda text: text and datetime.fromisoformat(text),
        "former_ids": tuple,
    }
    values = (map(readers.get(name, intern), columns[name]) for name in Head._fields)
    return zip(columns["key"], map(Head._make, zip(*values, strict=True)), strict=True)
