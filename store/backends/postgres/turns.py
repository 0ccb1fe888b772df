"""Batches of one copy that would add the same prompt or configuration go one after the other.

The server's locks would order them too, but a wait there counts against the statement's time
limit, and would be announced as another writer's doing.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from slowtui.store.backends.protocol import Update


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._being_added: set[tuple[str, str]] = set()
        self._added: set[tuple[str, str]] = set()

    @contextmanager
    def take(self, updates: Sequence[Update]) -> Iterator[None]:
        named = {pair for update in updates for pair in update.shared_keys.items()}
        with self._changed:
            self._changed.wait_for(lambda: self._being_added.isdisjoint(named))
            new = named - self._added
            self._being_added |= new
        try:
            yield
            self._added.update(new)
        finally:
            with self._changed:
                self._being_added -= new
                self._changed.notify_all()
