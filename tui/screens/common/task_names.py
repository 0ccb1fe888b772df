"""A task's name in a title: its prompt and label, told apart from the others', and its id."""

from rich.text import Text

from slowtui.store.sources.live_index import LiveIndex
from slowtui.tui.kit.shorten import Names, side_by_side
from slowtui.tui.kit.text import Part, joined, line


class TaskNames:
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
        """Both, in `width` cells together."""
        if line(prompt, label).cell_len > width:
            self.refresh()
        return side_by_side([(prompt, self.prompts), (label, self.labels)], width)

    def crumb(self, prompt: str, width: int) -> Text:
        return self.within(prompt, "", width)[0]

    def title(self, prompt: str, label: str, last: Part, width: int) -> Text:
        """The names give way, and `last` does not."""
        room = width - line(last).cell_len - len(" · ") * (bool(prompt) + bool(label))
        return joined([*self.within(prompt, label, room), last])
