"""Ids and hashes: comparing them, making them from content, and finding one by its start."""

import gc
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from slowtui.store.base.errors import AmbiguousError
from slowtui.store.base.jsontext import as_text

UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_HEX_KEY = re.compile(r"[0-9a-fA-F]{16}")
_WRITTEN_ALIKE = {str, int, bool, type(None), list, tuple, dict}


def normal_id(value: Any) -> str:
    """An id as text. UUIDs and content keys mean the same in either letter case."""
    text = value if type(value) is str else as_text(value)
    lowered = text.lower()
    if lowered != text and (UUID.fullmatch(text) or _HEX_KEY.fullmatch(text)):
        return lowered
    return text


def name_in_key(key: str) -> str:
    """The last part of a task's key: its folder's name, which is usually its id."""
    return key.rpartition("/")[2]


def file_of(key: str) -> str:
    """The path of the file that a key leads to, where a file holds whole tasks."""
    return key.rsplit("/", 2)[0]


def number_in(key: str) -> int:
    """Which of that file's tasks the key names."""
    return int(key.rsplit("/", 2)[1])


def content_key(value: Any) -> str:
    """The first 16 hexadecimal digits of SHA-256 over the value's canonical JSON."""
    return _digest(value)[:16]


def content_id(*values: Any) -> str:
    """An id in the form of a UUID, which the same values give on every machine."""
    digits = _digest(values)
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}"


def by_prefix(ids: Iterable[str], prefix: str, noun: str) -> str | None:
    """The one id that starts with what a user typed. Raises AmbiguousError if several do."""
    wanted = prefix.strip().rstrip("/").lower()
    found = [name for name in ids if wanted and name.lower().startswith(wanted)]
    found = [name for name in found if name.lower() == wanted] or found
    if len(found) > 1:
        some = ", ".join(sorted(found)[:3])
        raise AmbiguousError(f"“{prefix}” starts {len(found):,} {noun} ids, such as {some}.")
    return found[0] if found else None


def _digest(value: Any) -> str:
    from hashlib import sha256  # 3 ms for OpenSSL, which the first paint does without

    return sha256(_canonical(value)).hexdigest()


def _canonical(value: Any) -> bytes:
    """Stored reviews go by ids that were made from `json`'s text, so these bytes never change.

    msgspec writes the same nine times as fast, but spells some floats otherwise. It refuses half
    a surrogate pair, and keys that are not text.
    """
    import msgspec  # the first paint of a runs folder hashes nothing

    level = [value]
    while level and _WRITTEN_ALIKE.issuperset(map(type, level)):
        level = gc.get_referents(*level)
    if not level:
        with suppress(TypeError, ValueError):
            return msgspec.json.encode(value, order="sorted")
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return text.encode("utf-8", "surrogatepass")
