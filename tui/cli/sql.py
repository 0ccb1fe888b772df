"""slowtui sql"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from slowtui.store.base.jsontext import Json
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.sandbox import QueryError
from slowtui.store.catalog.schema import PUBLIC_TABLES, described
from slowtui.store.output import units
from slowtui.store.sources.query import run_query
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SourceCommand,
    filter_option,
    form_options,
    prices_option,
    split_last,
)
from slowtui.tui.cli.reading import opened
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import Part, facts, joined, section


class _SqlCommand(SourceCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query may open with a comment. A space before it keeps it from being an option."""
        options = {name for param in self.params for name in param.opts}

        def is_a_query(word: str) -> bool:
            return word.startswith("--") and "\n" in word and word.split("=")[0] not in options

        return super().parse_args(ctx, [f" {word}" if is_a_query(word) else word for word in args])


@click.command(cls=_SqlCommand)
@click.argument("words", metavar="SOURCE... [QUERY]", nargs=-1, required=True)
@filter_option
@form_options
@prices_option
def sql(
    words: tuple[str, ...], where: Filter, as_json: bool, as_csv: bool, prices: Path | None
) -> None:
    """Ask any question in SQL. With no QUERY, list the tables and their columns.

    The query runs in SQLite on slowtui's own tables, never on your server, and can only read.
    A QUERY of - is read from standard input.

    \b
    Example:
      slowtui sql runs/ 'SELECT label, median(cost_usd) FROM tasks GROUP BY 1'
    """
    sources, query = split_last(words)
    with opened(sources, prices) as store:
        if query is None:
            _print_tables(as_json=as_json, as_csv=as_csv)
            return
        try:
            with output.progress_bar("Reading") as progress:
                text = sys.stdin.read() if query == "-" else query
                names, rows, notes = run_query(store, text, where, progress)
        except QueryError as error:
            raise click.BadParameter(str(error), param_hint="QUERY") from None
        if as_json or as_csv:
            output.print_rows(names, rows, as_json=as_json)
        else:
            output.print_table([_column(name, rows) for name in names], rows)
        for note in notes:
            output.tell(("Note: ", styles.WARNING), note)


def _print_tables(*, as_json: bool, as_csv: bool) -> None:
    rows = described()
    if as_json or as_csv:
        output.print_rows(list(rows[0]), rows, as_json=as_json)
        return
    for name, table in PUBLIC_TABLES.items():
        columns = ((row["column"], row["meaning"]) for row in rows if row["table"] == name)
        title = joined([name, (table.meaning, "dim")])
        output.print_lines(section(title, facts(columns, output.page_width())))


def _column(name: str, rows: Sequence[Json]) -> Column[Json]:
    """Text may be shortened to fit a terminal. A number never is."""
    has_text = any(isinstance(row[name], str) for row in rows)
    is_name = has_text and not any(isinstance(row[name], int | float) for row in rows)
    least = 12 if is_name else None
    return Column(name, partial(_cell, name), right=not has_text, min_width=least, is_name=is_name)


def _cell(name: str, row: Json) -> Part:
    value: Any = row[name]
    if value is None:
        return units.UNKNOWN, "dim"
    return f"{value:.10g}" if isinstance(value, float) else str(value)
