"""Acting when a blocking call is slow. It is apart from `threads`, which imports asyncio."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def if_slower_than(seconds: float, act: Callable[[], object]) -> Iterator[None]:
    """Call `act` on another thread if the block is still running after this long."""
    timer = threading.Timer(seconds, act)
    timer.daemon = True
    with suppress(RuntimeError):  # at a limit on processes, the block runs unwatched
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
