"""One source's facts, table by table. A table is filled for a task when something asks for it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from slowtui.store.backends.protocol import Reader, pages
from slowtui.store.catalog.cache import Cache, Entry, run_stamp
from slowtui.store.catalog.run_credentials import RunCredentials
from slowtui.store.catalog.tables import TABLES, Row, Table
from slowtui.store.catalog.workers import Workers
from slowtui.store.derive.usage import PricedCall, price_calls, reprice
from slowtui.store.model.run import Run
from slowtui.store.pricing.prices import Prices
from slowtui.store.privacy.masking import Masker

_LOOKUP = 500


class Facts(NamedTuple):
    """One task's rows, by table. There are none for a task that has gone."""

    key: str
    stamp: str = ""
    rows: Mapping[str, Sequence[Row]] = {}
    lasting: bool = False
    """Whether they may be cached. A file can be unreadable for a reason that leaves no stamp."""
    secret: Collection[str] = ()
    """The tables in which it has a credential. They are never cached."""


class Catalog:
    def __init__(self, reader: Reader, prices: Prices) -> None:
        self.reader = reader
        self.cache = Cache(reader.folder)
        self._prices = prices

    def facts(self, keys: Sequence[str], tables: Collection[str]) -> Iterator[list[Facts]]:
        """Each task's current rows, in pages: first those in the cache, then those read now."""
        wanted = [TABLES[name] for name in tables]
        unread = []
        for page in pages(self.reader.in_reading_order(keys), _LOOKUP):
            cached = self._cached(page, wanted)
            unread += [key for key in page if key not in cached]
            yield list(cached.values())
        # The calls are kept too, so that other prices need no reading.
        names = {*tables, "calls"} if any(table.of_calls for table in wanted) else set(tables)
        job = partial(read_facts, names, self._prices)
        workers = Workers(self.reader, effort=max(table.effort for table in wanted))
        for read in workers.run([(job, b) for b in pages(unread, self.reader.batch)]):
            self.cache.forget_outdated({facts.key: facts.stamp for facts in read})
            self._keep([facts for facts in read if facts.lasting], names)
            yield read

    def _cached(self, keys: Sequence[str], tables: Sequence[Table]) -> dict[str, Facts]:
        """The tasks for which every table is current, or can be renewed from the calls."""
        entries = {table.name: self.cache.get(table.name, keys) for table in tables}
        if not tables or not all(entries[table.name] for table in tables if table.of_run):
            return {}
        known = [key for key in keys if any(key in found for found in entries.values())]
        stamps = self.reader.poll(known).by_key if known else {}
        current: dict[str, dict[str, Sequence[Row]]] = {key: {} for key in stamps}
        for table in tables:
            suffix = self._stamp_suffix(table)
            for key, (stamp, rows) in entries[table.name].items():
                if key in stamps and stamp == stamps[key] + suffix:
                    current[key][table.name] = rows
        facts = [Facts(key, stamps[key], rows, lasting=True) for key, rows in current.items()]
        lacking = [each for each in facts if len(each.rows) < len(tables)]
        by_key = {each.key: each for each in (*facts, *self._renewed_from_calls(lacking, tables))}
        return {
            key: each for key, each in by_key.items() if all(t.name in each.rows for t in tables)
        }

    def _renewed_from_calls(self, lacking: Sequence[Facts], tables: Sequence[Table]) -> list[Facts]:
        priced = [table for table in tables if table.of_calls]
        if not (lacking and priced):
            return []
        entries, renewed = self.cache.get("calls", [facts.key for facts in lacking]), []
        for facts in lacking:
            stamp, rows = entries.get(facts.key, Entry("", ()))
            if run_stamp(stamp) == facts.stamp:
                calls = list(map(PricedCall._make, rows))
                if stamp != facts.stamp + self._stamp_suffix(TABLES["calls"]):
                    calls = [reprice(call, self._prices) for call in calls]
                renewed.append(facts._replace(rows={**facts.rows, **_priced_rows(priced, calls)}))
        self._keep(renewed, [table.name for table in priced])
        return renewed

    def _keep(self, found: Sequence[Facts], tables: Collection[str]) -> None:
        for name in tables:
            suffix = self._stamp_suffix(TABLES[name])
            kept = (facts for facts in found if name not in facts.secret)
            self.cache.put(name, {f.key: Entry(f.stamp + suffix, f.rows[name]) for f in kept})

    def _stamp_suffix(self, table: Table) -> str:
        return f" {self._prices.revision}" if table.of_calls else ""


def read_facts(
    names: Collection[str], prices: Prices, reader: Reader, keys: Sequence[str]
) -> list[Facts]:
    """Read runs no deeper than the tables need. This is what a worker does."""
    tables = [TABLES[name] for name in names]
    found, masker = {key: Facts(key) for key in keys}, Masker()
    for run in reader.read_each(keys, max(table.depth for table in tables)):
        rows = {table.name: list(map(tuple, table.of_run(run))) for table in tables if table.of_run}
        if "calls" in names:
            rows |= _priced_rows(tables, price_calls(run, prices))
        secret = _tables_with_credentials(run, rows, masker) if reader.folder else ()
        found[run.key] = Facts(run.key, run.stamp, rows, lasting=not run.torn, secret=secret)
    return list(found.values())


def _tables_with_credentials(
    run: Run, rows: Mapping[str, Sequence[Row]], masker: Masker
) -> list[str]:
    """Words are out of their context in their table, so it looks for credentials itself."""
    credentials = RunCredentials(run, masker)
    return [name for name in rows if name != "words" and credentials.are_in_rows(rows[name])]


def _priced_rows(tables: Sequence[Table], calls: Sequence[PricedCall]) -> dict[str, list[Row]]:
    return {t.name: list(map(tuple, t.of_calls(calls))) for t in tables if t.of_calls}
