"""A metric by two fields at once, as in a table of models against numbers of agents."""

from collections.abc import Iterator, Mapping, Sequence

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.output.blocks import Cell, Grid, GridColumn, Row, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.compare_common import CommonPrompts
from slowtui.store.questions.compare_setup import count_column, mean_title
from slowtui.store.questions.conditions import Condition, conditions_of, mixed
from slowtui.store.questions.figures import Figure, name, shown, tabulate
from slowtui.store.questions.groups import FieldPair, separate_groups, spelled
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm, compare_groups, lacking
from slowtui.store.questions.question import Answer, Study

CrossedArms = Mapping[tuple[str, str], Arm]
"""The cells that have tasks, by the names of their row and their column."""

_KEYS = (
    "group",
    "row",
    "column",
    "tasks",
    "prompts",
    "mean",
    "low",
    "high",
    "total",
    "failed",
    "yes",
)
_APART = Cell("set apart", tone="warning")
_NOTE = (
    "A figure is the mean of the prompts, with its 95% interval. Cells with prompts in common are "
    "held to those that they all have, and one that lacks many is set apart. Nothing is tested: "
    "for that, filter to a row and group by one field."
)


def crossed_answer(study: Study, metric: Field, pair: FieldPair) -> Answer:
    by, across = pair.first, pair.second
    comparison = compare_groups(study.summaries, metric, by, {})
    columns = [group for group in separate_groups(study.summaries, across) if group.key]
    rows = [group.name for group in separate_groups(study.summaries, by) if group.key]
    whole = {}
    for column in columns:
        task_ids = {task.task_id for task in column.tasks}
        for arm in comparison.arms:
            if (part := arm.among(task_ids)).group.tasks:
                whole[arm.group.name, column.name] = part
    families = [CommonPrompts.of(arms) for arms in _linked(whole)]
    held = {arm: each.held(arm) for each in families for arm in (*each.kept, *each.apart)}
    table = {at: held.get(arm, arm) for at, arm in whole.items()}
    apart = {at: arm for at, arm in whole.items() if any(arm in each.apart for each in families)}
    titles = {column.name: spelled(column, across) for column in columns}
    names = {arm: f"{row} × {titles[column]}" for (row, column), arm in whole.items()}
    unit = MetricUnits.of(metric, comparison).negative_or_not

    left_out = comparison.left_out.copy()
    left_out[lacking(across)] += sum(len(arm.used) for arm in comparison.arms) - _used(whole)
    findings = [
        *(_findings(study, table, metric, by, unit) if whole else ()),
        *(said for each in families for said in each.findings(names)),
        *cells.left_out(left_out, len(study.tasks)),
    ]
    if lost := _used(whole) - _used(table):
        said = f"Holding the cells to the same prompts leaves out {plural(lost, 'task')}."
        findings.append(Toned(said, "quiet"))

    grid = Grid(
        "",
        f"Mean {metric.name}, by {by.name} and {across.name}",
        [GridColumn(by.name, is_name=True), *map(GridColumn, titles.values())],
        [_row(row, list(titles), table, apart, unit) for row in rows],
        _KEYS,
        note=_NOTE,
        breakdown=_each_cell(table, rows, titles, pair, unit),
    )
    return Answer(findings, grid, lambda row: _each_cell(table, [row.name], titles, pair, unit))


