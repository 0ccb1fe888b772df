"""Questions about every task in some sources. All of it blocks, and needs no event loop."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

from slowtui.store.backends.protocol import Progress
from slowtui.store.base.errors import NotFoundError, StoreError
from slowtui.store.base.ids import by_prefix
from slowtui.store.base.text import plural
from slowtui.store.catalog.catalog import Tables
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filter_field import filters_among, with_outcomes
from slowtui.store.catalog.filters import NO_FILTER, Filter, FilterError, too_slow
from slowtui.store.catalog.new_files import list_keys, read_ahead
from slowtui.store.catalog.summaries import summary_of, tables_for
from slowtui.store.catalog.table import Rows
from slowtui.store.catalog.tables import CALLS, FIELDS, PROPOSALS, VOTES
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Place
from slowtui.store.model.records import Proposal
from slowtui.store.model.summary import Summary, TaskRef, newest_first
from slowtui.store.sources.store import Store

_MOST_PATHS_OFFERED = 12
_NO_ROWS = Rows()
_PROPOSALS, _VOTES = PROPOSALS.brief, VOTES.brief


class Task(NamedTuple):
    summary: Summary
    rows: Rows
    """Its rows in the tables that were asked for."""


def read_tasks(
    store: Store,
    *,
    needs: Iterable[str] = (),
    fields: Sequence[Field] = (),
    tables: Tables = (),
    in_place: Tables = (),
    where: Filter = NO_FILTER,
    progress: Progress = lambda done, total: None,
) -> list[Task]:
    """Each task that passes the filter, once, newest first.

    Its summary has `needs` and `fields` filled in, from the task itself and never from
    `index.json`. Its rows are those of `tables`, and those of `in_place` that no file of the
    cache holds.
    """
    measured = filters_among(fields)
    fields = [*fields, *(field for filter in (where, *measured) for field in filter.fields)]
    _read_reviews(store, fields)
    wanted = frozenset({"tasks", *needs}).union(*(field.needs for field in fields))
    if any(table.reads_steps for table in (*tables_for(wanted), *tables, *in_place)):
        wanted |= {"checks"}  # which tell whether any steps were damaged, and so left out
    loaded, returned = tables_for(wanted).union(tables), {*tables, *in_place}
    found: list[Summary] = []
    kept: dict[TaskRef, Rows] = {}
    paths: set[str] = set()
    for source in store.sources:
        with source.noting_failure():
            keys, done, own = list_keys(source.catalog, loaded.union(in_place), progress), 0, []
            for page in source.catalog.rows(keys, loaded, in_place=in_place):
                for task in filter(lambda task: task.rows, page):
                    own.append(summary_of(task, wanted))
                    if rows := [(t, task.rows[t]) for t in returned if t in task.rows]:
                        kept[TaskRef(source.number, task.key)] = Rows(rows)
                    paths.update(row.path for row in task.rows.get(FIELDS, ()))
                progress(done := done + len(page), len(keys))
            source.forget_all_but(keys)
            found += source.adopt(own)
    store.require_a_source()
    if error := too_slow(wanted, found):
        raise error
    summaries = sorted(map(store.shown, store.ids.each_once(found)), key=newest_first)
    store.damaged = list(filter(_is_damaged, summaries))
    _check_joins(store, summaries, fields)
    for each in (where, *measured):
        each.require_known_keys(summaries)
    summaries = with_outcomes(summaries, measured)
    if summaries:
        require_stored_paths(fields, paths)
    return [Task(summary, kept.get(summary.ref, _NO_ROWS)) for summary in where.apply(summaries)]


def one_task(store: Store, ref: TaskRef, tables: Tables, where: Filter) -> list[Task]:
    """As `read_tasks`, for one task: it, or nothing if it does not pass the filter."""
    _read_reviews(store, where.fields)
    source = store.sources[ref.origin]
    needs = frozenset({"tasks"}).union(*(field.needs for field in where.fields))
    found = source.catalog.rows([ref.key], tables_for(needs).union(tables))
    tasks = [
        Task(summary_of(task, needs), task.rows) for page in found for task in page if task.rows
    ]
    tasks = [t._replace(summary=store.shown(*source.adopt([t.summary]))) for t in tasks]
    if error := too_slow(needs, [task.summary for task in tasks]):
        raise error
    store.damaged = [task.summary for task in tasks if _is_damaged(task.summary)]
    return [task for task in tasks if where.apply([task.summary])]


def _check_joins(store: Store, tasks: Sequence[Summary], fields: Iterable[Field]) -> None:
    for file in store.joins:
        if ambiguity := file.ambiguity(tasks):
            raise StoreError(ambiguity)
    joined = {field.name for field in store.joined_fields}
    for field in fields:
        if field.is_joined and field.name not in joined:
            raise FilterError(f"No joined file has {field.name}.")
    store.join_notes = [note for file in store.joins for note in file.notes(tasks)]


def _is_damaged(task: Summary) -> bool:
    return task.damaged or bool(task.checks and task.checks.damage)


def _read_reviews(store: Store, fields: Iterable[Field]) -> None:
    """A damaged file of reviews stops only the questions that are about reviews."""
    store.reviews.refresh()
    if any(field.from_review for field in fields):
        store.reviews.require_readable()


def listed_tasks(store: Store) -> list[Summary]:
    """Each task once, newest first, as cheaply as they can be had. None is filled in."""
    found: dict[TaskRef, Summary] = {}
    for source in store.sources:
        with source.noting_failure():
            index = partial(read_ahead, source.catalog, (), lambda done, total: None)
            for page in map(source.adopt, source.reader.listing_reading_ahead(index)):
                found |= {task.ref: task for task in page}
    store.require_a_source()
    return sorted(map(store.shown, store.ids.each_once(found.values())), key=newest_first)


def listed_refs(store: Store) -> list[TaskRef]:
    """Where each of `listed_tasks` is. One database can tell without reading any."""
    only, *others = store.sources
    if only.source.is_database and not others:
        keys = only.keys()
        return [TaskRef(only.number, key) for key in keys]
    return [task.ref for task in listed_tasks(store)]


def rows_of(store: Store, summaries: Sequence[Summary], tables: Tables) -> Iterator[list[Task]]:
    """The rows of tasks that are known already, in pages and in no order."""
    for source in store.sources:
        own = {task.key: task for task in summaries if task.origin == source.number}
        for page in source.catalog.rows(list(own), tables) if own else ():
            yield [Task(own[task.key], task.rows) for task in page if task.rows]


def stored_paths(
    store: Store, summaries: Sequence[Summary], *, only_numbers: bool = False
) -> list[str]:
    """The stored fields that these tasks have."""
    tasks = (task for page in rows_of(store, summaries, [FIELDS]) for task in page)
    rows = (row for task in tasks for row in task.rows[FIELDS])
    return sorted({row.path for row in rows if not (only_numbers and row.number is None)})


def require_stored_paths(fields: Iterable[Field], paths: Collection[str]) -> None:
    """The analysis has no fixed schema, so a wrong path is answered with those that there are."""
    for field in fields:
        if field.is_stored and field.name not in paths:
            close = get_close_matches(field.name, paths, _MOST_PATHS_OFFERED, cutoff=0)
            offer = f"The nearest that some have: {', '.join(close)}." if close else ""
            raise FilterError(f"No task has {field.name}. {offer}".strip())


def find_proposals(store: Store, prefixes: Sequence[str], progress: Progress) -> list[Proposal]:
    """A proposal's id does not say which task it is in, so the catalog is asked."""
    wanted = tuple(prefix.lower() for prefix in prefixes)
    holders = {
        proposal_id: task.summary
        for task in read_tasks(store, tables=[_PROPOSALS], progress=progress)
        for proposal_id, *_ in task.rows[_PROPOSALS]
        if proposal_id.lower().startswith(wanted)
    }
    proposals = []
    for prefix in prefixes:
        if (proposal_id := by_prefix(holders, prefix, "proposal")) is not None:
            task = holders[proposal_id]
            runs = store.sources[task.origin].reader.read([task.key], Depth.STEPS)
            proposals += [
                r.proposal_by_id[proposal_id] for r in runs if proposal_id in r.proposal_by_id
            ]
        if len(proposals) <= prefixes.index(prefix):
            raise NotFoundError(f"“{prefix}” is no proposal's id. Give two proposals or two tasks.")
    return proposals


