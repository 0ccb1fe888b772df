"""Taking credentials out of settings before they are hashed, stored or exported.

Removing an ordinary setting is a loss too, so a vague name such as `answer_key` goes only if its
value looks like a credential, and every removal is reported by its path.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slowtui.store.formats.slow_thinker.stored import LIST_PARTS, StoredTask

_OWNERS = (
    "api|access|secret|private|auth|oauth|session|refresh|bearer|subscription|license|account"
    "|client|service|master|hf|hub|github|openai|anthropic|google|gemini|azure|aws|openrouter"
)
# These are matched against a name in lower_snake_case.
_SECRET = re.compile(
    rf"password|passwd|passphrase|credential|authorization|(^|_)({_OWNERS})_?(key|token)s?(_|$)"
    r"|(^|_)(secrets?|cookies?|pwd)$|^(auth|bearer|jwt|key|keys|token)$"
)
_ABOUT_A_SECRET = re.compile(r"_(env|var|variable|file|path|name|header|url|type|limit|count)$")
_VAGUE = re.compile(r"(?<!prompt)(?<!configuration)(?<!cache)_(key|token|pass|pat|auth)$")

_CREDENTIAL = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/=.~-]{16,}")
_KNOWN_SHAPE = re.compile(
    r"^(Bearer|Basic) \S+$|\bBearer (?=\S*\d)\S{16,}|\bsk-[\w-]{20,}|\bAIza[\w-]{30,}|\bhf_\w{30,}"
)
# Passwords are often pasted into a URL unescaped, with slashes and at signs in them.
_USER_INFO = re.compile(
    r"(?<=://)(?:[^\s/?#:@]*:(?![0-9]+(?:[?#]|/\S*?(?<=[/=])@|/@))(?:[^\s?#]*|[^\s@]*)|[^\s/?#]*)@"
    r"|^[\w.-]+:[^\s/@]+@(?=[\w.-]+:[0-9]+$)"
)
_QUERY_PARAMETER = re.compile(r"(?<=[?&])([\w-]{1,60})=[^\s&#]*&?")
_VALUE = r"""(?:'[^']*'|"[^"]*"|[^\s;]+)[;, ]?"""
_NAMED_VALUES = (
    re.compile(rf"(?<![\w?&-])([\w-]{{1,60}}) ?= ?{_VALUE}"),  # a connection string
    re.compile(rf"(?<![\w-])--([\w-]{{1,60}}) {_VALUE}"),  # a command line
    re.compile(r'"([\w-]{1,60})": ?"[^"]*"(?:, ?)?'),  # JSON
    re.compile(r"^([\w-]{1,60}): \S+( \S+)?$"),  # a header
)


def without_secrets(value: Any, removed: list[str], path: str = "") -> Any:
    """Appends to `removed` the path of each setting that was dropped or had something cut out."""
    if isinstance(value, str):
        cleaned = _clean_text(value)
        removed += [path] * (cleaned != value)
        return cleaned
    if isinstance(value, Mapping):
        # A header may be written as {"name": …, "value": …}.
        names = {key: value.get("name", key) if key == "value" else key for key in value}
        entries = [(key, f"{path}.{key}".lstrip("."), names[key]) for key in value]
    elif isinstance(value, list | tuple):
        entries = [(n, f"{path}[{n}]", _name_before(value, n)) for n in range(len(value))]
    else:
        return value
    kept = {}
    for key, inner, name in entries:
        if _is_secret(str(name), value[key]):
            removed += [inner] * (value[key] not in (None, ""))
        else:
            kept[key] = without_secrets(value[key], removed, inner)
    return kept if isinstance(value, Mapping) else list(kept.values())


def task_without_secrets(stored: StoredTask, notices: list[str]) -> StoredTask:
    """For a task that another program wrote: its configuration and every `llm_used`."""
    removed: list[str] = []

    def cleaned(value: Any, path: str) -> Any:
        before = len(removed)
        result = without_secrets(value, removed, path)
        return result if len(removed) > before else value

    def answer(record: Any) -> Any:
        if isinstance(record, dict) and "llm_used" in record:
            return record | {"llm_used": cleaned(record["llm_used"], "llm_used")}
        return record

    answers: dict[str, Any] = {part: list(map(answer, stored.records(part))) for part in LIST_PARTS}
    result = replace(stored, configuration=cleaned(stored.configuration, ""), **answers)
    if removed:
        notices.append(f"task {stored.key}: {removal_notice(removed)}")
    return result


def removal_notice(paths: list[str]) -> str:
    return f"left out as secret: {', '.join(dict.fromkeys(paths))}"


def _is_secret(name: str, value: Any) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", "_", name).lower().strip("_")
    if isinstance(value, bool) or _ABOUT_A_SECRET.search(words):
        return False
    if isinstance(value, int | float):
        return words.endswith(("password", "passwd", "secret", "api_key"))
    if _SECRET.search(words):
        return True
    return bool(_VAGUE.search(words) and isinstance(value, str) and _CREDENTIAL.fullmatch(value))


def _name_before(items: list[Any] | tuple[Any, ...], number: int) -> str:
    """As in `["--api-key", value]`, or a header pair `("X-Api-Key", value)`."""
    name = items[number - 1] if number else None
    flag_or_header = r"--[\w-]+" + r"|\w+-[\w-]+|Authorization" * (len(items) == 2)
    return name if isinstance(name, str) and re.fullmatch(flag_or_header, name) else ""


def _clean_text(text: str) -> str:
    def parameter(found: re.Match[str]) -> str:
        return (
            "" if found[1].lower() in ("sig", "signature") or _is_secret(found[1], "") else found[0]
        )

    def named(found: re.Match[str]) -> str:
        # In free text, `key=len` is far more likely than a credential.
        return (
            "" if found[1].lower() not in ("key", "keys") and _is_secret(found[1], "") else found[0]
        )

    cleaned = _QUERY_PARAMETER.sub(parameter, _USER_INFO.sub("", _KNOWN_SHAPE.sub("", text)))
    for pattern in reversed(_NAMED_VALUES):
        cleaned = pattern.sub(named, cleaned)
    return text if cleaned == text else re.sub(r",\s*}$", "}", cleaned).rstrip("?&; ")
