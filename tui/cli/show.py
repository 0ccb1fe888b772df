"""slowtui show"""

from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.views.run import run_blocks, run_json
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SOURCE,
    SourceCommand,
    join_option,
    json_option,
    prices_option,
    store_of,
)
from slowtui.tui.cli.reading import tell_what_was_left_out
from slowtui.tui.render.blocks import report_lines


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("task")
@json_option
@join_option
@prices_option
def show(source: Source, task: str, as_json: bool, prices: Path | None) -> None:
    """Print one task, with any problems it has.

    \b
    Example:
      slowtui show runs/ 8c6a --json | jq -r '.proposals[0].raw_llm_prompt_text'
    """
    store = store_of([source], prices)
    examined = store.examine(store.find_task(task))
    if as_json:
        output.print_json(run_json(examined))
    else:
        output.print_lines(
            report_lines(run_blocks(examined), output.page_width(), output.table_width())
        )
    tell_what_was_left_out(store)