def find_exchanges(store: Store, places: Sequence[str], progress: Progress) -> list[RunExchange]:
    """Each place is the start of a record's id, and perhaps the number of an exchange: `9e1f:2`."""
    holders = {
        record_id: task.summary
        for task in read_tasks(store, tables=[_PROPOSALS, _VOTES, CALLS], progress=progress)
        for record_id in (
            *(proposal.proposal_id for proposal in task.rows[_PROPOSALS]),
            *(vote.vote_id for vote in task.rows[_VOTES]),
            *(call.record_id for call in task.rows[CALLS]),
        )
        if record_id
    }
    exchanges = []
    for text in places:
        place = Place(record_id=text) if text in holders else Place.parse(text)
        record_id = by_prefix(holders, place.record_id, "record")
        run = store.examine(holders[record_id].ref).run if record_id else None
        if run is None or record_id not in run.reply_by_id:
            raise NotFoundError(f"“{text}” is not the id of a proposal, a vote or an analysis.")
        reply, number = run.reply_by_id[record_id], place.position or 0
        if number >= len(reply.exchanges):
            count = plural(len(reply.exchanges), "exchange")
            raise NotFoundError(f"“{text}” is no exchange: {reply.name} has {count}.")
        exchanges.append(RunExchange(run, reply, number))
    return exchanges
