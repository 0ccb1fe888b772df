"""A file's index as the cache holds it: a checksum, and then compressed JSON Lines.

Each line after the first is a page of runs, so a large index is never in memory twice, and its
first runs can be listed before the rest is decoded.
"""

import gzip
import io
import json
import zlib
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from sys import intern
from typing import Any

from slowtui.store.backends.file_index import FileIndex, IndexPage, MappingText, OpenRecord, Scan
from slowtui.store.backends.protocol import PAGE
from slowtui.store.base.json_items import ItemPlace
from slowtui.store.base.record_files import FileLayout, FilePosition
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem

_CHECKSUM_BYTES = 4


def encode_index(index: FileIndex) -> bytes:
    """It is empty for one that must not be kept.

    A file can be unreadable for a reason that leaves no stamp, and no credential may be cached.
    """
    if index.is_unreadable or _holds_credential(index):
        return b""
    if index.scan and index.scan.is_spot_checked:
        index = replace(index, signature=())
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


def _holds_credential(index: FileIndex) -> bool:
    # Its patterns take 15 ms to compile, and a start from the cache needs none.
    from slowtui.store.privacy.masking import Masker

    whole = "\n".join(dict.fromkeys(_texts(index)))
    return Masker().text(whole) != whole


def _texts(index: FileIndex) -> Iterator[str]:
    """All that it has taken from the file's content, and from its mapping."""
    for head in index.heads.values():
        yield from (head.title, head.label, head.status)
    yield from (problem.message for problem in index.problems)
    yield from (
        index.open_end,
        index.misfit,
        index.rules.own,
        index.rules.added,
        *index.rules.plain_keys,
    )
    yield from (*index.scan.layout.columns, *index.scan.errors) if index.scan else ()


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


def _page_from(formats: list[Format], line: list[Any]) -> IndexPage:
    heads, places, spans = line
    return IndexPage(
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
