"""slowtui ls"""

from functools import partial
from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.catalog.fields import Field, sort_value
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.task_rows import TASK_COLUMNS
from slowtui.store.model.columns import as_json as row_of
from slowtui.store.model.summary import Summary
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    FIELD,
    SourceCommand,
    filter_option,
    form_options,
    prices_option,
    sources_argument,
)
from slowtui.tui.cli.reading import opened, read_with_progress
from slowtui.tui.kit.table import sort_by
from slowtui.tui.render.index import ID_COLUMN, task_columns, with_room_for_names


@click.command(cls=SourceCommand)
@sources_argument
@filter_option
@click.option("--column", "extra", type=FIELD, multiple=True, help="Add any field. Repeatable.")
@click.option("--sort", type=FIELD, help="Sort by any field, the lowest first.")
@click.option("--reverse", is_flag=True, help="With --sort: the highest first.")
@form_options
@prices_option
def ls(
    sources: tuple[Source, ...],
    where: Filter,
    extra: tuple[Field, ...],
    sort: Field | None,
    reverse: bool,
    as_json: bool,
    as_csv: bool,
    prices: Path | None,
) -> None:
    """List the tasks, newest first.

    \b
    Examples:
      slowtui ls runs/ --filter 'model:o3 since:7d -status:failed' --csv
      slowtui ls runs/ runs-v2/ --sort analysis.outcome.score --reverse
    """
    fields = [*extra, sort] if sort else list(extra)
    with opened(sources, prices) as store:
        found = read_with_progress(store, needs=["checks"], fields=fields, where=where)
        tasks = [task.summary for task in found]
        if sort:
            tasks = sort_by(tasks, partial(sort_value, sort), descending=reverse)
        if as_json or as_csv:
            fields += store.joined_fields
            names = dict.fromkeys([c.name for c in TASK_COLUMNS] + [f.name for f in fields])
            rows = [
                {f.name: f.exported(t) for f in fields} | row_of(TASK_COLUMNS, t) for t in tasks
            ]
            output.print_rows(list(names), rows, as_json=as_json)
        elif tasks:
            _print_table(tasks, fields)
        else:
            output.tell("No task matches." if where.clauses else f"No tasks in {store.name}.")


def _print_table(tasks: list[Summary], fields: list[Field]) -> None:
    """Names are cut only where the terminal is too narrow for them."""
    columns = with_room_for_names(
        task_columns(tasks, fields, whole_names=True), output.table_width()
    )
    output.print_table([ID_COLUMN, *columns.values()], tasks)
