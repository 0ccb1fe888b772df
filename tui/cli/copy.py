"""slowtui copy"""

import click

from slowtui.store.sources import Source
from slowtui.store.transfer.copy import copy_tasks
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import SOURCE, SourceCommand
from slowtui.tui.cli.moving import finish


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
    finish(report, f"{report}.")
