"""What every backend provides. All calls block, and fail with a `StoreError`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, summarize

if TYPE_CHECKING:
    from slowtui.store.backends.file_index import FileIndex
    from slowtui.store.base.needle import Needle
    from slowtui.store.model.run import Run

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Is told how many tasks are done, and of how many."""

FIRST_PAGE = 40  # a screenful
PAGE = 1000


class Stamps(NamedTuple):
    of_listing: str
    """Differs when tasks may have come or gone."""
    by_key: dict[str, str]
    """Each differs whenever what is stored for its task differs."""


class FileCache(Protocol):
    """Keeps the index of each file of runs from one start to the next. It may lose any."""

    def file_index(self, path: str) -> bytes | None: ...

    def keep_file_index(self, path: str, data: bytes) -> None: ...

    def keep_only_files(self, paths: Collection[str]) -> None: ...


class IndexedFile(NamedTuple):
    path: str
    contents: FileIndex
    for_the_cache: bytes


ReadAhead = Callable[[Mapping[str, int]], Iterable[IndexedFile]]
"""Is given the size of each file that has no index, and has any of them indexed elsewhere."""


class Reader(ABC):
    """Never changes its source. A key that names no task is left out of the result."""

    batch = 20
    """How many tasks are worth asking for at once."""
    folder: Path | None = None
    """The local folder or file that is read, if it is one."""
    remote = False
    """Whether reading puts load on a server, and so is done only on demand."""

    @abstractmethod
    def listing(self) -> Iterator[list[Summary]]:
        """Every task as cheaply as it can be had, in pages, some of the newest first."""

    @abstractmethod
    def keys(self) -> list[str]:
        """Each task's key, whose part after the last slash is usually its id."""

    @abstractmethod
    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]: ...

    @abstractmethod
    def poll(self, keys: Sequence[str]) -> Stamps: ...

    def listing_reading_ahead(self, read_ahead: ReadAhead) -> Iterator[list[Summary]]:
        """As `listing`, for a caller that waits for all of it."""
        return self.listing()

    def keys_reading_ahead(self, read_ahead: ReadAhead) -> list[str]:
        """As `keys`, but files that would have to be parsed for them are first offered to it."""
        return self.keys()

    def index_file(self, path: str) -> IndexedFile:
        """What a worker does with a file that was so offered."""
        raise NotImplementedError

    @property
    def stamps_each_task(self) -> bool:
        """Whether `poll` looks at files for every task, and so is worth sharing among workers."""
        return False

    def read_each(self, keys: Sequence[str], depth: Depth) -> Iterable[Run]:
        """As `read`, but with no more in memory at once than the backend needs."""
        return self.read(keys, depth)

    def narrow(self, keys: Sequence[str], needle: Needle, *, raw: bool) -> Sequence[str]:
        """The keys, less any that can be seen without decoding not to hold the needle."""
        return keys

    def in_reading_order(self, keys: Sequence[str]) -> Sequence[str]:
        """The keys, with those that are cheap to read together next to each other."""
        return keys

    def batches(self, keys: Sequence[str]) -> Iterable[Sequence[str]]:
        """Keys that are in reading order, cut into jobs for workers."""
        return pages(keys, self.batch)

    def use_cache(self, cache: Callable[[], FileCache]) -> None:
        """Offer a place to keep what each file holds. It is asked for only when it is needed."""
        return

    def unmapped(self) -> list[Path]:
        """The logs that were left out because they have no mapping."""
        return []

    def take_changed(self) -> Collection[str]:
        """Tasks that were seen to change since this was last asked. This never blocks."""
        return ()

    def hides_rows(self) -> bool:
        """Whether a server may be keeping rows from this user without an error."""
        return False

    def reopener(self) -> Callable[[], Reader]:
        """Something that a worker can be sent, and that opens this source there."""
        raise NotImplementedError

    def is_read_alone(self, key: str) -> bool:
        """Whether a worker can read this task without repeating what was done here."""
        return False

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        """Summaries that are not filled in, for tasks that came after the listing."""
        return [summarize(run) for run in self.read(keys, Depth.OUTLINE)]

    def location(self, key: str) -> str:
        """The folder within the source where a task was found. It is "" for the top."""
        return ""

    def expire(self, keys: Iterable[str]) -> bool:
        """If stamps can miss a change, make these tasks' differ, and say so. This never blocks."""
        return False

    def path_of(self, key: str) -> str:
        """What a message calls the place where a task is stored: its folder, or its file."""
        return key

    def problems(self) -> list[Problem]:
        """Why tasks may be missing from what has been read so far. This never blocks."""
        return []

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        """All that is wrong with the source beyond any one task."""
        return self.problems()


class StoredTaskReader(Reader):
    """A backend that holds Slow Thinker's records."""

    @abstractmethod
    def read_stored(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[StoredTask]: ...

    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]:
        from slowtui.store.formats.slow_thinker.run import interpret  # it needs pydantic

        return [interpret(stored) for stored in self.read_stored(keys, depth)]


class EncodedTask(Protocol):
    """A task's own records in the form that a writer stores, for a target that lacks the task."""

    @property
    def size(self) -> int:
        """In bytes."""

    def decode(self, head: StoredTask) -> StoredTask:
        """The whole task again, from its task record, prompt and configuration."""


Encoder = Callable[["Run", StoredTask], EncodedTask | None]
"""Does ahead what it can of the writing of a run's records. A worker can be sent it."""


class Update(NamedTuple):
    task_id: str
    change: Callable[[StoredTask], StoredTask]
    """Is given the task as it is, and returns only what to write.

    The task record that it returns replaces the stored one, its prompt and configuration are
    stored if absent, and its other records are added. It may be called more than once.
    """
    shared_keys: Mapping[str, str] = {}
    """Content keys by part. A task that is not there yet is given with what they lead to."""
    encoded: EncodedTask | None = None
    """What to write if the task is not there yet, instead of what `change` adds."""


Conclude = Callable[[str, RefusedError | None], None]
"""Is told of a task's id once its update is stored, or else why it was refused."""


class Writer(ABC):
    batches_at_once = 1
    """How many threads may usefully call `update_all` together."""

    @abstractmethod
    def get_shared(self, part: str, key: str) -> Json | None:
        """A prompt or a configuration."""

    @abstractmethod
    def put_shared(self, part: str, key: str, record: Json) -> None: ...

    @abstractmethod
    def read(self, task_id: str) -> StoredTask:
        """A task as an update would be given it. If it is absent, it has no records."""

    @abstractmethod
    def encoder(self) -> Encoder: ...

    @abstractmethod
    def update_all(self, updates: Sequence[Update], conclude: Conclude) -> None:
        """Update different tasks, excluding other writers, and wait for the disk only once."""

    def update(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        def raise_refusal(_: str, refusal: RefusedError | None) -> None:
            if refusal:
                raise refusal

        self.update_all([Update(task_id, change)], raise_refusal)

    def flush(self) -> list[str]:
        """Bring anything derived up to date. This never raises: it returns notices for the user."""
        return []


def pages(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


def missing_shared(part: str, key: str) -> Problem:
    message = f"{part} {key[:40]} is missing" if key else f"the task names no {part}_key"
    return Problem("damage", part, message)
