"""The thing under the cursor, as copying, the pager and the raw view see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slowtui.store.formats.slow_thinker.models import Exchange, Step
    from slowtui.store.formats.slow_thinker.trace import Answered, Trace


@dataclass(frozen=True, repr=False)
class Item:
    name: str
    text: Callable[[], str]
    """As stored, with nothing cleaned or wrapped."""
    id: str = ""
    task_key: str = ""
    task_id: str = ""
    place: str = ""
    """What `--at` takes to come back here."""
    stored: Any = None
    exchanges: Sequence[Exchange] = ()
    exchange: int = 0
    steps: Sequence[Step] = ()
    noun: str = ""
    """What `text` is, where that is narrower than the item."""


def answer_item(trace: Trace, answer: Answered, text: Callable[[], str] = str) -> Item:
    place = answer.id
    return Item(
        answer.name, text, place, trace.key, trace.task_id, place, answer.stored, answer.exchanges
    )
