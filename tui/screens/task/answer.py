"""Tab 4, for a run in free text: the final answer, and whether it was right."""

from dataclasses import replace
from functools import partial

from slowtui.store.model.place import Tab
from slowtui.store.model.run import Run
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.answer import final_answer
from slowtui.tui.render.overview import statement
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView


class AnswerTab(TabView):
    tab, title = Tab.PLAN, "Answer"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._answer = Document("Final answer")
        self._question = Document("Question", side=True)

    @staticmethod
    def suits(run: Run) -> bool:
        return not run.format.has_plans

    def arrange(self) -> list[Pane]:
        self._answer.show(partial(final_answer, self.run), version=self.run)
        self._question.show(partial(statement, self.run), version=self.run)
        return [self._answer, self._question] if self.wide else [self._answer]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(Action.COPY, "copy"), (Action.SAVE, "export"), (Basic.FIND, "find")]
        if self.run.winner:
            hints.insert(0, (Action.WINNER, self.run.format.winner_word))
        return [*hints, *super().hints()]

    def legend(self) -> Legend:
        return {"✓ ✗": "The answer is right, or wrong, by the truth that is stored"}

    def item(self) -> Item:
        outcome = self.run.outcome
        if outcome.kind == "none":
            return super().item()
        item = self.item_of(outcome, lambda: outcome.text or outcome.answer)
        return item if outcome.stored else replace(item, stored=self.run.stored, exchanges=())
