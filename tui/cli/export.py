"""slowtui export"""

from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.text import plural
from slowtui.store.transfer.export import BUNDLE, FILE_FORMS, export_tasks, form_of
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    PATH,
    SOURCE,
    SourceCommand,
    join_option,
    prices_option,
    reviews_option,
    store_of,
)
from slowtui.tui.cli.transfers import finish, naming_the_option, writing_options


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("tasks", metavar="TASK...", nargs=-1, required=True)
@click.option("-o", "--output", "path", type=PATH, required=True, help="Where to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice([BUNDLE, *FILE_FORMS]),
    help="By default it follows the ending of PATH. With no ending, it is bundle.",
)
@writing_options
@join_option
@prices_option
@reviews_option
def export(
    source: Source,
    tasks: tuple[str, ...],
    path: Path,
    form: str | None,
    force: bool,
    visible_only: bool,
    prices: Path | None,
) -> None:
    """Export tasks as a bundle that slowtui opens, a report or a graph.

    Credentials are masked, and a notice says where they were.

    \b
    Examples:
      slowtui export runs/ 8c6a 80e5 -o shared-runs
      slowtui export --db prod.toml 8c6a -o run.html
    """
    form = form or form_of(path)
    store = store_of([source], prices)
    with naming_the_option(), output.progress_bar("Exporting") as progress:
        report = export_tasks(
            {source: tasks},
            path,
            form,
            store.prices,
            overwrite=force,
            visible_only=visible_only,
            joins=store.joins,
            progress=progress,
        )
    if form == BUNDLE:
        report.notice_reviews(store.reviews)
    done = f"Exported {plural(len(report.done), 'task')} to {path}."
    finish(report, done if report.done else "Nothing was written.")
