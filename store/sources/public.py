"""The two ways into the store from a user's own program: `query` and `open_store`."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from slowtui.store.backends.source import Source
from slowtui.store.base.jsontext import Json
from slowtui.store.sources.store import Store, read_joins

if TYPE_CHECKING:
    from slowtui.store.sources.async_store import AsyncStore

PathLike = str | os.PathLike[str]


def query(
    source: PathLike | Sequence[PathLike],
    sql: str,
    *,
    filter: str = "",
    prices: PathLike | None = None,
    reviews: PathLike | None = None,
    mapping: PathLike | None = None,
    join: PathLike | Sequence[PathLike] = (),
) -> list[Json]:
    """The rows that `slowtui sql SOURCE QUERY --json` prints, ready for `pandas.DataFrame`.

    Raises StoreError if the query is wrong, or if any of the sources cannot be read. It warns
    of whatever it left out.
    """
    return _store_at(source, prices, reviews, mapping, join).query(sql, filter)


@asynccontextmanager
async def open_store(
    source: PathLike | Sequence[PathLike],
    *,
    prices: PathLike | None = None,
    reviews: PathLike | None = None,
    mapping: PathLike | None = None,
    join: PathLike | Sequence[PathLike] = (),
) -> AsyncIterator[AsyncStore]:
    """Open folders, files or database settings, to await `tasks`, `run` and `query` on them."""
    # `query` needs no asyncio, which is slow to import.
    from slowtui.store.base.threads import in_thread
    from slowtui.store.sources.async_store import AsyncStore

    yield AsyncStore(await in_thread(_store_at, source, prices, reviews, mapping, join))


def _store_at(
    source: PathLike | Sequence[PathLike],
    prices: PathLike | None,
    reviews: PathLike | None,
    mapping: PathLike | None,
    join: PathLike | Sequence[PathLike],
) -> Store:
    prices = prices or os.environ.get("SLOWTUI_PRICES")
    return Store(
        [Source.at(path).with_mapping(mapping) for path in _each(source)],
        Path(prices) if prices else None,
        Path(reviews) if reviews else None,
        read_joins([Path(path) for path in _each(join)]),
    )


def _each(paths: PathLike | Sequence[PathLike]) -> Sequence[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths
