"""Taking credentials out of settings before they are hashed and stored.

A setting that is a credential is dropped, and so is the login of a URL, so that a configuration
has one key whoever runs it. A credential within any other text is masked.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slowtui.store.formats.slow_thinker.stored import LIST_PARTS, StoredTask
from slowtui.store.privacy.credentials import Suspicion, without_logins
from slowtui.store.privacy.masking import (
    Masker,
    is_secret,
    path_to,
    suspected_fields,
    suspected_items,
)

_JSON_OR_PATH = (str, int, float, Mapping, list, tuple, os.PathLike)


def without_secrets(
    value: Any, removed: list[str], path: str = "", suspicion: Suspicion = Suspicion.NONE
) -> Any:
    """Appends to `removed` the path of each setting that was dropped or had something cut out."""
    if isinstance(value, str):
        cleaned = Masker().text(without_logins(value))
        if cleaned != value:
            removed.append(path)
        return cleaned
    if isinstance(value, Mapping):
        kept: dict[Any, Any] = {}
        for key, item, own in suspected_fields(value, path, suspicion):
            name = Masker().key(key, kept) if isinstance(key, str) else key
            inner = path_to(path, name)
            if item in (None, "") and own >= Suspicion.LIKELY:
                continue  # a credential that is not set: nothing to report
            dropped = _is_dropped(item, own, inner)
            if dropped or name != key:
                removed.append(inner)
            if not dropped:
                kept[name] = without_secrets(item, removed, inner, own)
        return kept
    if isinstance(value, list | tuple):
        items = []
        for number, item, own in suspected_items(value, path, suspicion):
            if _is_dropped(item, own, inner := f"{path}[{number}]"):
                removed.append(inner)
            else:
                items.append(without_secrets(item, removed, inner, own))
        return items
    return value


def _is_dropped(value: Any, suspicion: Suspicion, path: str) -> bool:
    """Whether a setting is left out whole.

    An object under a credential's name, such as a `SecretStr`, cannot be looked into.
    """
    if value is not None and not isinstance(value, _JSON_OR_PATH):
        return suspicion >= Suspicion.LIKELY
    return is_secret(value, suspicion, f"settings.{path}")


def task_without_secrets(stored: StoredTask, notices: list[str]) -> StoredTask:
    """Another program's task, with no secrets in its configuration or in any `llm_used`."""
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
