"""Copying tasks between any two sources. A task that cannot arrive exactly is refused by name.

Workers read, validate and encode. Only this process writes, so that it knows what has arrived.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from slowtui.store.backends.folder import manifest
from slowtui.store.backends.lookup import find_keys, find_tasks
from slowtui.store.backends.protocol import Encoder, Progress, Reader, Writer, pages
from slowtui.store.backends.source import Source
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import file_of
from slowtui.store.catalog.cache import Cache
from slowtui.store.catalog.workers import Workers, worker_count
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run
from slowtui.store.transfer.delivery import Parcel, Report, require_sound, write_parcels
from slowtui.store.transfer.in_use import root_of, settled_runs
from slowtui.store.transfer.originals import Leftovers, original_of

_BATCH = 20


def copy_tasks(
    source: Source,
    target: Source,
    prefixes: Sequence[str],
    progress: Progress,
    *,
    visible_only: bool = False,
    report: Report | None = None,
) -> Report:
    """Copy tasks to the target. Pass in a `report` to learn what had arrived if this raises."""
    report, reader, writer = report or Report(), source.reader(), target.writer()
    if reader.hides_rows():
        if not visible_only:
            raise StoreError(
                f"{source.name}: row-level security may hide rows from this user, so tasks could "
                "arrive incomplete. Copy as a user who sees all rows, or add --visible-only."
            )
        report.notice("row-level security is in force: only the visible rows are copied")
    keys = find_keys(reader, prefixes)
    if source.path is None and not prefixes:
        keys = [key for key in keys if "/" not in key]  # a log's keys start with its file
        report.notice("the demo's debates are left out: only Slow Thinker's tasks can be copied")
    root, leftovers = root_of(reader), Leftovers()
    withheld = files.PRIVATE if source.is_database else 0
    if root:
        withheld = files.closed_to(os.stat(root).st_mode)
    parcels = _read_parcels(reader, keys, progress, withheld, writer.encoder())
    if target.path and not target.is_database:
        parcels = _into_a_folder(target.path, withheld, parcels)
    write_parcels(map(partial(_accounted_for, leftovers), parcels), writer, report)

    report.left_behind += leftovers.within_tasks()
    if root and root == reader.folder and not prefixes:
        if target.path and source.contains(target.path):
            leftovers.account_for(os.path.relpath(os.path.realpath(target.path), root))
        report.left_behind += leftovers.beside_tasks(root)
    return report


def read_chosen(
    reader: Reader, prefixes: Sequence[str], progress: Progress
) -> Iterator[tuple[str, Run]]:
    """Each run, and the id that it is listed under. Two that share a stored id differ in that."""
    reader.use_cache(cache(partial(Cache, reader.folder)))  # for the indexes of files of runs
    ids = {task.key: task.task_id for task in find_tasks(reader, prefixes)}
    wrong = _wrong_checksums(reader)
    for number, batch in enumerate(pages(list(ids), _BATCH)):
        progress(number * _BATCH, len(ids))
        for run in settled_runs(reader, batch):
            yield ids[run.key], _verified(wrong, run)
    progress(len(ids), len(ids))


def write_all(runs: Iterable[Run], writer: Writer, withheld: int = 0) -> Report:
    report = Report()
    write_parcels((pack(run, withheld=withheld) for run in runs), writer, report)
    return report


def pack(
    run: Run, root: Path | None = None, *, withheld: int = 0, encode: Encoder | None = None
) -> Parcel:
    """A run as a parcel for the target. `root` is the folder that its key is a path in.

    Each file of the copy is as private as its original. With none, it lacks the `withheld` bits.
    """
    has_folder = run.format.name == SLOW_THINKER.name
    original = original_of(root, run.key) if root and has_folder else None
    encoded = None
    try:
        by_part = original.withheld if original else dict.fromkeys(run.records(), withheld)
        stored = replace(stored_task(run), withheld=by_part)
        if encode and (encoded := encode(run, stored)):
            stored = replace(stored, proposals=[], votes=[], plan=None, analyses=[])
    except RefusedError as refusal:
        return Parcel(run.task_id, run.key, refusal, original)
    return Parcel(run.task_id, run.key, stored, original, encoded)


def stored_task(run: Run) -> StoredTask:
    """The records to move. Raises RefusedError unless they are Slow Thinker's, and sound."""
    if run.format.name != SLOW_THINKER.name:
        raise RefusedError(
            f"it is in {run.format.title}'s format, which slowtui only reads: Slow Thinker's "
            "records cannot hold its answers and ballots. Copy its file instead"
        )
    require_sound(run)
    return StoredTask(run.key, **run.records())


def _read_parcels(
    reader: Reader, keys: Sequence[str], progress: Progress, withheld: int, encode: Encoder
) -> Iterator[Parcel]:
    wrong = _wrong_checksums(reader)
    job = partial(_pack_batch, wrong=wrong, withheld=withheld, encode=encode)
    # Local tasks that are read here gain nothing by coming together, and may be large.
    size = _BATCH if reader.remote or worker_count(reader, len(keys)) else 1
    batches = Workers(reader).run([(job, batch) for batch in pages(keys, size)])
    for number, batch in enumerate(batches):
        progress(number * size, len(keys))
        yield from batch


def _into_a_folder(target: Path, withheld: int, parcels: Iterator[Parcel]) -> Iterator[Parcel]:
    """The parcels. A new target folder is made for the first, as private as the source."""
    for parcel in parcels:
        if not isinstance(parcel.content, RefusedError) and not target.exists():
            with suppress(OSError):  # the writer will say what is wrong
                files.make_folder(target, withheld)
        yield parcel


def _accounted_for(leftovers: Leftovers, parcel: Parcel) -> Parcel:
    if parcel.original:
        leftovers.add_task(parcel.key, parcel.original)
    else:
        leftovers.account_for(file_of(parcel.key))
    return parcel


def _pack_batch(
    reader: Reader, keys: Sequence[str], wrong: Sequence[Problem], withheld: int, encode: Encoder
) -> list[Parcel]:
    root = root_of(reader)
    runs = (_verified(wrong, run) for run in settled_runs(reader, keys))
    return [pack(run, root, withheld=withheld, encode=encode) for run in runs]


def _wrong_checksums(reader: Reader) -> list[Problem]:
    if not (reader.folder and reader.folder.is_dir()):
        return []
    return [problem for problem in manifest.verify(reader.folder) if problem.kind == "damage"]


def _verified(wrong: Sequence[Problem], run: Run) -> Run:
    """The run, marked as damaged if its bundle's checksum is wrong, so a copy cannot hide that."""
    shared = f"prompts/{run.head.prompt_key}.", f"configurations/{run.head.configuration_key}."
    own = [problem for problem in wrong if problem.where.startswith((f"{run.key}/", *shared))]
    return replace(run, reading_problems=[*run.reading_problems, *own]) if own else run
