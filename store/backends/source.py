"""From what a user types to a backend. Each backend is imported only when it is the one."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from slowtui.store.backends.protocol import Reader, Writer
from slowtui.store.base.errors import StoreError


@dataclass(frozen=True)
class Source:
    """A file or folder with runs in it, a file of database settings or, with no path, the demo."""

    path: Path | None = None
    is_database: bool = False
    mapping: Path | None = None
    """The mapping that the user named for its logs."""

    @staticmethod
    def at(path: str | os.PathLike[str], *, is_database: bool = False) -> "Source":
        if re.match(r"postgres\S*:/|.*\bpassword ?=", str(path)):  # so never echo it
            raise StoreError("Give database settings in a .toml file, not as a connection string.")
        place = Path(os.path.expanduser(path))
        return Source(
            place, is_database or (place.suffix.lower() == ".toml" and not os.path.isdir(place))
        )

    def with_mapping(self, mapping: str | os.PathLike[str] | None) -> "Source":
        """A database and the demo hold no logs, and stay as they are."""
        if mapping is None or self.path is None or self.is_database:
            return self
        return replace(self, mapping=Path(os.path.abspath(os.path.expanduser(mapping))))

    @property
    def name(self) -> str:
        return "demo (illustrative)" if self.path is None else Path(os.path.abspath(self.path)).name

    @property
    def arguments(self) -> list[str]:
        """What opens this source again, from any directory."""
        if self.path is None:
            return ["--demo"]
        path = os.path.abspath(self.path)
        if self.mapping:
            return [path, "--mapping", str(self.mapping)]
        return ["--db", path] if self.is_database else [path]

    def reader(self) -> Reader:
        if self.path is None:
            from slowtui.store.backends.demo import DemoReader

            return DemoReader(datetime.now(UTC))
        self.require_existence()
        if self.is_database:
            from slowtui.store.backends.postgres.reader import PostgresReader
            from slowtui.store.backends.postgres.settings import load_settings

            return PostgresReader(load_settings(self.path))
        from slowtui.store.backends.tree import TreeReader

        return TreeReader(Path(os.path.realpath(self.path)), self.mapping)

    def writer(self) -> Writer:
        if self.path is None:
            raise StoreError("The demo cannot be written to.")
        if self.is_database:
            from slowtui.store.backends.postgres.settings import load_settings
            from slowtui.store.backends.postgres.writer import PostgresWriter

            return PostgresWriter(load_settings(self.path))
        from slowtui.store.backends.folder.writer import FolderWriter

        return FolderWriter(Path(os.path.realpath(self.path)))

    def create_schema(self) -> None:
        from slowtui.store.backends.postgres.settings import load_settings
        from slowtui.store.backends.postgres.writer import create_schema

        if self.path is None:
            raise StoreError("The demo has no database.")
        create_schema(load_settings(self.path))

    def contains(self, path: Path) -> bool:
        return bool(self.path) and Path(os.path.realpath(path)).is_relative_to(
            os.path.realpath(self.path or "")
        )

    def holds(self, path: Path) -> bool:
        """Whether writing to `path` would change this source."""
        if self.path is None:
            return False
        own, other = Path(os.path.realpath(self.path)), Path(os.path.realpath(path))
        # One task's folder is read together with the shared records above it.
        above = ("prompts", "configurations") if os.path.lexists(own / "task.json") else ()
        parts = [own, *(own.parent / name for name in above)]
        return any(map(other.is_relative_to, parts)) or own.is_relative_to(other)

    def require_existence(self) -> None:
        try:
            os.stat(self.path or ".")
        except OSError as error:
            cause = (error.strerror or "cannot be read").lower()
            advice = "To look around first, try `slowtui --demo`."
            raise StoreError(f"{self.path}: {cause}. {advice}") from None


def distinct_names(sources: Sequence[Source]) -> dict[Source, str]:
    """Each source once, with as many folders before its name as tell it from the others."""
    by_path = {os.path.abspath(source.path or source.name): source for source in sources}
    names = {}
    for path, source in by_path.items():
        parts = Path(path).parts
        endings = (os.path.join(*parts[-length:]) for length in range(1, len(parts) + 1))
        unique = (end for end in endings if sum(p.endswith(f"/{end}") for p in by_path) == 1)
        names[source] = next(unique, path)
    return names


def arguments_for(sources: Sequence[Source]) -> list[str]:
    """What opens these sources again. They share a mapping, which can be named only once."""
    places = [word for source in sources for word in replace(source, mapping=None).arguments]
    mapping = next((source.mapping for source in sources if source.mapping), None)
    return [*places, "--mapping", str(mapping)] if mapping else places
