"""check, copy, export, migrate and init-db."""

from pathlib import Path

import click

from slowtui.store.backends.price_file import load_prices
from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.sources import Source
from slowtui.store.transfer import check as checking
from slowtui.store.transfer import migrate as migration
from slowtui.store.transfer.copy import Report, copy_tasks
from slowtui.store.transfer.export import export_tasks
from slowtui.store.transfer.output import ExistsError
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import SOURCE, SourceCommand, json_option, prices_option
from slowtui.tui.kit.text import fit, joined, line
from slowtui.tui.render import palette

_PATH = click.Path(path_type=Path, readable=False)
_BY_SUFFIX = {".md": "md", ".mmd": "mermaid"}


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE, default="runs/")
@json_option
@click.pass_context
def check(ctx: click.Context, source: Source, as_json: bool) -> None:
    """List damage (exit 1) and notes (exit 0).

    Damage is what cannot be read. A note is odd, but was read whole.
    """
    with output.progress_bar("Checking") as progress:
        count, found = checking.check(source, progress)
    if as_json:
        output.print_json([problem.as_json(task_id) for task_id, problem in found])
    else:
        output.print_lines(
            joined(
                [fit(palette.problem_kind(p), 8), ((task or "")[:8].ljust(8), "dim"), str(p)], "  "
            )
            for task, p in found
        )
    damage = sum(problem.kind == "damage" for _, problem in found)
    notes = plural(len(found) - damage, "note")
    output.tell(f"Checked {plural(count, 'task')}: {plural(damage, 'case')} of damage, {notes}.")
    ctx.exit(bool(damage))


@click.command(cls=SourceCommand)
@click.argument("source", metavar="FROM", type=SOURCE)
@click.argument("target", metavar="TO", type=SOURCE)
@click.argument("tasks", metavar="[TASK]...", nargs=-1)
def copy(source: Source, target: Source, tasks: tuple[str, ...]) -> None:
    """Copy tasks between folders and databases.

    Running it again finishes an interrupted copy and brings grown tasks up to date. A task that
    is damaged, conflicts, or cannot be held exactly is refused by name, and the exit code is 1.

    \b
    Example:
      slowtui copy runs/ prod.toml
    """
    with output.progress_bar("Copying") as progress:
        report = copy_tasks(source, target, tasks, progress)
    _finish(report, f"{report}.")


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("tasks", metavar="TASK...", nargs=-1, required=True)
@click.option("-o", "--output", "path", type=_PATH, required=True, help="Where to write.")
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
                source, tasks, path, form, load_prices(prices), overwrite=force, progress=progress
            )
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    done = f"Exported {plural(len(report.done), 'task')} to {path}."
    _finish(report, done if report.done else "Nothing was written.")


@click.command()
@click.argument("old", type=_PATH)
@click.argument("new", type=_PATH)
def migrate(old: Path, new: Path) -> None:
    """Write a folder in trace format 1 to a new one in format 2.

    OLD is left untouched. Every file that was not carried over is listed.
    """
    with output.progress_bar("Migrating") as progress:
        report, left = migration.migrate(old, new, progress)
    output.print_lines(line(("not carried over: ", "dim"), name) for name in left)
    _finish(report, f"Migrated {plural(len(report.done), 'task')} to {new}.")


@click.command("init-db")
@click.argument("file", type=_PATH)
def init_db(file: Path) -> None:
    """Create the tables in the new database that FILE names."""
    Source.at(file, is_database=True).create_schema()
    output.tell("Created the tables.")


def _finish(report: Report, summary: str) -> None:
    for notice in report.notices:
        output.tell(("Notice: ", palette.WARNING), notice)
    for task_id, reason in report.refused:
        output.tell((f"Refused {task_id}: ", palette.BAD), reason)
    output.tell(summary)
    click.get_current_context().exit(bool(report.refused))
