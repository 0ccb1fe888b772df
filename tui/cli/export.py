"""slowtui export"""

from pathlib import Path

import click

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.facade import Store
from slowtui.store.sources import Source
from slowtui.store.transfer.export import export_tasks
from slowtui.store.transfer.output import ExistsError
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import PATH, SOURCE, SourceCommand, prices_option
from slowtui.tui.cli.moving import finish

_BY_SUFFIX = {".md": "md", ".mmd": "mermaid"}


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("tasks", metavar="TASK...", nargs=-1, required=True)
@click.option("-o", "--output", "path", type=PATH, required=True, help="Where to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["bundle", "md", "mermaid"]),
    help="The default is bundle, unless PATH ends in .md or .mmd.",
)
@click.option("--force", is_flag=True, help="Replace an existing file, or an earlier bundle.")
@prices_option
def export(
    source: Source,
    tasks: tuple[str, ...],
    path: Path,
    form: str | None,
    force: bool,
    prices: Path | None,
) -> None:
    """Export tasks as a bundle that slowtui opens, a report or a graph.

    \b
    Examples:
      slowtui export runs/ 8c6a 80e5 -o shared-runs
      slowtui export --db prod.toml 8c6a -o report.md
    """
    form = form or _BY_SUFFIX.get(path.suffix.lower(), "bundle")
    try:
        with output.progress_bar("Exporting") as progress:
            report = export_tasks(
                {source: tasks},
                path,
                form,
                Store([source], prices).prices,
                overwrite=force,
                progress=progress,
            )
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    done = f"Exported {plural(len(report.done), 'task')} to {path}."
    finish(report, done if report.done else "Nothing was written.")
