"""What the commands on an experiment share: their options, and how they give their answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import ExistsError, StoreError
from slowtui.store.catalog.filters import Filter
from slowtui.store.output.sheet import Grid, Sheet
from slowtui.store.questions.questions import QUESTIONS, Scope, answer
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    PATH,
    F,
    filter_option,
    form_options,
    prices_option,
    sources_argument,
    wants_bom,
)
from slowtui.tui.cli.reading import opened


def question_options(*views: str) -> Callable[[F], F]:
    """The command passes their parameters on to `ask`. `views` are the names of its tables."""
    options = [
        sources_argument,
        filter_option,
        form_options,
        click.option(
            "-o",
            "--output",
            "path",
            type=PATH,
            help="Write a file, in the format of its ending: .html, .md, .csv or .json.",
        ),
        click.option("--force", is_flag=True, help="Replace the file if it exists."),
        prices_option,
    ]
    if views:
        help = f"Only this table. In JSON and CSV the default is {views[0]}."
        options.insert(2, click.option("--view", type=click.Choice(views), help=help))

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def ask(
    name: str,
    *,
    sources: Sequence[Source],
    where: Filter,
    as_json: bool,
    as_csv: bool,
    path: Path | None,
    force: bool,
    prices: Path | None,
    view: str | None = None,
    tasks: Sequence[str] = (),
    **scope: Any,
) -> None:
    """`tasks` are the ids, or their starts, of runs that the user picked as one set."""
    from slowtui.store.output.sheet_blocks import answer_blocks
    from slowtui.store.transfer.sheets import require_sheet_form
    from slowtui.tui.render.report import report_lines

    if path:
        require_sheet_form(path)
    with opened(sources, prices) as store:
        if tasks:
            scope |= {"task_ids": {store.find_summary(t).task_id for t in tasks}, "together": True}
        with output.progress_bar("Reading") as progress:
            *_, sheet = answer(store, QUESTIONS[name], Scope(where, **scope), progress)
        grid = sheet.grid_named(view)
        if path:
            _save(sources, path, sheet, grid, force)
        elif as_json or as_csv:
            output.print_rows(grid.keys, grid.records, as_json=as_json)
        else:
            sheet = replace(sheet, unread=())  # `opened` says that on stderr
            blocks = answer_blocks(sheet, [grid] if view else sheet.all_grids)
            output.print_lines(report_lines(blocks, output.page_width(), output.table_width()))


def _save(sources: Sequence[Source], path: Path, sheet: Sheet, grid: Grid, force: bool) -> None:
    from slowtui.store.transfer.sheets import save_sheet

    try:
        notices = save_sheet(sources, path, sheet, grid, overwrite=force, bom=wants_bom())
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    for notice in notices:
        output.tell(f"Notice: {notice}")
    output.tell(f"Wrote {path}.")
