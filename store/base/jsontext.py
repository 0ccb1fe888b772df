"""JSON in and out, within the limits, and nested values as flat paths."""

import gc
import json
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal, InvalidOperation
from functools import partial
from itertools import chain, islice
from typing import Any, Self

import jiter

from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.base.limits import MAX_FILE_BYTES, MAX_NESTING
from slowtui.store.base.text import one_line

Json = dict[str, Any]

TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"

_DIGITS_A_FLOAT_KEEPS = 15
_CONTAINERS = {dict, list}
_MOST_FOR_JITER = 2**24  # bytes
_read_by_jiter = partial(
    jiter.from_json, cache_mode="keys", catch_duplicate_keys=True, float_mode="lossless-float"
)


class LongNumber(float):
    """A number that a float would round or overflow. It is that float, but keeps its text."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        number = cls(text)
        number.text = text
        return number


def _number(text: str) -> float:
    number = float(text)
    is_short = len(text) <= _DIGITS_A_FLOAT_KEEPS and "e" not in text and "E" not in text
    return number if is_short or repr(number) == text else LongNumber.of(text)


def decode(data: bytes | str) -> Any:
    """Any JSON that Python's `json` reads, unless it repeats a key or is nested too deeply.

    jiter takes half the time, but only `json` reads a BOM, UTF-16 and half a surrogate pair, tells
    a file that is cut off from one that is wrong, and survives running out of memory.
    """
    if len(data) <= _MOST_FOR_JITER:
        try:
            value = _read_by_jiter(data.encode() if isinstance(data, str) else data)
        except ValueError:
            pass
        else:
            return _with_floats_read(value)
    with refusals():
        if isinstance(data, bytes):  # as `json` would, but a large file's bytes can now be let go
            data = data.decode(json.detect_encoding(data), "surrogatepass")
        value = json.loads(data, object_pairs_hook=_object, parse_float=_number)
        _refuse_deep(_levels(value))
    return value


def decode_at(text: str, start: int) -> tuple[Any, int]:
    """The value that starts at an index of the text, and the index where it ends."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number)
    with refusals():
        value, end = decoder.raw_decode(text, start)
        _refuse_deep(_levels(value))
    return value, end


