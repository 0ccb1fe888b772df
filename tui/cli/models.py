"""slowtui models"""

from typing import Any

import click

from slowtui.tui.cli.arguments import SourceCommand
from slowtui.tui.cli.asking import ask, question_options


@click.command(cls=SourceCommand)
@question_options("models", "copying")
def models(**options: Any) -> None:
    """Show how each model wins, is copied, and changes its proposals.

    \b
    Examples:
      slowtui models runs/
      slowtui models runs/ --filter 'agents>3' --view copying
    """
    ask("models", **options)
