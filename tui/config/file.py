"""Reading config.toml, and saying where it has a mistake."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import read_toml
from slowtui.store.catalog.fields import FIELDS, Field, find_field
from slowtui.store.catalog.filters import FilterError
from slowtui.tui.config import THEME_NAMES, Config
from slowtui.tui.keys import KEYMAP
from slowtui.tui.kit.keymap import INTERRUPT, Basic, Binding, Keymap, key_named

_SETTINGS = ("theme", "columns", "filters", "keys")
_FILTER_NAME = re.compile(r"[\w.-]+")


class _Mistake(Exception):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(f"{key}: {reason}")


def config_in(path: Path) -> Config:
    settings = read_toml(path)
    try:
        for name in settings:
            _require_one_of(_SETTINGS, name, name, "setting")
        theme = _text("theme", settings.get("theme", Config().theme)).strip().lower()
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
    return _rebound(chosen)


def _rebound(chosen: Mapping[StrEnum, Sequence[str]]) -> Keymap:
    """The usual keymap with other keys, or none, for some actions.

    An action whose key is taken keeps its other keys. If it has none, that is a mistake.
    """
    taken: dict[str, StrEnum] = {INTERRUPT: Basic.QUIT}
    keys = {}
    for action, typed in chosen.items():
        try:
            keys[action] = list(map(key_named, typed))
        except ValueError as error:
            raise _Mistake(f"keys.{action}", str(error)) from None
        for key in keys[action]:
            if taken.setdefault(key, action) is not action:
                raise _Mistake(f"keys.{action}", f"{key} is already the key of {taken[key]}.")
    if Basic.QUIT in keys:
        keys[Basic.QUIT].append(INTERRUPT)

    def rebind(binding: Binding) -> Binding:
        action, usual = binding.action, binding.keys.split()
        kept = keys.get(action, [key for key in usual if key not in taken or key == INTERRUPT])
        if usual and not (kept or action in keys or binding.gives_way):
            advice = f"Give {action} another key too, or none: {action} = []."
            reason = f"{usual[0]} is the key of {action}. {advice}"
            raise _Mistake(f"keys.{taken[usual[0]]}", reason)
        return binding._replace(keys=" ".join(dict.fromkeys(kept)))

    keymap = Keymap({title: list(map(rebind, group)) for title, group in KEYMAP.groups.items()})
    unbound = [action for action in keymap.bindings if not keymap.is_bound(action)]
    if Basic.COMMANDS in unbound and len(unbound) > 1:
        other = next(action for action in unbound if action is not Basic.COMMANDS)
        raise _Mistake("keys.commands", f"keep a key for it: it is the only way to {other}.")
    return keymap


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
