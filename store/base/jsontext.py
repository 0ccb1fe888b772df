"""JSON text in and out, within the limits."""

import gc
import json
from collections import Counter
from typing import Any

from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.base.limits import MAX_FILE_BYTES, MAX_NESTING

Json = dict[str, Any]

TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"


def decode(data: bytes | str) -> Any:
    """Given bytes, `json.loads` also reads a BOM, UTF-16, NaN and lone surrogates."""
    try:
        value = json.loads(data, object_pairs_hook=_object)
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
    _refuse_deep(value)
    return value


def encode(value: Any) -> bytes:
    """A file's bytes. Refuses what `decode` would not read back."""
    _refuse_deep(value)
    data = (escape_surrogates(pretty(value)) + "\n").encode()
    if len(data) > MAX_FILE_BYTES:
        raise RefusedError(TOO_LARGE)
    return data


def pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def escape_surrogates(json_text: str) -> str:
    """A lone surrogate has no UTF-8 form, and its backslash form is also its JSON escape."""
    return json_text.encode("utf-8", "backslashreplace").decode()


def as_text(value: Any) -> str:
    """A field that should be text, whatever it really holds."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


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
    if cause == "Extra data" and error.colno == 1 and error.doc[error.pos] in "{[":
        cause = "a second value follows the first, and slowtui does not read JSON Lines"
    return RefusedError(f"not valid JSON at line {error.lineno}, column {error.colno}: {cause}")


def _refuse_deep(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        # What the lists and objects of one level hold, gathered in C.
        if not (level := gc.get_referents(*level)):
            return
    if any(isinstance(item, dict | list) for item in level):
        raise RefusedError(TOO_DEEP)
