"""What a task's tabs share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.prompts.quotes import PromptQuotes
from slowtui.store.derive.steps.evolution import Evolution, Idea
from slowtui.store.model.head import Format
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.records import Reply
from slowtui.store.model.run import Part, Run
from slowtui.store.views.records import why_missing
from slowtui.tui import routes
from slowtui.tui.items import Item, reply_item
from slowtui.tui.keys import Action
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.view import Hint, View
from slowtui.tui.screens.common.page import Browser

T = TypeVar("T")

_MATCHING = "Matching steps…"


@dataclass
class OpenTask:
    """Its fields are replaced as it changes in its source."""

    examined: CheckedRun
    follow: Callable[[Place], None]
    """Go to a place, so that Esc comes back."""
    evolution: Evolution | None = None
    no_evolution: str = _MATCHING
    """Why there is none."""
    short_prompts: Mapping[str, PromptQuotes] = field(default_factory=dict)
    """The prompts that lack a proposal which was available, by their own proposal's id."""

    @property
    def matching(self) -> bool:
        return self.evolution is None and self.no_evolution == _MATCHING


class TabView(View[Browser]):
    tab: Tab
    title: str

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host)
        self.task = task

    @staticmethod
    def suits(format_: Format) -> bool:
        """Whether tasks of that format can fill it. A tab that no view suits is not offered."""
        return True

    @property
    def examined(self) -> CheckedRun:
        return self.task.examined

    @property
    def run(self) -> Run:
        return self.task.examined.run

    def go_to(self, place: Place) -> None:
        """Put the cursor there."""

    def hints(self) -> list[Hint]:
        """The hints for a tab with nothing in it."""
        return [(TabKey.TAB_1, "tabs"), (Action.NEXT_TASK, "next task"), (Basic.BACK, "back")]

    def item(self) -> Item:
        """The task itself, where nothing narrower is selected."""
        run = self.run
        return Item(
            name="task",
            text=lambda: run.prompt.statement if run.prompt else "",
            noun="statement",
            id=run.task_id,
            task=self.examined.summary.ref,
            task_id=run.task_id,
            place=Place(self.tab),
            stored=run.stored,
        )

    def item_of(self, reply: Reply, text: Callable[[], str]) -> Item:
        return reply_item(self.examined.summary.ref, self.run.task_id, reply, text)

    def why_empty(self, part: Part) -> str:
        why, key = why_missing(self.run, part), self.host.keymap.key(Action.PROBLEMS)
        return f"{why} {key} shows why." if part in self.run.lacking else why

    def show_lineage(self, idea: Idea | None) -> None:
        if self.task.evolution is None:
            self.host.say(self.task.no_evolution)
        elif idea is None:
            self.host.say("There is no step here that a proposal holds.")
        else:
            ref = self.examined.summary.ref
            self.host.go(routes.Lineage(ref, self.run, self.task.evolution, idea))


def turned(items: Sequence[T], current: T, direction: int) -> T:
    """The next item, or the previous. At either end it is the current one."""
    return items[max(min(items.index(current) + direction, len(items) - 1), 0)]
