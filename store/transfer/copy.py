"""Copying tasks between any two sources. A task that cannot arrive exactly is refused by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from slowtui.store.backends.folder import manifest
from slowtui.store.backends.lookup import find_tasks
from slowtui.store.backends.protocol import Reader, Writer, pages
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.text import plural
from slowtui.store.formats.slow_thinker.parse import parse_trace
from slowtui.store.formats.slow_thinker.rules import normal_id
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS, Json, StoredTask
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.sources import Source
from slowtui.store.transfer.merge import missing_from, shared_notice

Progress = Callable[[int, int], None]
"""Told how many tasks are done, and of how many."""
Result = Literal["copied", "updated", "unchanged"]


@dataclass
class Report:
    done: dict[str, Result] = field(default_factory=dict)
    refused: list[tuple[str, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def notice(self, text: str | None) -> None:
        if text and text not in self.notices:
            self.notices.append(text)

    def __str__(self) -> str:
        results = [*self.done.values(), *["refused"] * len(self.refused)]
        counts = [f"{results.count(result):,} {result}" for result in dict.fromkeys(results)]
        return f"{plural(len(results), 'task')}: {', '.join(counts) or 'nothing to do'}"


def copy_tasks(
    source: Source, target: Source, prefixes: Sequence[str], progress: Progress
) -> Report:
    return write_all(read_chosen(source, prefixes, progress), target.writer())


def read_chosen(
    source: Source, prefixes: Sequence[str], progress: Progress
) -> Iterator[StoredTask]:
    """From a bundle, a task with a wrong checksum is damaged, so that copying cannot clear it."""
    reader = source.reader()
    keys = find_tasks(reader, prefixes)
    wrong = (
        [p for p in manifest.verify(reader.folder) if p.kind == "damage"] if reader.folder else []
    )

    def verified(stored: StoredTask) -> StoredTask:
        shared = (f"{part}s/{(stored.task or {}).get(ID_FIELDS[part])}." for part in SHARED_PARTS)
        own = (f"{stored.key}/", *shared)
        stored.problems += [problem for problem in wrong if problem.where.startswith(own)]
        return stored

    return map(verified, read_all(reader, keys, progress))


def read_all(reader: Reader, keys: Sequence[str], progress: Progress) -> Iterator[StoredTask]:
    """One batch is in memory at a time."""
    for number, batch in enumerate(pages(keys, reader.batch)):
        progress(number * reader.batch, len(keys))
        yield from reader.read(batch)
    progress(len(keys), len(keys))


def write_all(tasks: Iterator[StoredTask], writer: Writer) -> Report:
    report = Report()
    shared: dict[tuple[str, str], Json] = {}
    try:
        for stored in tasks:
            trace = parse_trace(stored)
            try:
                require_sound(trace)
                notices = list(_compare_shared(stored, writer, shared))
                if trace.task_id in report.done:
                    notices.append(f"{trace.key} is a second folder for task {trace.task_id}")
                report.done.setdefault(trace.task_id, _write(trace, writer))
            except RefusedError as error:
                report.refused.append((trace.task_id, str(error)))
            else:
                for notice in notices:
                    report.notice(notice)
    finally:
        report.notices += writer.flush()
    return report


def require_sound(trace: Trace, whose: str = "") -> None:
    if trace.damage:
        raise RefusedError(f"{whose}damaged: {trace.damage[0]}")
    if trace.stored.format_1:
        raise RefusedError(f"{whose}in trace format 1; convert it with `slowtui migrate OLD NEW`")


def _compare_shared(
    stored: StoredTask, writer: Writer, known: dict[tuple[str, str], Json]
) -> Iterator[str | None]:
    if len(known) > 100:
        known.clear()
    for part in SHARED_PARTS:
        key = normal_id((stored.task or {}).get(ID_FIELDS[part]))
        if held := known.get((part, key)) or writer.get_shared(part, key):
            known[part, key] = held
            yield shared_notice(part, getattr(stored, part), held)


def _write(trace: Trace, writer: Writer) -> Result:
    result: Result = "copied"

    def change(current: StoredTask) -> StoredTask:
        nonlocal result
        require_sound(parse_trace(current), "the target's copy is ")
        addition = missing_from(current, trace.stored)
        if current.task is not None:
            result = "updated" if any(addition.parts().values()) else "unchanged"
        return addition

    writer.update(trace.task_id, change)
    return result
