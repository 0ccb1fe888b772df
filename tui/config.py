"""The user's config.toml: the theme, the index's columns, named filters and keys."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import read_toml
from slowtui.store.catalog.fields import FIELDS, Field, find_field
from slowtui.store.catalog.filters import Filter, FilterError, parse_filter
from slowtui.tui.keys import KEYMAP
from slowtui.tui.kit.keymap import Keymap, KeymapError

THEME_NAMES = ("dark", "light", "terminal")
_SETTINGS = ("theme", "columns", "filters", "keys")
_FILTER_NAME = re.compile(r"[\w.-]+")


@dataclass(frozen=True)
class Config:
    theme: str = "dark"
    columns: Sequence[Field] = ()
    """The index's columns, if not the usual ones."""
    filters: Mapping[str, str] = field(default_factory=dict)
    keymap: Keymap = KEYMAP

    def parse_filter(self, text: str) -> Filter:
        """Raises FilterError."""
        return parse_filter(text, datetime.now(UTC), self.filters)


class _Mistake(Exception):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(f"{key}: {reason}")


def config_path() -> Path | None:
    """None if the user has no home folder."""
    try:
        folder = user_config_path("slowtui")
    except RuntimeError:
        return None
    return folder / "config.toml" if folder.is_absolute() else None


def read_config() -> Config:
    """The defaults if there is no file. A mistake is a StoreError that names its line or key."""
    path = config_path()
    if path is None or not os.path.lexists(path):
        return Config()
    settings = read_toml(path)
    try:
        for name in settings:
            _require_one_of(_SETTINGS, name, name, "setting")
        theme = _text("theme", settings.get("theme", Config.theme)).strip().lower()
        _require_one_of(THEME_NAMES, theme, "theme", "theme")
        return Config(
            theme=theme,
            columns=_columns(_texts("columns", settings.get("columns", []))),
            filters=_filters(_table("filters", settings)),
            keymap=_keymap(_table("keys", settings)),
        )
    except _Mistake as mistake:
        raise StoreError(f"{path}: {mistake}") from None


def _columns(names: Sequence[str]) -> list[Field]:
    columns = {}
    for name in names:
        if (column := find_field(name)) is None:
            raise _Mistake("columns", _unknown(name, "field", FIELDS))
        columns[column.name] = column
    return list(columns.values())


def _filters(table: Mapping[str, Any]) -> dict[str, str]:
    filters = {name: _text(f"filters.{name}", text) for name, text in table.items()}
    for name in filters:
        key = f"filters.{name}"
        if not _FILTER_NAME.fullmatch(name):
            raise _Mistake(key, "a name is made of letters, digits, dots, dashes and underscores.")
        try:
            parsed = Config(filters=filters).parse_filter(f"@{name}")
        except FilterError as error:
            raise _Mistake(key, str(error)) from None
        for word, complaint in parsed.doubtful:
            if word.startswith("@"):
                raise _Mistake(key, complaint)
    return filters


def _keymap(table: Mapping[str, Any]) -> Keymap:
    actions = {action.value: action for action in KEYMAP.bindings}
    for name in table:
        _require_one_of(actions, name, f"keys.{name}", "action")
    chosen = {actions[name]: _texts(f"keys.{name}", keys) for name, keys in table.items()}
    try:
        return KEYMAP.rebound(chosen)
    except KeymapError as error:
        raise _Mistake(f"keys.{error.action}", str(error)) from None


def _table(key: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    table = settings.get(key, {})
    if not isinstance(table, dict):
        raise _Mistake(key, f"write it as a table, under the line [{key}].")
    for name in ("theme", "columns"):
        if _is_misplaced(name, table.get(name)):
            raise _Mistake(f"{key}.{name}", f"move this setting above the line [{key}].")
    return table


def _is_misplaced(name: str, value: Any) -> bool:
    """TOML takes a setting that follows a table to be in that table."""
    if name == "theme":
        return value in THEME_NAMES
    return isinstance(value, list) and any(find_field(str(item)) for item in value)


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _Mistake(key, "write its value in quotes.")
    return value


def _texts(key: str, value: Any) -> list[str]:
    """One text stands for a list of one."""
    values = value if isinstance(value, list) else [value]
    return [_text(key, item).strip() or item for item in values]


def _require_one_of(known: Collection[str], name: str, key: str, noun: str) -> None:
    if name not in known:
        raise _Mistake(key, _unknown(name, noun, known))


def _unknown(name: str, noun: str, known: Collection[str]) -> str:
    close = get_close_matches(name.lower(), known, 1)
    advice = f"Did you mean {close[0]}?" if close else f"Try {', '.join(known)}."
    return f"“{name}” is no {noun}. {advice}"
