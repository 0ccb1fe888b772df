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


class _IrregularError(Exception):
    """The text does not go on as a list or an object does."""


def read_items(path: Path | str) -> tuple[Any, list[ItemPlace]] | None:
    """A file's list or object, and where each item is. Its text is never in memory whole.

    It is None for anything but one sound value in UTF-8, which `record_files` reads or explains.
    """
    with files.opened(path) as file:
        blocks = codecs.iterdecode(iter(lambda: file.read(_BLOCK), b""), "utf-8")
        try:
            return _items(blocks)
        except (_IrregularError, UnicodeDecodeError):
            return None


def _items(blocks: Iterator[str]) -> tuple[Any, list[ItemPlace]]:
    text = next(blocks, "")
    if not (opening := _OPENING.match(text)):
        raise _IrregularError
    has_keys, position, offset = opening[1] == "{", opening.end(), len(opening[0].encode())
    items, places = [], []
    while True:
        try:
            item, after = _item_at(text, position, has_keys=has_keys)
        except (RefusedError, _IrregularError):
            # The item goes on in the next blocks. Doubling keeps a long one from being quadratic.
            parts = [text[position:]]
            while sum(map(len, parts)) <= 2 * len(parts[0]) and (block := next(blocks, "")):
                parts.append(block)
            if len(parts) == 1:
                raise _IrregularError from None
            text, position = "".join(parts), 0
            continue
        data = text[position : after.start()].encode()
        items.append(item)
        places.append(ItemPlace(offset, offset + len(data), zlib.crc32(data)))
        position, offset = after.end(), offset + len(data) + len(after[0])
        if after[1]:
            break
    value = dict(items) if has_keys else items
    is_closed = after[1] == ("}" if has_keys else "]") and not any(map(str.strip, blocks))
    if not is_closed or len(value) < len(items):
        raise _IrregularError
    return value, places


def _item_at(text: str, start: int, *, has_keys: bool) -> tuple[Any, re.Match[str]]:
    """An item, and the comma or bracket after it. That of an object is its key and its value."""
    item, end = jsontext.decode_at(text, start)
    if has_keys:
        if not (isinstance(item, str) and (colon := _COLON.match(text, end))):
            raise _IrregularError
        value, end = jsontext.decode_at(text, colon.end())
        item = item, value
    if not (after := _AFTER_AN_ITEM.match(text, end)):
        raise _IrregularError
    return item, after
