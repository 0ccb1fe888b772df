"""Background work that belongs to a screen, and ends with it."""

import asyncio
from collections.abc import Awaitable, Callable


class Jobs:
    def __init__(self, on_end: Callable[[Exception | None], None]) -> None:
        self._on_end = on_end
        self._running: dict[tuple[object, str], asyncio.Task[None]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def is_running(self, owner: object, name: str) -> bool:
        return (owner, name) in self._running

    def start(self, owner: object, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """It takes the place of the owner's job of the same name, whose result is dropped."""

        async def run() -> None:
            failure = None
            try:
                await work()
            except Exception as error:
                failure = error
            if self._running.get((owner, name)) is asyncio.current_task():
                del self._running[owner, name]
            self._on_end(failure)

        if earlier := self._running.get((owner, name)):
            earlier.cancel()
        self._running[owner, name] = asyncio.create_task(run())

    def cancel(self, owner: object = None, name: str | None = None) -> None:
        """One job, one owner's jobs, or all."""
        for key in list(self._running):
            if owner in (None, key[0]) and name in (None, key[1]):
                self._running.pop(key).cancel()
