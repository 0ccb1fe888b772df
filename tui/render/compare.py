"""Two tasks in two columns."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.derive.compare import Comparison
from slowtui.store.model.run import Run
from slowtui.store.views.comparison import difference_blocks
from slowtui.tui.kit.text import Legend, joined
from slowtui.tui.render.report import report_lines

COMPARISON_LEGEND: Legend = {
    "20 → 52": "The first task's figure, and then the second's",
    "×2.6 ÷1.5": "How many times as large, or as small, the second is",
    "≥": "A total that lacks some calls, and so has no ratio",
}


def run_title(run: Run) -> Text:
    return joined([run.head.label or run.head.title, (run.task_id[:8], "dim")], " ")


def comparison_lines(comparison: Comparison, width: int) -> Iterator[Text]:
    return report_lines(difference_blocks(comparison), width)
