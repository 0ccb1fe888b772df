"""slowtui compare"""

from typing import Any

import click

from slowtui.tui.cli.arguments import FIELD, SourceCommand, by_option
from slowtui.tui.cli.asking import ask, question_options


@click.command(cls=SourceCommand)
@click.option("--metric", type=FIELD, required=True, help="Any field that is a number.")
@by_option
@click.option("--baseline", metavar="GROUP", help="The group to hold the others against.")
@question_options("groups", "prompts", "cost")
def compare(**options: Any) -> None:
    """Tell whether a configuration is better, or it is noise.

    Averages the repeats of each prompt, pairs the groups by prompt, and gives the mean difference
    from the baseline with its 95% interval and p.

    \b
    Examples:
      slowtui compare runs/ --metric analysis.outcome.score
      slowtui compare runs/ runs-v2/ --metric cost --by source --baseline runs
    """
    ask("compare", **options)
