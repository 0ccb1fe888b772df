"""The items of a large JSON list or object, each with its place, so that it can be read alone."""

import codecs
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError

_BLOCK = 2**20
_OPENING = re.compile(r"\ufeff?[ \t\r\n]*([{\[])[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_AFTER_AN_ITEM = re.compile(r"[ \t\r\n]*(?:,[ \t\r\n]*(?=[^ \t\r\n])|([}\]])[ \t\r\n]*\Z)")


class ItemPlace(NamedTuple):
    """The bytes of a list's item, or of an object's key and value."""

    start: int
    end: int
    checksum: int


class IrregularError(Exception):
    """The file is not one sound list or object in UTF-8. `record_files` reads or explains it."""


def read_items(path: Path | str) -> Iterator[tuple[Any, ItemPlace]]:
    """Each item of a file, alone in a list or an object, and where it is. Raises IrregularError."""
    with files.opened(path) as file:
        try:
            yield from _items(codecs.iterdecode(iter(lambda: file.read(_BLOCK), b""), "utf-8"))
        except UnicodeDecodeError:
            raise IrregularError from None


def _items(blocks: Iterator[str]) -> Iterator[tuple[Any, ItemPlace]]:
    text = next(blocks, "")
    if not (opening := _OPENING.match(text)):
        raise IrregularError
    has_keys, position, offset = opening[1] == "{", opening.end(), len(opening[0].encode())
    keys: set[str] = set()
    closing = None
    while not closing:
        try:
            item, after = _item_at(text, position, has_keys=has_keys)
        except (RefusedError, IrregularError):
            text, position = _with_more(text[position:], blocks), 0
            continue
        if has_keys:
            if not keys.isdisjoint(item):
                raise IrregularError
            keys.update(item)
        data = text[position : after.start()].encode()
        yield item, ItemPlace(offset, offset + len(data), zlib.crc32(data))
        position, offset, closing = after.end(), offset + len(data) + len(after[0]), after[1]
    if closing != ("}" if has_keys else "]") or any(map(str.strip, blocks)):
        raise IrregularError


def _with_more(text: str, blocks: Iterator[str]) -> str:
    """An item may go on in the next blocks. Doubling keeps a long one from being quadratic."""
    parts = [text]
    while sum(map(len, parts)) <= 2 * len(text) and (block := next(blocks, "")):
        parts.append(block)
    if len(parts) == 1:
        raise IrregularError
    return "".join(parts)


def _item_at(text: str, start: int, *, has_keys: bool) -> tuple[Any, re.Match[str]]:
    """An item in its container, and the comma or bracket after it."""
    first, end = jsontext.decode_at(text, start)
    item: Any = [first]
    if has_keys:
        if not (isinstance(first, str) and (colon := _COLON.match(text, end))):
            raise IrregularError
        value, end = jsontext.decode_at(text, colon.end())
        item = {first: value}
    if not (after := _AFTER_AN_ITEM.match(text, end)):
        raise IrregularError
    return item, after
