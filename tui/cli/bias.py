"""slowtui bias"""

from typing import Any

import click

from slowtui.tui.cli.arguments import SourceCommand
from slowtui.tui.cli.asking import ask, question_options


@click.command(cls=SourceCommand)
@question_options("effects", "models", "matrix")
def bias(**options: Any) -> None:
    """Tell whether voters favour the first-listed, the longest or their own model.

    \b
    Examples:
      slowtui bias runs/
      slowtui bias runs/ --view matrix --csv
    """
    ask("bias", **options)
