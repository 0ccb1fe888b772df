"""slowtui migrate"""

from pathlib import Path

import click

from slowtui.store.base.text import plural
from slowtui.store.transfer import migrate as migration
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import PATH
from slowtui.tui.cli.transfers import finish
from slowtui.tui.kit.text import line


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
def migrate(old: Path, new: Path) -> None:
    """Write a folder in trace format 1 to a new one in format 2.

    OLD is left untouched. Every file that was not carried over is listed.
    """
    with output.progress_bar("Migrating") as progress:
        report, left = migration.migrate(old, new, progress)
    output.print_lines(line(("not carried over: ", "dim"), name) for name in left)
    finish(report, f"Migrated {plural(len(report.done), 'task')} to {new}.")
