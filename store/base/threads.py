"""Blocking work, kept off the event loop.

The threads are daemons, so quitting never waits for a stuck read. Cancelling cannot stop one:
its result is dropped.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(_start(work, *args, **kwargs))


def head_start(items: Iterator[T]) -> Iterator[T]:
    """The same items, with work on the first begun at once."""
    first = _start(lambda: list(islice(items, 1)))

    def all_of_them() -> Iterator[T]:
        yield from first.result()
        yield from items

    return all_of_them()


def _start(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
    except RuntimeError:  # at a limit on processes
        run()
    return future


async def stream(items: Iterator[T]) -> AsyncIterator[T]:
    """Iterate in a thread.

    Each item is made when it is wanted, so leaving the loop ends the work.
    """
    while (item := await in_thread(lambda: next(items, None))) is not None:
        yield item
