"""Finding a phrase in many tasks. Each shortcut only rules out tasks that cannot hold it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from slowtui.store.backends.protocol import Reader, pages
from slowtui.store.base.needle import Needle
from slowtui.store.base.text import fold
from slowtui.store.catalog.catalog import Catalog
from slowtui.store.catalog.search import Hit, find_hits
from slowtui.store.catalog.workers import TASKS_FOR_A_WORKER, Workers
from slowtui.store.derive.checks import find_damage
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import TaskRef

_LOOKUP = 200
_NARROWED_AT_ONCE = 500


class Found(NamedTuple):
    hits: list[Hit]
    searched: int
    """How many more tasks are done."""
    damaged: int = 0
    """How many of those could be searched only in part."""


def search(
    catalog: Catalog, origin: int, keys: Sequence[str], phrase: str, *, raw: bool
) -> Iterator[Found]:
    """Tasks that their cached words rule out come last, and are read only if they have changed."""
    reader, wanted = catalog.reader, fold(phrase).split()
    job = partial(search_tasks, origin, phrase, raw)
    ruled_out: dict[str, str] = {}
    unknown: list[str] = []
    for page in pages(reader.in_reading_order(keys), _LOOKUP):
        cached = {} if raw else catalog.cache.get("words", page)
        likely = []
        for key, (stamp, [(words,)]) in cached.items():
            if words is None or all(word in words for word in wanted):
                likely.append(key)
            else:
                ruled_out[key] = stamp
        unknown += [key for key in page if key not in cached]
        yield from (job(reader, [key]) for key in sorted(likely, key=page.index))
        if likely:
            catalog.cache.forget_outdated(reader.poll(likely).by_key)
    # A server does the narrowing itself, so workers are started only once it leaves many tasks.
    while unknown and reader.remote and (needle := Needle.of(phrase)):
        page = unknown[:_NARROWED_AT_ONCE]
        if len(left := reader.narrow(page, needle, raw=raw)) >= TASKS_FOR_A_WORKER:
            break
        yield _read_and_search(origin, phrase, raw, reader, left)._replace(searched=len(page))
        del unknown[: len(page)]
    yield from Workers(reader).run([(job, batch) for batch in pages(unknown, reader.batch)])
    for page in pages(list(ruled_out), _LOOKUP):
        stamps = reader.poll(page).by_key
        changed = [key for key in page if stamps.get(key) != ruled_out[key]]
        catalog.cache.forget_outdated({key: stamps.get(key, "") for key in changed})
        yield job(reader, changed)._replace(searched=len(page))


def search_tasks(origin: int, phrase: str, raw: bool, reader: Reader, keys: Sequence[str]) -> Found:
    """This is what a worker does."""
    needle = Needle.of(phrase)
    likely = reader.narrow(keys, needle, raw=raw) if needle and keys else keys
    return _read_and_search(origin, phrase, raw, reader, likely)._replace(searched=len(keys))


def _read_and_search(
    origin: int, phrase: str, raw: bool, reader: Reader, keys: Sequence[str]
) -> Found:
    hits, damaged = [], 0
    for run in reader.read_each(keys, Depth.WHOLE if raw else Depth.TEXT) if keys else ():
        hits += find_hits(TaskRef(origin, run.key), run, phrase, raw=raw)
        damaged += bool(find_damage(run))
    return Found(hits, len(keys), damaged)
