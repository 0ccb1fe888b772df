"""Is this configuration better, or is it noise? `pairing` has the statistics."""

from slowtui.store.catalog import tables
from slowtui.store.catalog.fields import FIELDS
from slowtui.store.output.blocks import (
    Grid,
    GridColumn,
    Row,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_cost import cost_answer
from slowtui.store.questions.compare_crossed import crossed_answer
from slowtui.store.questions.compare_findings import findings
from slowtui.store.questions.compare_gaps import gaps_grid
from slowtui.store.questions.compare_moves import moves_grid
from slowtui.store.questions.compare_setup import (
    BASELINE,
    METRIC,
    comparison_of,
    letter,
    unanswered,
    unanswered_cell,
)
from slowtui.store.questions.conditions import (
    SETUP,
)
from slowtui.store.questions.groups import FieldPair, group_tasks
from slowtui.store.questions.question import (
    BY,
    Answer,
    Question,
    QuestionView,
    Study,
)


def _groups(study: Study) -> Answer:
    metric, by = study.scope[METRIC], study.scope[BY]
    if isinstance(by, FieldPair):
        return crossed_answer(study, metric, by)
    comparison, written = study.once(comparison_of)
    grid = gaps_grid(comparison, metric, by, written)
    contrasts = dict(zip(grid.rows, comparison.contrasts, strict=True))
    return Answer(list(findings(study)), grid, lambda row: moves_grid(contrasts[row], metric))


def _prompts(study: Study) -> Answer:
    """Long names would not fit above columns of figures, so the groups go by letter."""
    comparison, written = study.once(comparison_of)
    arms, rows = comparison.arms, []
    prompts = group_tasks((task for arm in arms for task in arm.group.tasks), FIELDS["prompt"])
    measured = {key for arm in arms for key in arm.means}
    for prompt in sorted(prompts, key=lambda group: (group.key not in measured, group.name)):
        means = [arm.means.get(prompt.key) for arm in arms]
        known = {mean for mean in means if mean is not None}
        top = max(known) if len(known) > 1 else None
        row = [
            cells.figure(mean, written.negative_or_not, "strong" if mean == top else "plain")
            for mean in means
        ]
        records = [
            {
                "prompt": prompt.name,
                "prompt_key": prompt.key,
                "group": arm.group.name,
                "tasks": len(arm.by_prompt[prompt.key]),
                "mean": arm.means[prompt.key],
                "unanswered": unanswered(arm.by_prompt[prompt.key]),
            }
            for arm in arms
            if prompt.key in arm.means
        ]
        tasks = [task for arm in arms for task in arm.by_prompt.get(prompt.key, ())]
        row.append(unanswered_cell(tasks, study.scope[METRIC]))
        rows.append(Row(prompt.name, [cells.name(prompt.name), *row], prompt.tasks, records))
    columns = [GridColumn(letter(number), priority=number) for number in range(len(arms))]
    legend = ", ".join(f"{letter(number)} is {arm.group.name}" for number, arm in enumerate(arms))
    grid = Grid(
        "",
        f"Each prompt, by {study.scope[BY].name}",
        [GridColumn("prompt", is_name=True), *columns, GridColumn("no answer", priority=1)],
        rows,
        ("prompt", "prompt_key", "group", "tasks", "mean", "unanswered"),
        note=f"{legend}. A figure is the mean of its repeats.",
    )
    return Answer(cells.left_out(comparison.left_out, len(study.tasks)), grid)


_TABLES = (tables.SUBTOTALS["task"], SETUP)
QUESTION = Question(
    title="Is this configuration better, or is it noise?",
    help="Tell whether a configuration is better, or it is noise.\n\n"
    "Averages the repeats of each prompt, pairs the groups by prompt, and gives the mean "
    "difference from the baseline with its 95% interval and p.",
    examples=[
        "tasks/ --metric analysis.outcome.score",
        "tasks/ tasks-v2/ --metric cost --by source --baseline tasks",
        "tasks/ --metric correct --by model --by agents",
    ],
    options=[METRIC, BY, BASELINE],
    heading=lambda scope: f"{scope[METRIC].name} by {scope[BY].name}",
    views=[
        QuestionView("groups", "each group's gap from the baseline", _groups, _TABLES),
        QuestionView("prompts", "each prompt's mean in each group", _prompts, _TABLES),
        QuestionView(
            "cost",
            "the metric against the council's cost",
            cost_answer,
            _TABLES,
            applies=lambda task: task.format.has_usage,
        ),
    ],
)