def _each_cell(
    table: CrossedArms,
    rows: Sequence[str],
    titles: Mapping[str, str],
    by: FieldPair,
    unit: cells.Unit,
) -> Grid:
    """The cells of these rows, one below another, on the scale of the whole table."""
    means = {at: arm.mean for at, arm in table.items() if arm.mean}
    figures: list[Figure[tuple[str, str]]] = [
        name(by.first.name, "row", lambda at: at[0]),
        name(by.second.name, "column", lambda at: at[1]),
        count_column(list(table.values()), table.__getitem__),
        shown(mean_title(list(table.values())), lambda at: cells.figure(means[at].mean, unit)),
        shown("", lambda at: cells.drawn(means[at], reference=None)),
        shown("95% interval", lambda at: cells.span(means[at], unit), priority=1),
    ]
    ends = (cells.interval(found, None) for found in means.values())
    axis = cells.axis_around(ends, "mean", unit)
    return tabulate(
        "Each cell",
        figures,
        [(row, column) for row in rows for column in titles if (row, column) in means],
        lambda at: (f"{at[0]} × {titles[at[1]]}", table[at].used),
        axis=axis,
        task_count=sum(len(table[at].used) for at in means),
    )


def _linked(table: CrossedArms) -> list[list[Arm]]:
    """Cells that no prompt links, as those of two data sets, are not held to each other."""
    families: list[set[str]] = []
    for arm in table.values():
        linked = [each for each in families if not each.isdisjoint(arm.by_prompt)]
        families = [each for each in families if each not in linked]
        families.append(set(arm.by_prompt).union(*linked))
    return [
        [arm for arm in table.values() if not each.isdisjoint(arm.by_prompt)] for each in families
    ]


def _used(table: CrossedArms) -> int:
    return sum(len(arm.used) for arm in table.values())


def _findings(
    study: Study, table: CrossedArms, metric: Field, by: Field, unit: cells.Unit
) -> Iterator[Toned]:
    prompts = {frozenset(arm.by_prompt) for arm in table.values() if arm.by_prompt}
    if not prompts:
        said = "The cells have no prompt in common. A filter may leave cells that have."
        if all(metric.value(task) is None for task in study.summaries):
            said = f"None of these tasks has a value for {metric.name} to compare."
        yield Toned(said, "warning")
        return
    if len(prompts) == 1:
        means = [arm.mean.mean for arm in table.values() if arm.mean]
        low, high = (unit(end(means)) for end in (min, max))
        said = f"The mean runs from {low} to {high}, over {plural(len(means), 'cell')}."
        yield Toned(f"{said} Every figure is of the same {plural(len(min(prompts)), 'prompt')}.")
    else:
        sets = f"{len(prompts):,} separate sets of prompts"
        yield Toned(f"The figures are of {sets}, and comparable only within one.", "warning")

    repeats = [tasks for arm in table.values() for tasks in arm.by_prompt.values()]
    keys = {task.task_id: task.configuration_key for task in study.summaries}
    conditions = conditions_of(study.tasks, by, metric)
    if varying := mixed({"configuration": Condition(keys)}, repeats) or mixed(conditions, repeats):
        yield cells.mixing(varying)


def _row(
    row: str, columns: list[str], table: CrossedArms, apart: CrossedArms, unit: cells.Unit
) -> Row:
    own = {column: table[row, column] for column in columns if (row, column) in table}
    figures = (_APART if (row, each) in apart else _cell(own.get(each), unit) for each in columns)
    return Row(
        row,
        [cells.name(row), *figures],
        [task for arm in own.values() for task in arm.used],
        [_record(row, column, arm) for column, arm in own.items()],
    )


def _cell(arm: Arm | None, unit: cells.Unit) -> Cell:
    if arm is None or arm.mean is None:
        return cells.UNKNOWN
    interval = "" if arm.mean.low is None else f" ({cells.span(arm.mean, unit).text})"
    return Cell(unit(arm.mean.mean) + interval, arm.mean.mean)


def _record(row: str, column: str, arm: Arm) -> Json:
    found = arm.mean
    return {
        "group": f"{row} × {column}",
        "row": row,
        "column": column,
        "tasks": len(arm.used),
        "prompts": len(arm.by_prompt),
        "mean": found and found.mean,
        "low": found and found.low,
        "high": found and found.high,
        "total": len(arm.group.tasks),
        "failed": arm.failed,
        "yes": arm.yes,
    }