@contextmanager
def refusals() -> Iterator[None]:
    """Turn each way in which decoding can fail into a RefusedError."""
    try:
        yield
    except RecursionError:
        raise RefusedError(TOO_DEEP) from None
    except MemoryError:
        raise RefusedError("too large for the memory available") from None
    except UnicodeDecodeError as error:
        raise RefusedError(f"not Unicode text at byte {error.start}; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise _syntax_refusal(error) from None
    except ValueError:
        raise RefusedError("holds a number with thousands of digits") from None


def encode(value: Any, indent: int | None = 2, *, allow_nan: bool = True) -> bytes:
    """A file's bytes. Refuses what `decode` would not read back. `allow_nan` is as in `json`."""
    levels = list(_levels(value))
    _refuse_deep(levels)
    types = set(map(type, chain.from_iterable(levels)))
    if float in types and not allow_nan:
        json.dumps([x for x in chain.from_iterable(levels) if type(x) is float], allow_nan=False)
    data = _indented(value, indent, is_plain=LongNumber not in types) + b"\n"
    if len(data) > MAX_FILE_BYTES:
        raise RefusedError(TOO_LARGE)
    return data


def pretty(value: Any) -> str:
    return dumps(value, indent=2)


def dumps(value: Any, **options: Any) -> str:
    """As `json.dumps`, but text is not escaped to ASCII, and a long number keeps its digits."""
    if not _holds_long_number(_levels(value)):
        return json.dumps(value, ensure_ascii=False, **options)
    # `json` cannot be handed digits to write, so they pass through it as marked text.
    mark = uuid.uuid4().hex
    text = json.dumps(_with_numbers_marked(value, mark), ensure_ascii=False, **options)
    return re.sub(f'"{mark}([^"]+)"', r"\1", text)


def escape_surrogates(json_text: str) -> str:
    """A lone surrogate has no UTF-8 form, and its backslash form is also its JSON escape."""
    return json_text.encode("utf-8", "backslashreplace").decode()


def as_text(value: Any) -> str:
    """A field that should be text, whatever it really holds."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return str(value) if type(value) is int else dumps(value)


def _with_floats_read(value: Any) -> Any:
    """jiter leaves each float as its text. This reads them in place, and checks the nesting."""
    holder = [value]
    levels: list[list[Any]] = [[holder]]
    while inner := gc.get_referents(*levels[-1]):
        if jiter.LosslessFloat in map(type, inner):
            for container in _containers(levels[-1]):
                _read_floats_in(container)
            inner = _containers(inner)  # any but a plain JSON value would lead on to its class
        levels.append(inner)
    _refuse_deep(levels[1:])
    return holder[0]


def _read_floats_in(container: Any) -> None:
    for place, item in container.items() if type(container) is dict else enumerate(container):
        if type(item) is jiter.LosslessFloat:
            container[place] = _number(bytes(item).decode())


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` would silently keep the last of two values."""
    value = dict(pairs)
    if len(value) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise RefusedError(f"the key {name[:40]!r} is given twice in one object")
    return value


def _syntax_refusal(error: json.JSONDecodeError) -> RefusedError:
    if not error.doc.strip():
        return CutOffError("the file is empty")
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return CutOffError(f"the JSON is cut off at line {error.lineno}")
    cause = error.msg.removesuffix(" at")
    if cause == "Extra data" and error.doc[error.pos] in "{[":
        cause = "a second value follows the first"
    return RefusedError(f"not valid JSON at line {error.lineno}, column {error.colno}: {cause}")


def _indented(value: Any, indent: int | None, *, is_plain: bool) -> bytes:
    """pydantic indents nine times as fast as `json`, but refuses a lone surrogate."""
    from pydantic_core import to_json

    if is_plain:
        with suppress(ValueError):
            return to_json(value, indent=indent)
    return escape_surrogates(dumps(value, indent=indent)).encode()


def _with_numbers_marked(value: Any, mark: str) -> Any:
    if isinstance(value, dict):
        return {name: _with_numbers_marked(item, mark) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_numbers_marked(item, mark) for item in value]
    return mark + value.text if isinstance(value, LongNumber) else value


def _holds_long_number(levels: Iterable[list[Any]]) -> bool:
    return any(LongNumber in map(type, level) for level in levels)


def _refuse_deep(levels: Iterable[list[Any]]) -> None:
    for level in islice(levels, MAX_NESTING, MAX_NESTING + 1):
        if any(isinstance(item, dict | list) for item in level):
            raise RefusedError(TOO_DEEP)


def _levels(value: Any) -> Iterator[list[Any]]:
    """The value, then what it holds, then what those hold, each level gathered in C."""
    level = [value]
    while level:
        yield level
        level = gc.get_referents(*_containers(level))


def _containers(level: list[Any]) -> list[Any]:
    return [item for item in level if type(item) in _CONTAINERS]


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Every scalar, and every empty list or object, with a path such as `a.b[0]`."""
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from leaves(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        for number, item in enumerate(value):
            yield from leaves(item, f"{path}[{number}]")
    else:
        yield path, value


def fields_by_path(stored: Any) -> Iterator[tuple[str, Any]]:
    """The same, with each path as it is shown, so that one with a line break can be typed."""
    return ((one_line(path), value) for path, value in leaves(stored, ""))


def same_value(one: Any, other: Any) -> bool:
    """Equality as JSON sees it: true is not 1, NaN is NaN, and every digit counts."""
    if type(one) is str:
        return bool(one == other)
    if isinstance(one, dict) and isinstance(other, dict):
        counterparts = map(other.get, one)
        return one.keys() == other.keys() and all(map(same_value, one.values(), counterparts))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, bool) != isinstance(other, bool):
        return False
    if isinstance(one, LongNumber) or isinstance(other, LongNumber):
        return _same_digits(dumps(one), dumps(other))
    return bool(one == other or (one != one and other != other))


def _same_digits(one: str, other: str) -> bool:
    try:
        return Decimal(one) == Decimal(other)
    except InvalidOperation:  # not a number, or one with an exponent of many digits
        return one == other
