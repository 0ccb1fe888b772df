"""slowtui usage"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.catalog.table import Table
from slowtui.store.catalog.tables import CALLS, SUBTOTALS
from slowtui.store.derive.usage import CALL_COLUMNS, GROUPINGS, PricedCall, Subtotal, totals_by_name
from slowtui.store.model import columns
from slowtui.store.sources.collection import Task, one_task
from slowtui.store.sources.store import Store
from slowtui.store.views.usage import subtotal_blocks
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SourceCommand,
    filter_option,
    form_options,
    prices_option,
    split_last,
)
from slowtui.tui.cli.reading import opened, read_with_progress
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import BLANK
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.calls import call_columns

_SUBTOTAL_KEYS = {
    "calls": "calls",
    "input_tokens": "input",
    "output_tokens": "output",
    "total_tokens": "tokens",
    "reasoning_tokens": "reasoning",
    "cached_input_tokens": "cached",
    "cache_write_tokens": "written",
    "duration_seconds": "summed_seconds",
    "wall_seconds": "wall_seconds",
    "cost_usd": "cost",
    "unreported_calls": "unreported",
    "unpriced_calls": "unpriced",
}
"""The keys of `usage --by … --json`, each with its attribute of `Totals`."""


class _TaskCall(NamedTuple):
    task_id: str
    call: PricedCall


@click.command(cls=SourceCommand)
@click.argument("words", metavar="SOURCE... [TASK]", nargs=-1, required=True)
@click.option("--by", type=click.Choice(list(GROUPINGS)), help="Give subtotals, not calls.")
@filter_option
@form_options
@prices_option
def usage(
    words: tuple[str, ...],
    by: str | None,
    where: Filter,
    as_json: bool,
    as_csv: bool,
    prices: Path | None,
) -> None:
    """Tokens, time and estimated cost of each call, in one task or all.

    \b
    Example:
      slowtui usage runs/ 8c6a --by model
    """
    sources, task_id = split_last(words)
    for_people = not (as_json or as_csv)
    tables: list[Table[Any]] = [] if by else [CALLS]
    if by or for_people:
        tables += SUBTOTALS["task"], SUBTOTALS[by or "stage"]
    with opened(sources, prices) as store:
        if task_id:
            tasks = one_task(store, store.find_task(task_id), tables, where)
        else:
            tasks = read_with_progress(store, tables=tables, where=where)
        if for_people:
            _print_for_people(store, tasks, by, with_ids=not task_id)
        elif by:
            _export_subtotals(tasks, by, as_json=as_json)
        else:
            _export_calls(tasks, as_json=as_json)
        _tell_what_is_lacking(tasks)


def _export_subtotals(tasks: Sequence[Task], by: str, *, as_json: bool) -> None:
    rows = [
        {by: name} | {key: getattr(totals, own) for key, own in _SUBTOTAL_KEYS.items()}
        for name, totals in totals_by_name(_subtotals(tasks, by), by).items()
    ]
    output.print_rows([by, *_SUBTOTAL_KEYS], rows, as_json=as_json)


def _export_calls(tasks: Sequence[Task], *, as_json: bool) -> None:
    names = ["task_id", *(column.name for column in CALL_COLUMNS)]
    rows = (
        {"task_id": task_id} | columns.as_json(CALL_COLUMNS, call)
        for task_id, call in _calls(tasks)
    )
    output.print_rows(names, rows, as_json=as_json)


def _print_for_people(
    store: Store, tasks: Sequence[Task], by: str | None, *, with_ids: bool
) -> None:
    if tasks and not any(task.summary.format.has_usage for task in tasks):
        return
    if by is None:
        shown = [column.of(lambda row: row.call) for column in call_columns().values()]
        short_id = Column[_TaskCall]("task", lambda row: row.task_id[:8], width=8)
        output.print_table([short_id, *shown] if with_ids else shown, _calls(tasks))
        output.print_lines([BLANK])
    by = by or "stage"
    parts, whole = _subtotals(tasks, by), _subtotals(tasks, "task")
    blocks = subtotal_blocks(parts, by, whole=whole, tasks=len(tasks))
    output.print_lines(draw(blocks, output.table_width()))
    output.tell((f"Costs are estimated from {store.prices.revision}.", "dim"))


def _calls(tasks: Sequence[Task]) -> list[_TaskCall]:
    return [_TaskCall(task.summary.task_id, call) for task in tasks for call in task.rows[CALLS]]


def _subtotals(tasks: Sequence[Task], by: str) -> list[Subtotal]:
    return [
        part._replace(name=task.summary.task_id) if by == "task" else part
        for task in tasks
        for part in subtotals_of(task.rows[SUBTOTALS[by]])
    ]


def _tell_what_is_lacking(tasks: Sequence[Task]) -> None:
    summaries = [task.summary for task in tasks]
    for task in summaries:
        if task.torn:
            output.tell(f"Task {task.task_id} has a file that cannot be read: see `slowtui check`.")
    if unmetered := [task.format.title for task in summaries if not task.format.has_usage]:
        writers = " or ".join(dict.fromkeys(unmetered))
        output.tell(f"Usage is not recorded by {writers} ({plural(len(unmetered), 'task')}).")
