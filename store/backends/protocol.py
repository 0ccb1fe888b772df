"""What every backend provides. All calls block, and fail with a `StoreError`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from slowtui.store.formats.slow_thinker.stored import Json, Problem, StoredTask
from slowtui.store.model.summary import Summary

FIRST_PAGE = 40  # a screenful
PAGE = 1000


class Pulse(NamedTuple):
    roster: str
    """Differs when tasks may have come or gone."""
    stamps: dict[str, str]


class Reader(Protocol):
    """Never changes its source. A key that names no task is left out of the result."""

    batch: int
    """How many whole tasks are worth asking for at once."""
    folder: Path | None
    """The local folder that is read, if it is one."""
    remote: bool
    """Whether reading puts load on a server, and so is done only on demand."""

    def listing(self) -> Iterator[list[Summary]]:
        """Every task as cheaply as it can be had, in pages, some of the newest first."""

    def keys(self) -> list[str]: ...

    def outlines(self, keys: Sequence[str]) -> list[Summary]: ...

    def read(self, keys: Sequence[str], *, raw: bool = True) -> list[StoredTask]:
        """Without `raw`, a backend may leave out raw exchanges and unknown fields."""

    def poll(self, keys: Sequence[str]) -> Pulse: ...

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        """What is wrong with the source beyond any one task."""


class Writer(Protocol):
    def get_shared(self, part: str, key: str) -> Json | None:
        """A prompt or a configuration."""

    def put_shared(self, part: str, key: str, record: Json) -> None: ...

    def update(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        """Pass the task as it is to `change`, and write what that returns, excluding other writers.

        The result holds only what to write: its task record replaces the stored one, its
        prompt and configuration are stored if absent, and its other records are added.
        """

    def flush(self) -> list[str]:
        """Bring anything derived up to date. Returns notices for the user."""


def pages(keys: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    for start in range(0, len(keys), size):
        yield keys[start : start + size]


def missing_shared(part: str, key: str) -> Problem:
    message = f"{part} {key[:40]} is missing" if key else f"the task names no {part}_key"
    return Problem("damage", part, message)
