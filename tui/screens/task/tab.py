"""What the six tabs share."""

from collections.abc import Callable
from dataclasses import dataclass

from slowtui.store.derive.examined import Insight
from slowtui.store.derive.steps.evolution import Evolution, Idea
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.tui import routes
from slowtui.tui.kit.view import Hint, Host, View
from slowtui.tui.screens.common.items import Item
from slowtui.tui.screens.task.places import Place

_MATCHING = "Matching steps…"


@dataclass
class Reading:
    """The open task. Its fields are replaced as it changes on disk."""

    insight: Insight
    follow: Callable[[str], None]
    """Go to a record by id, so that Esc comes back."""
    evolution: Evolution | None = None
    no_evolution: str = _MATCHING
    """Why there is none."""

    @property
    def matching(self) -> bool:
        return self.evolution is None and self.no_evolution == _MATCHING


class Tab(View):
    name = ""

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host)
        self.reading = reading

    @property
    def insight(self) -> Insight:
        return self.reading.insight

    @property
    def trace(self) -> Trace:
        return self.reading.insight.trace

    def go_to(self, place: Place) -> None:
        """Put the cursor there."""

    def hints(self) -> list[Hint]:
        """For a tab with nothing in it."""
        return [("task_tab", "tabs"), ("next_task", "next task"), ("back", "back")]

    def item(self) -> Item:
        """The task itself, where nothing narrower is selected."""
        trace = self.trace
        statement = trace.prompt.initial_prompt if trace.prompt else ""
        ids = trace.task_id, trace.key, trace.task_id
        return Item("task", lambda: statement, *ids, self.name, trace.stored.task, noun="statement")

    def why_empty(self, part: str, otherwise: str) -> str:
        """A file that cannot be read is not the same as one that is not there yet."""
        if part in self.trace.stored.unread or self.trace.stored.records(part):
            return f"The {part} could not be read. ! shows why."
        return otherwise

    def show_lineage(self, idea: Idea | None) -> None:
        if self.reading.evolution is None:
            self.host.say(self.reading.no_evolution)
        elif idea is None:
            self.host.say("There is no step here that a proposal holds.")
        else:
            self.host.go(routes.Lineage(self.trace, self.reading.evolution, idea))
