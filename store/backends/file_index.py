"""What is remembered of a file of runs when its runs are not, and its form in the cache."""

from __future__ import annotations

import io
import json
import time
import zlib
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple

from slowtui.store.backends.protocol import PAGE, pages
from slowtui.store.base.ids import content_key
from slowtui.store.base.record_files import FileLayout, FilePosition
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

Members = tuple[tuple[str, ...], str | None]
"""A council's models, and its chairman."""


class MappingText(NamedTuple):
    """A mapping as plain data, so that it can be kept and sent to a worker."""

    name: str = ""
    own: str = ""
    """Its TOML."""
    plain_keys: tuple[str, ...] = ()
    """For the plain layout, which has no rules of its own: the keys of its first row."""
    added: str = ""
    """The TOML of a second mapping, which has only `file` or `answer_pattern`."""


class ParsedFile(NamedTuple):
    """A file that was read whole, while it is in memory."""

    read: Callable[[str], Run]
    size: int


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

    @property
    def size(self) -> int:
        return self.signature[2] if len(self.signature) > 1 else 0

    @property
    def modified(self) -> float:
        return self.signature[0] / 1e9 if self.signature else time.time()

    @property
    def is_complete(self) -> bool:
        return self.scan is None or self.scan.is_complete

    @property
    def stamp(self) -> str:
        """That of every run in a file that is read whole."""
        return "-".join(map(str, (*self.signature, self.mapping_revision)))

    def stamp_of(self, key: str) -> str:
        """In a log of lines or rows it comes from the task's own bytes, so an append spares it."""
        if self.scan is None or (number := number_in(key)) >= len(self.scan.spans):
            return self.stamp
        first_record, header = self.scan.spans[number][0], self.scan.layout.columns
        size = sum(end - start for start, end in self.scan.stretches(number))
        own = self.scan.checksums[number], size, first_record, header, self.mapping_revision
        return content_key(own)

    def texts(self) -> Iterator[str]:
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


def number_in(key: str) -> int:
    """Which of its file's tasks a key names."""
    return int(key.rsplit("/", 2)[1])


def encode_index(index: FileIndex) -> bytes:
    """Compressed JSON Lines, so that a large index is never in memory twice."""
    packer = zlib.compressobj(1)
    lines = (json.dumps(page).encode() + b"\n" for page in _as_pages(index))
    return b"".join([*map(packer.compress, lines), packer.flush()])


def decode_index(data: bytes) -> FileIndex | None:
    """None if it is damaged, which the checksum in zlib's format tells."""
    try:
        lines = io.BytesIO(zlib.decompress(data))
    except (zlib.error, TypeError):
        return None
    own, scan, problems, formats = json.loads(next(lines))
    index = FileIndex(**own, problems=[Problem(**problem) for problem in problems])
    name, rules, plain_keys, added = own["rules"]
    index.rules = MappingText(name, rules, tuple(plain_keys), added)
    index.signature = tuple(index.signature)
    index.councils = {key: (tuple(some), chair) for key, (some, chair) in index.councils.items()}
    index.scan = _scan_from(scan) if scan else None
    formats = [Format(*values) for values in formats]
    for kind, page in map(json.loads, lines):
        if kind == "heads":
            index.heads |= {key: _head_from(formats[number], *rest) for key, number, *rest in page}
        elif index.scan:
            index.scan.spans += (array("q", spans) for spans in page)
    return index


def _as_pages(index: FileIndex) -> Iterator[Any]:
    formats = list({head.format for head in index.heads.values()})
    yield [
        _without(index, "heads", "problems", "scan"),
        index.scan and _without(index.scan, "spans"),
        list(map(asdict, index.problems)),
        formats,
    ]
    for keys in pages(list(index.heads), PAGE):
        yield "heads", [[key, *_head_as_list(index.heads[key], formats)] for key in keys]
    for spans in pages(index.scan.spans if index.scan else (), PAGE):
        yield "spans", list(map(list, spans))


def _without(instance: object, *names: str) -> dict[str, Any]:
    return {name: value for name, value in vars(instance).items() if name not in names}


def _scan_from(values: dict[str, Any]) -> Scan:
    kind, encoding, start, delimiter, columns = values.pop("layout")
    layout = FileLayout(kind, encoding, FilePosition(*start), delimiter, tuple(columns))
    values["open_record"] = values["open_record"] and OpenRecord(*values["open_record"])
    return Scan(layout, FilePosition(*values.pop("end")), **values)


def _head_as_list(head: Head, formats: list[Format]) -> list[Any]:
    values = (value.isoformat() if isinstance(value, datetime) else value for value in head[1:])
    return [formats.index(head.format), *values]


def _head_from(format: Format, *rest: Any) -> Head:
    """Text is interned, as in a summary, since thousands of heads share most of theirs."""
    values: list[Any] = [intern(value) if isinstance(value, str) else value for value in rest]
    head = Head(format, *values)
    created_at = datetime.fromisoformat(str(head.created_at)) if head.created_at else None
    return head._replace(created_at=created_at, former_ids=tuple(head.former_ids))
