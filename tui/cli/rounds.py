"""slowtui rounds"""

from typing import Any

import click

from slowtui.tui.cli.arguments import SourceCommand, by_option
from slowtui.tui.cli.asking import ask, question_options


@click.command(cls=SourceCommand)
@by_option
@question_options()
def rounds(**options: Any) -> None:
    """Show how often each round's vote is right, and what the round changes and costs.

    \b
    Examples:
      slowtui rounds runs/
      slowtui rounds runs/ --by agents --csv
    """
    ask("rounds", **options)
