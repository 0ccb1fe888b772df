"""Searching many tasks. A shortcut only rules out those that cannot hold the phrase."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, starmap
from typing import NamedTuple

from slowtui.store.backends.protocol import Reader, pages
from slowtui.store.base.text import fold
from slowtui.store.catalog.catalog import Catalog
from slowtui.store.catalog.hits import Hit, find_hits, searched_texts
from slowtui.store.catalog.phrase import Phrase
from slowtui.store.catalog.table import Table
from slowtui.store.catalog.workers import TASKS_FOR_A_WORKER, Workers
from slowtui.store.derive.checks import find_damage
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.model.summary import TaskRef

_LOOKUP = 200
_NARROWED_AT_ONCE = 500
_READ_HERE = 40  # likely tasks, whose hits fill the screen while workers start


class Vocabulary(NamedTuple):
    words: str | None
    """A run's distinct words, raw exchanges aside. They include those of any phrase in it."""


def _vocabulary(run: Run) -> list[Vocabulary]:
    """It is unknown for a damaged run, and if a credential would be among the words."""
    # Their patterns take 6 ms to compile, and a search itself needs none.
    from slowtui.store.catalog.run_credentials import RunCredentials, is_named_credential
    from slowtui.store.privacy.masking import Masker

    texts = [(field, text) for _, _, field, text in searched_texts(run)]
    distinct = dict.fromkeys(text for _, text in texts)
    credentials = RunCredentials(run, Masker())
    is_secret = any(starmap(is_named_credential, texts)) or credentials.are_in_texts(distinct)
    if is_secret or find_damage(run):
        return [Vocabulary(None)]
    return [Vocabulary(" ".join(set(fold(" ".join(distinct)).split())))]


# A credential is known by its context, which the words have lost, so `_vocabulary` looks for them.
WORDS = Table("words", Vocabulary, _vocabulary, Depth.TEXT, may_hold_credentials=False)


class Found(NamedTuple):
    hits: list[Hit]
    searched: int
    """How many more tasks are done."""
    damaged: int = 0
    """How many of those could be searched only in part."""


def search(
    catalog: Catalog, origin: int, keys: Sequence[str], phrase: str, *, raw: bool
) -> Iterator[Found]:
    Phrase.of(phrase)  # a wrong pattern is refused before anything is read
    try:
        yield from _search(catalog, origin, keys, phrase, raw=raw)
    finally:
        catalog.cache.save()


def _search(
    catalog: Catalog, origin: int, keys: Sequence[str], phrase: str, *, raw: bool
) -> Iterator[Found]:
    """Tasks that their cached words rule out come last, and are read only if they have changed."""
    reader, wanted = catalog.reader, Phrase.of(phrase)
    job = partial(search_tasks, origin, phrase, raw)
    ruled_out: dict[str, str] = {}
    unknown: list[str] = []
    for_workers: list[str] = []
    turns = count()
    for page in pages(reader.in_reading_order(keys), _LOOKUP):
        cached = {} if raw else catalog.cache.get(WORDS, page)
        likely = []
        for key, (stamp, [(words,)]) in cached.items():
            if words is None or wanted.may_be_among(words):
                likely.append(key)
            else:
                ruled_out[key] = stamp
        unknown += [key for key in page if key not in cached]
        for key in sorted(likely, key=page.index):
            if next(turns) < _READ_HERE:
                yield _read_and_search(origin, phrase, raw, reader, [key])
            else:
                for_workers.append(key)
        if likely:
            catalog.cache.forget_outdated(reader.poll(likely).by_key)
    # A server does the narrowing itself, so workers are started only once it leaves many tasks.
    while unknown and reader.remote and wanted.needles:
        page = unknown[:_NARROWED_AT_ONCE]
        if len(left := _narrow(reader, page, wanted, raw=raw)) >= TASKS_FOR_A_WORKER:
            break
        yield _read_and_search(origin, phrase, raw, reader, left)._replace(searched=len(page))
        del unknown[: len(page)]
    batches = reader.batches(for_workers + unknown)
    yield from Workers(reader).run([(job, batch) for batch in batches])
    for page in pages(list(ruled_out), _LOOKUP):
        stamps = reader.poll(page).by_key
        changed = [key for key in page if stamps.get(key) != ruled_out[key]]
        catalog.cache.forget_outdated({key: stamps.get(key, "") for key in changed})
        yield job(reader, changed)._replace(searched=len(page))


def search_tasks(origin: int, phrase: str, raw: bool, reader: Reader, keys: Sequence[str]) -> Found:
    """This is what a worker does."""
    likely = _narrow(reader, keys, Phrase.of(phrase), raw=raw)
    return _read_and_search(origin, phrase, raw, reader, likely)._replace(searched=len(keys))


def _narrow(reader: Reader, keys: Sequence[str], phrase: Phrase, *, raw: bool) -> Sequence[str]:
    if not phrase.needles:
        return keys
    likely: set[str] = set()
    for needle in phrase.needles:
        if others := [key for key in keys if key not in likely]:
            likely.update(reader.narrow(others, needle, raw=raw))
    return [key for key in keys if key in likely]


def _read_and_search(
    origin: int, phrase: str, raw: bool, reader: Reader, keys: Sequence[str]
) -> Found:
    hits, damaged = [], 0
    for run in reader.read_each(keys, Depth.WHOLE if raw else Depth.TEXT) if keys else ():
        hits += find_hits(TaskRef(origin, run.key), run, phrase, raw=raw)
        damaged += bool(find_damage(run))
    return Found(hits, len(keys), damaged)
