"""slowtui stats"""

from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.jsontext import leaves
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.stats import Group, group_tasks, grouping_needs
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SourceCommand,
    by_option,
    filter_option,
    form_options,
    prices_option,
    sources_argument,
)
from slowtui.tui.cli.reading import opened, read_with_progress
from slowtui.tui.kit.text import wrap
from slowtui.tui.render.stats import group_columns, group_notes


@click.command(cls=SourceCommand)
@sources_argument
@by_option
@filter_option
@form_options
@prices_option
def stats(
    sources: tuple[Source, ...],
    by: Field,
    where: Filter,
    as_json: bool,
    as_csv: bool,
    prices: Path | None,
) -> None:
    """Group tasks by configuration, prompt, model or any other field.

    Gives completion, and the median and range of tokens, cost and time.

    \b
    Examples:
      slowtui stats runs/ --by model
      slowtui stats runs/ --by month --filter 'rounds>2'
    """
    with opened(sources, prices) as store:
        found = read_with_progress(store, needs=grouping_needs(by), fields=[by], where=where)
        groups = group_tasks((task.summary for task in found), by)
        if as_json:
            output.print_json([group.as_json() for group in groups])
        elif as_csv:
            names = [name for name, _ in leaves(Group(by.name, "", "", []).as_json(), "")]
            output.print_csv(names, (dict(leaves(group.as_json(), "")) for group in groups))
        else:
            output.print_table(group_columns(by.name, groups), groups)
            notes = group_notes(by.name, groups, store.prices.revision)
            for row in wrap((notes, "dim"), output.table_width()):
                output.tell(row)
