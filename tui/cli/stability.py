"""slowtui stability"""

from typing import Any

import click

from slowtui.tui.cli.arguments import SourceCommand
from slowtui.tui.cli.asking import ask, question_options


@click.command(cls=SourceCommand)
@click.option(
    "--task",
    "tasks",
    metavar="ID",
    multiple=True,
    help="Give it three times or more, to compare these runs and not repeats.",
)
@question_options("sets", "steps")
def stability(**options: Any) -> None:
    """Show how far the repeats of a prompt agree on the winner, the answer and the plan.

    \b
    Examples:
      slowtui stability runs/
      slowtui stability runs/ --task 8c6a --task 01f3 --task 77be
    """
    ask("stability", **options)
