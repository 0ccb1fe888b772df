"""Two plans aligned, with a cursor on one change."""

from collections.abc import Hashable, Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.diff import Diff, StepChange
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import Part
from slowtui.tui.render.diff import change_details, diff_rows, diff_title


class StepDiff(RowList[StepChange]):
    def __init__(self, *, weight: float = 1) -> None:
        super().__init__(
            identity=lambda change: (change.before, change.after),
            text=self._searchable,
            weight=weight,
            fitted=True,
        )
        self.diff = Diff((), (), [])

    def show_diff(self, subject: Hashable, diff: Diff, before: Part, after: Part) -> None:
        self.diff = diff
        self.title = partial(diff_title, diff, before, after)
        self.placeholder = "Neither has any steps."
        self.show(diff.changes, partial(diff_rows, diff, (before, after)), subject=subject)

    def details(self, width: int) -> Iterator[Text]:
        if self.selected:
            yield from change_details(self.diff, self.selected, width)

    def _searchable(self, change: StepChange) -> str:
        return "\n".join(step.text for step in self.diff.steps_of(change) if step)
