"""A task among the others in its list: the name that tells it apart, and the task to go to next."""

from collections.abc import Sequence

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.sources.live_index import LiveIndex
from slowtui.tui.kit import styles
from slowtui.tui.kit.shorten import Names, side_by_side
from slowtui.tui.kit.text import Part, joined, line
from slowtui.tui.screens.common.page import Browser


class TaskNames:
    """Prompts and labels for titles, shortened where they are like those of other tasks."""

    def __init__(self, index: LiveIndex) -> None:
        self._index = index
        self._count = -1
        self.prompts = self.labels = Names(())

    def refresh(self) -> None:
        """Names do not change as tasks are read, so only new tasks are a reason to look again."""
        count = self._index.found
        if count != self._count:
            self._count, tasks = count, self._index.tasks
            self.prompts = Names(task.prompt_name for task in tasks)
            self.labels = Names(task.label for task in tasks)

    def within(self, prompt: str, label: str, width: int) -> list[Text]:
        """The prompt and the label, in `width` cells together."""
        if line(prompt, label).cell_len > width:
            self.refresh()
        return side_by_side([(prompt, self.prompts), (label, self.labels)], width)

    def crumb(self, prompt: str, width: int) -> Text:
        return self.within(prompt, "", width)[0]

    def title(self, prompt: str, label: str, last: Part, width: int) -> Text:
        """The names give way, and `last` does not."""
        room = width - line(last).cell_len - len(" · ") * (bool(prompt) + bool(label))
        return joined([*self.within(prompt, label, room), last])


def neighbour(
    host: Browser, siblings: Sequence[Summary], ref: TaskRef, direction: int
) -> TaskRef | None:
    """The next or previous of the siblings, or of all tasks. At the list's end, this says so."""
    tasks = siblings or host.index.tasks
    number = next((n + direction for n, task in enumerate(tasks) if task.ref == ref), -1)
    if 0 <= number < len(tasks):
        return tasks[number].ref
    host.say(f"This is the {'last' if direction > 0 else 'first'} task in the list.")
    return None


def next_unrated(host: Browser, tasks: Sequence[Summary], here: TaskRef | None) -> TaskRef | None:
    """The first unrated task after `here`, going round to the top. If none is, this says why."""
    start = next((number + 1 for number, task in enumerate(tasks) if task.ref == here), 0)
    for task in (*tasks[start:], *tasks[:start]):
        if host.store.reviews.of(task.task_id).rating is None:
            if task.ref != here:
                return task.ref
            host.say("This is the only unrated task in the list.")
            return None
    host.say(f"Nothing is left to rate: the list has {plural(len(tasks), 'task')}.", styles.GOOD)
    return None
