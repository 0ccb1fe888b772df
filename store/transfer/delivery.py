"""Writing tasks to a target in batches, with a report that is true whenever the writing stops."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

from slowtui.store.backends.protocol import EncodedTask, Update, Writer
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.text import plural
from slowtui.store.derive.checks import find_damage
from slowtui.store.formats.slow_thinker.head import FORMAT_1
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS, StoredTask
from slowtui.store.model.run import Run
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.transfer.merge import missing_from, shared_notice
from slowtui.store.transfer.originals import Original

T = TypeVar("T")
Result = Literal["copied", "updated", "unchanged"]

_BATCH_TASKS, _BATCH_BYTES = 100, 24 * 2**20


@dataclass
class Report:
    done: dict[str, Result] = field(default_factory=dict)
    refused: list[tuple[str, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)
    """The files and folders of the source that hold nothing that is copied."""
    _noticed: set[str] = field(default_factory=set, repr=False)

    def notice(self, text: str | None) -> None:
        if text and text not in self._noticed:
            self._noticed.add(text)
            self.notices.append(text)

    def notice_reviews(self, reviews: ReviewBook) -> None:
        """Say so if a task that was moved has a review, as that is no part of its records."""
        reviews.refresh()
        if count := sum(not reviews.of(task_id).is_empty for task_id in self.done):
            whose = plural(count, "task")
            self.notice(f"your reviews of {whose} are not included: they stay in {reviews.path}")

    def __str__(self) -> str:
        results = [*self.done.values(), *["refused"] * len(self.refused)]
        counts = [f"{results.count(result):,} {result}" for result in dict.fromkeys(results)]
        return f"{plural(len(results), 'task')}: {', '.join(counts) or 'nothing to do'}"


class Parcel(NamedTuple):
    """A task that is ready to write, as plain data that a worker can send."""

    task_id: str
    key: str
    content: StoredTask | RefusedError
    original: Original | None = None
    """Its files, if it has a folder."""
    encoded: EncodedTask | None = None
    """If this is given, `content` holds only the task record, the prompt and the configuration."""


def write_parcels(parcels: Iterable[Parcel], writer: Writer, report: Report) -> None:
    def write(batch: dict[str, _Delivery]) -> None:
        updates = [delivery.update for delivery in batch.values()]
        writer.update_all(updates, lambda task_id, refusal: batch[task_id].conclude(refusal))

    try:
        _for_each(_batches(parcels, report), write, writer.batches_at_once)
    finally:
        report.notices += writer.flush()


def require_sound(run: Run, whose: str = "") -> None:
    if damage := find_damage(run):
        raise RefusedError(f"{whose}damaged: {damage[0]}")
    if run.format is FORMAT_1:
        raise RefusedError(f"{whose}in trace format 1; convert it with `slowtui migrate OLD NEW`")


class _Delivery:
    """One task on its way into the target. It enters the report only once its fate is certain."""

    def __init__(self, parcel: Parcel, stored: StoredTask, report: Report) -> None:
        self._task_id, self._stored, self._report = parcel.task_id, stored, report
        self._links = parcel.original.links if parcel.original else []
        self._encoded = parcel.encoded
        self._result: Result = "copied"
        self._notices: list[str | None] = []

    @property
    def update(self) -> Update:
        task = self._stored.task or {}
        keys = {part: normal_id(task.get(ID_FIELDS[part])) for part in SHARED_PARTS}
        return Update(self._task_id, self._change, keys, self._encoded)

    def conclude(self, refusal: RefusedError | None) -> None:
        report, task_id = self._report, self._task_id
        if refusal:
            report.refused.append((task_id, str(refusal)))
            return
        if task_id in report.done:
            report.notice(f"{self._stored.key} is a second folder for task {task_id}")
        report.done.setdefault(task_id, self._result)
        for notice in (*self._links, *self._notices):
            report.notice(notice)

    def _change(self, current: StoredTask) -> StoredTask:
        stored = self._stored
        if current.task is not None or current.problems:
            require_sound(interpret(current), "the target's copy is ")
            stored = self._encoded.decode(stored) if self._encoded else stored
        addition = missing_from(current, stored)
        self._notices = [
            shared_notice(part, getattr(stored, part), held)
            for part in SHARED_PARTS
            if (held := getattr(current, part))
        ]
        if own := sorted((addition.task or {}).keys() - (stored.task or {}).keys()):
            self._notices.append(f"task {self._task_id} keeps the target's own {', '.join(own)}")
        if current.task is not None:
            self._result = "updated" if any(addition.parts().values()) else "unchanged"
        return replace(addition, withheld=stored.withheld)


def _batches(parcels: Iterable[Parcel], report: Report) -> Iterator[dict[str, _Delivery]]:
    """The parcels in batches by task id. A second folder for one task starts a new batch."""
    batch: dict[str, _Delivery] = {}
    size = 0
    for parcel in parcels:
        if isinstance(parcel.content, RefusedError):
            report.refused.append((parcel.task_id, str(parcel.content)))
            continue
        if parcel.task_id in batch or len(batch) == _BATCH_TASKS or size > _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
        batch[parcel.task_id] = _Delivery(parcel, parcel.content, report)
        size += _rough_size(parcel.content, parcel.encoded)
    if batch:
        yield batch


def _rough_size(stored: StoredTask, encoded: EncodedTask | None) -> int:
    """About how many bytes a task has, going by the raw text in its records."""
    if encoded:
        return encoded.size
    values = (v for part in ID_FIELDS for record in stored.records(part) for v in record.values())
    return sum(len(value) for value in values if isinstance(value, str))


def _for_each(items: Iterable[T], work: Callable[[T], None], at_once: int) -> None:
    """Do the work for each item, and always wait for any that has begun."""
    if at_once == 1:
        for item in items:
            work(item)
        return
    with ThreadPoolExecutor(at_once) as pool:
        begun: deque[Future[None]] = deque()
        for item in items:
            if len(begun) == at_once:
                begun.popleft().result()
            begun.append(pool.submit(work, item))
        for future in begun:
            future.result()
