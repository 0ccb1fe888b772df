"""Stepping to the next or previous task of a list."""

from collections.abc import Sequence

from slowtui.store.model.summary import Summary, TaskRef, newest_first
from slowtui.tui.screens.common.host import Browser


def neighbour(
    host: Browser, siblings: Sequence[Summary], ref: TaskRef, direction: int
) -> TaskRef | None:
    """With no siblings, the list is all the tasks. At its end, the user is told so."""
    refs = [task.ref for task in siblings or sorted(host.index.tasks, key=newest_first)]
    number = refs.index(ref) + direction if ref in refs else -1
    if 0 <= number < len(refs):
        return refs[number]
    host.say(f"This is the {'last' if direction > 0 else 'first'} task in the list.")
    return None
