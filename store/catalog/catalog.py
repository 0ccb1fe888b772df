"""Blocking work across many tasks: their details, and search. Both go through the cache."""

import json
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import datetime
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

from slowtui.store.backends.protocol import Reader, pages
from slowtui.store.catalog import search
from slowtui.store.catalog.cache import Cache, Entry
from slowtui.store.derive.examined import examine
from slowtui.store.derive.prices import Prices
from slowtui.store.formats.slow_thinker.parse import parse_trace
from slowtui.store.formats.slow_thinker.rules import parse_time
from slowtui.store.model.summary import Details, Standing, Summary, Totals

_SLICE_SECONDS = 0.1  # how long to work before reporting back
_LOOKUP = 200


class Found(NamedTuple):
    hits: list[search.Hit]
    searched: int
    """How many more tasks are done."""
    damaged: int = 0
    """How many of those could be searched only in part."""


class Survey:
    def __init__(self, reader: Reader, prices: Prices) -> None:
        self._reader = reader
        self._prices = prices
        self._cache = Cache(reader.folder)
        self._words_version = f" {_code_revision()}"
        self._details_version = f"{self._words_version} {prices.revision}"

    def details(self, keys: Sequence[str]) -> dict[str, Summary | None]:
        """As many of the first keys as a moment allows. None is for a task that is gone."""
        deadline = time.monotonic() + _SLICE_SECONDS
        lasting = self._cache.lasting
        cached = self._cache.get("details", keys[:_LOOKUP]) if lasting else {}
        done: dict[str, Summary | None] = {}
        details, words = [], []
        for batch in pages(keys[:_LOOKUP], self._reader.batch):
            current = self._still_current(cached, batch, self._details_version)
            done |= dict.fromkeys(batch) | {key: _unpack(cached[key].value) for key in current}
            for stored in self._reader.read([k for k in batch if k not in current], raw=False):
                trace = parse_trace(stored)
                summary = done[stored.key] = examine(trace, self._prices).summary
                # A file may be unreadable for a passing reason that leaves its stamp alone.
                if lasting and not stored.unread:
                    stamp = stored.stamp + self._details_version
                    details.append(Entry(stored.key, stamp, _pack(summary)))
                    if not trace.damage:
                        stamp = stored.stamp + self._words_version
                        words.append(Entry(stored.key, stamp, search.vocabulary(trace)))
            if time.monotonic() > deadline:
                break
        self._cache.put("details", details)
        self._cache.put("words", words)
        return done

    def search(self, keys: Sequence[str], phrase: str, *, raw: bool) -> Iterator[Found]:
        """Tasks that the cache rules out come last, and are read only if they have changed."""
        wanted = search.phrase_words(phrase)
        ruled_out: dict[str, Entry] = {}
        for page in pages(keys, _LOOKUP):
            cached = {} if raw else self._cache.get("words", page)
            for key, entry in cached.items():
                if not all(word in entry.value for word in wanted):
                    ruled_out[key] = entry._replace(value=b"")
            yield from self._scan([k for k in page if k not in ruled_out], phrase, raw, cached)
        for page in pages(list(ruled_out), _LOOKUP):
            current = self._still_current(ruled_out, page, self._words_version)
            yield Found([], len(current))
            yield from self._scan([key for key in page if key not in current], phrase, raw, {})

    def _scan(
        self, keys: Sequence[str], phrase: str, raw: bool, cached: dict[str, Entry]
    ) -> Iterator[Found]:
        for batch in pages(keys, self._reader.batch):
            traces = [parse_trace(stored) for stored in self._reader.read(batch, raw=raw)]
            hits = [hit for trace in traces for hit in search.find_hits(trace, phrase, raw=raw)]
            yield Found(hits, len(batch), sum(bool(trace.damage) for trace in traces))
            stamps = {trace: trace.stored.stamp + self._words_version for trace in traces}
            fresh = [
                Entry(trace.key, stamp, search.vocabulary(trace))
                for trace, stamp in stamps.items()
                if not (raw or trace.damage)
                and (trace.key not in cached or cached[trace.key].stamp != stamp)
            ]
            self._cache.put("words", fresh)

    def _still_current(
        self, cached: dict[str, Entry], keys: Sequence[str], suffix: str
    ) -> set[str]:
        known = [key for key in keys if key in cached]
        stamps = self._reader.poll(known).stamps if known else {}
        return {key for key, stamp in stamps.items() if cached[key].stamp == stamp + suffix}


def _code_revision() -> int:
    """Other code may work out other answers, and an install from git keeps the version number."""
    modules = sorted(Path(__file__).parent.rglob("*.py"))
    return zlib.crc32(b"".join(module.read_bytes() for module in modules))


def _pack(summary: Summary) -> bytes:
    return json.dumps(astuple(summary), default=datetime.isoformat).encode()


def _unpack(data: bytes) -> Summary:
    *fields, (totals, damage, notes, progress, standings, torn) = json.loads(data)
    summary = Summary(*map(_shared, fields))
    summary.created_at = parse_time(summary.created_at)
    summary.last_write = parse_time(summary.last_write)
    standings = tuple(Standing(*_shared(standing)) for standing in standings)
    summary.details = Details(Totals(*totals), damage, notes, progress, standings, torn)
    return summary


def _shared(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_shared, value))
    return intern(value) if isinstance(value, str) else value
