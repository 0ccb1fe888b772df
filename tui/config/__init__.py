"""The user's config.toml: the theme, the index's columns, named filters and keys."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from platformdirs import user_config_path

from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import Filter, parse_filter
from slowtui.tui.keys import KEYMAP
from slowtui.tui.kit.keymap import Keymap

THEME_NAMES = ("dark", "light", "terminal")


class Config(NamedTuple):
    theme: str = "dark"
    columns: Sequence[Field] = ()
    """The index's columns, if not the usual ones."""
    filters: Mapping[str, str] = MappingProxyType({})
    keymap: Keymap = KEYMAP

    def parse_filter(self, text: str) -> Filter:
        """Raises FilterError."""
        return parse_filter(text, datetime.now(UTC), self.filters)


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
    from slowtui.tui.config.file import config_in  # 2 ms that most first paints do without

    return config_in(path)
