"""Garbage collection, kept out of the way of keys."""

import asyncio
import gc
import time

_THRESHOLDS = 1000, 5, 50  # young objects in 1 to 3 ms, and all only if keys never pause
_PAUSE_SECONDS = 0.02
_QUICK_SECONDS = 0.005
_REST_FACTOR = 30


class Collector:
    """Left to itself, Python would stop in the middle of a key for 150 ms, to visit every task."""

    def __init__(self) -> None:
        gc.set_threshold(*_THRESHOLDS)
        self._timer: asyncio.TimerHandle | None = None
        self._not_before = 0.0

    def after_a_frame(self, *, is_lasting: bool) -> None:
        """`is_lasting` says that what is alive now may be kept from every later collection.

        That suits modules and summaries. A screen that will close has cycles, and would stay.
        """
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(_PAUSE_SECONDS, self._collect, is_lasting)

    def thaw(self) -> None:
        """For when what was taken to be lasting has gone after all."""
        gc.unfreeze()

    def _collect(self, is_lasting: bool) -> None:
        if gc.get_count()[2] < 2 or time.monotonic() < self._not_before:
            return
        started = time.thread_time()
        gc.collect()
        seconds = time.thread_time() - started
        if is_lasting and seconds > _QUICK_SECONDS:
            gc.freeze()
        else:
            self._not_before = time.monotonic() + _REST_FACTOR * seconds
