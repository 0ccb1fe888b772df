"""Taking credentials out of settings before they are hashed or stored.

A setting is judged by the last word of its name, so `api_key` goes and `api_key_env` stays.
"""

import re
from collections.abc import Mapping
from typing import Any

_ALWAYS = re.compile(
    r"(password|passwd|passphrase|secret|credential|authorization|cookie)s?$"
    r"|(^|_)(pwd|pass|auth|bearer|jwt|pat|sig|signature)$"
    r"|(api|access|secret|private)_?(key|token)s?(_id)?$"
)
_WHEN_TEXT = re.compile(r"(^|_)(key|token)$|(auth|session|refresh)token$")
_HARMLESS = re.compile(
    r"(^|_)(bos|eos|pad|unk|sep|cls|mask|stop|start|end|max|special)_token$"
    r"|(^|_)(prompt|configuration|cache|sort|primary|partition|input|output|memory)_key$"
    r"|(^|_)(first|second|single|multi|two|per)_pass$"
)
# Passwords are often pasted into a URL unescaped, with slashes and at signs in them.
_USER_INFO = re.compile(r"(?<=://)(?:[^\s/?#:@]*:(?![0-9]+[/?#])(?:[^\s?#]*|[^\s@]*)|[^\s/?#]*)@")
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]{1,60})=('[^']*'|"[^"]*"|[^\s&;#?]*)[&; ]?""")
_TOKEN = re.compile(r"\bBearer [\w.~+/=-]{8,}|\bsk-[\w-]{20,}|\bAIza[\w-]{30,}|\bhf_\w{30,}")


def without_secrets(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {k: without_secrets(v) for k, v in value.items() if not _is_secret(str(k), v)}
    if isinstance(value, list | tuple):
        return [without_secrets(item) for n, item in enumerate(value) if not _is_paired(value, n)]
    return _clean_text(value) if isinstance(value, str) else value


def _is_secret(name: str, value: Any) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", "_", name).lower().strip("_")
    if isinstance(value, bool) or _HARMLESS.search(words):
        return False
    return bool(_ALWAYS.search(words) or (_WHEN_TEXT.search(words) and not _is_number(value)))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _is_paired(items: list[Any] | tuple[Any, ...], number: int) -> bool:
    """The value in `["--api-key", value]`, or in a header pair `("X-Api-Key", value)`."""
    name = items[number - 1] if number else None
    if not isinstance(name, str) or not (name.startswith("--") or len(items) == 2):
        return False
    return bool(re.fullmatch(r"[\w-]+", name)) and _is_secret(name, items[number])


def _clean_text(text: str) -> str:
    """Credentials in URLs, their queries and connection strings, and well-known key shapes."""
    cleaned = _TOKEN.sub("", _USER_INFO.sub("", text))
    cleaned = _ASSIGNMENT.sub(lambda m: "" if _is_secret(m[1], m[2]) else m[0], cleaned)
    return text if cleaned == text else cleaned.rstrip("?&; ")
