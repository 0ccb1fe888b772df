"""Copying tasks between any two sources. A task that cannot arrive exactly is refused by name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from slowtui.store.backends.folder import manifest
from slowtui.store.backends.lookup import find_keys
from slowtui.store.backends.protocol import Progress, Reader, Writer, pages
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.derive.checks import find_damage
from slowtui.store.formats.slow_thinker.head import FORMAT_1, SLOW_THINKER
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS, StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.sources import Source
from slowtui.store.transfer.merge import missing_from, shared_notice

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


def read_chosen(source: Source, prefixes: Sequence[str], progress: Progress) -> Iterator[Run]:
    """From a bundle, a task with a wrong checksum is damaged, so that copying cannot clear it."""
    reader = source.reader()
    keys = find_keys(reader, prefixes)
    wrong = (
        [p for p in manifest.verify(reader.folder) if p.kind == "damage"]
        if reader.folder and reader.folder.is_dir()
        else []
    )

    def verified(run: Run) -> Run:
        shared = f"prompts/{run.head.prompt_key}.", f"configurations/{run.head.configuration_key}."
        own = [problem for problem in wrong if problem.where.startswith((f"{run.key}/", *shared))]
        return replace(run, reading_problems=[*run.reading_problems, *own]) if own else run

    return map(verified, read_all(reader, keys, progress))


def read_all(reader: Reader, keys: Sequence[str], progress: Progress) -> Iterator[Run]:
    """One batch is in memory at a time."""
    for number, batch in enumerate(pages(keys, reader.batch)):
        progress(number * reader.batch, len(keys))
        yield from reader.read_each(batch, Depth.WHOLE)
    progress(len(keys), len(keys))


def write_all(runs: Iterable[Run], writer: Writer) -> Report:
    report = Report()
    shared: dict[tuple[str, str], Json] = {}
    try:
        for run in runs:
            try:
                stored = stored_task(run)
                notices = list(_compare_shared(stored, writer, shared))
                if run.task_id in report.done:
                    notices.append(f"{run.key} is a second folder for task {run.task_id}")
                report.done.setdefault(run.task_id, _write(run.task_id, stored, writer))
            except RefusedError as error:
                report.refused.append((run.task_id, str(error)))
            else:
                for notice in notices:
                    report.notice(notice)
    finally:
        report.notices += writer.flush()
    return report


def stored_task(run: Run) -> StoredTask:
    """The records to move. Raises RefusedError unless they are Slow Thinker's, and sound."""
    if run.format.name != SLOW_THINKER.name:
        raise RefusedError(
            f"it is in {run.format.title}'s format, which slowtui only reads: Slow Thinker's "
            "records cannot hold its answers and ballots. Copy its file instead"
        )
    require_sound(run)
    return StoredTask(run.key, **run.records())


def require_sound(run: Run, whose: str = "") -> None:
    if damage := find_damage(run):
        raise RefusedError(f"{whose}damaged: {damage[0]}")
    if run.format is FORMAT_1:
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


def _write(task_id: str, stored: StoredTask, writer: Writer) -> Result:
    result: Result = "copied"

    def change(current: StoredTask) -> StoredTask:
        nonlocal result
        require_sound(interpret(current), "the target's copy is ")
        addition = missing_from(current, stored)
        if current.task is not None:
            result = "updated" if any(addition.parts().values()) else "unchanged"
        return addition

    writer.update(task_id, change)
    return result
