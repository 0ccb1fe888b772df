"""The thing under the cursor, as copying, the pager and the raw view see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from slowtui.store.model.place import Place
from slowtui.store.model.summary import Summary, TaskRef

if TYPE_CHECKING:
    from slowtui.store.model.records import Exchange, Reply, Step
    from slowtui.store.model.run import Run


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Item:
    """The thing under the cursor."""

    name: str
    text: Callable[[], str]
    """Gives the text as stored, with nothing cleaned or wrapped."""
    noun: str = ""
    """What `text` is, where that is narrower than the item."""
    id: str = ""
    task: TaskRef | None = None
    task_id: str = ""
    place: Place | None = None
    stored: Any = None
    exchanges: Sequence[Exchange] = ()
    exchange: int = 0
    steps: Sequence[Step] = ()
    run: Run | None = None
    """The task that it is part of, where that has been read."""
    siblings: Sequence[Summary] = ()
    """The list of tasks that its own was opened from."""


def reply_item(task: TaskRef, task_id: str, reply: Reply, text: Callable[[], str] = str) -> Item:
    return Item(
        name=reply.name,
        text=text,
        id=reply.id,
        task=task,
        task_id=task_id,
        place=reply.place,
        stored=reply.stored,
        exchanges=reply.exchanges,
    )
