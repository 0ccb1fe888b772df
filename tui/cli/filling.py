"""Running the async store from a command, and reading every task's details with progress."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec

from slowtui.store.facade import Store
from slowtui.store.model.summary import Summary, newest_first
from slowtui.tui.cli.output import progress_bar

P = ParamSpec("P")


def blocking(command: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        asyncio.run(command(*args, **kwargs))

    return run


async def all_details(store: Store) -> list[Summary]:
    """Newest first. They come from the tasks themselves, never from `index.json`."""
    keys = await store.keys()
    done: dict[str, Summary | None] = {}
    with progress_bar("Reading") as progress:
        while len(done) < len(keys):
            done |= await store.details(keys[len(done) : len(done) + 200])
            progress(len(done), len(keys))
    return sorted(filter(None, done.values()), key=newest_first)
