"""Searching in blind mode, where a model's name or a label must not be found."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from slowtui.store.base.errors import NotFoundError
from slowtui.store.catalog.search import Found, find_hits
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.summary import TaskRef


def blind_search(
    unblinded: Iterable[Found],
    refs: Sequence[TaskRef],
    examine_blind: Callable[[TaskRef], CheckedRun],
    phrase: str,
    raw: bool,
) -> Iterator[Found]:
    """The usual search only tells which tasks to look in. Hits come in the order of `refs`."""
    likely: set[TaskRef] = set()
    for found in unblinded:
        likely.update(hit.task for hit in found.hits)
        yield found._replace(hits=[])
    for ref in filter(likely.__contains__, refs):
        with suppress(NotFoundError):
            yield Found(find_hits(ref, examine_blind(ref).run, phrase, raw=raw), searched=0)
