"""ls, show and search."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import QueryError, parse_query
from slowtui.store.catalog.search import Hit
from slowtui.store.facade import Store
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.summary import Summary, outline
from slowtui.store.sources import Source
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SOURCE,
    SourceCommand,
    form_options,
    json_option,
    prices_option,
)
from slowtui.tui.cli.filling import all_details, blocking
from slowtui.tui.kit.table import Column
from slowtui.tui.render.hits import hit_line
from slowtui.tui.render.index import task_columns
from slowtui.tui.render.whole_task import whole_task


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE, default="runs/")
@click.option("--filter", "text", default="", metavar="Q", help="As in the browser's filter.")
@form_options
@prices_option
@blocking
async def ls(source: Source, text: str, as_json: bool, as_csv: bool, prices: Path | None) -> None:
    """List the tasks, newest first.

    \b
    Example:
      slowtui ls runs/ --filter 'model:o3 since:7d -status:failed' --csv
    """
    try:
        query = parse_query(text, datetime.now(UTC))
    except QueryError as error:
        raise click.BadParameter(str(error), param_hint="--filter") from None
    tasks = query.apply(await all_details(Store(source, prices)))
    if as_json:
        output.print_json([task.as_json() for task in tasks])
    elif as_csv:
        output.print_csv(list(outline(StoredTask("")).as_json()), (t.as_json() for t in tasks))
    elif tasks:
        columns = task_columns(tasks)
        for name in ("status", "prompt", "label", "models"):
            columns[name] = replace(columns[name], width=None)
        short_id = Column[Summary]("id", lambda task: task.task_id[:8])
        output.print_table([short_id, *columns.values()], tasks)
    else:
        output.tell("No task matches." if text else f"No tasks in {source.name}.")


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("task")
@json_option
@prices_option
@blocking
async def show(source: Source, task: str, as_json: bool, prices: Path | None) -> None:
    """Print one task, with any problems it has.

    \b
    Example:
      slowtui show runs/ 8c6a --json | jq -r '.proposals[0].raw_llm_prompt_text'
    """
    store = Store(source, prices)
    insight = await store.insight(await store.find_task(task))
    if as_json:
        output.print_json(insight.as_json())
    else:
        output.print_lines(whole_task(insight, output.page_width()))


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("text")
@click.option("--raw", is_flag=True, help="Look through the raw exchanges too.")
@json_option
@blocking
async def search(source: Source, text: str, raw: bool, as_json: bool) -> None:
    """Find a phrase in prompts, steps, justifications and analyses.

    Letter case does not matter, in any script.

    \b
    Example:
      slowtui search runs/ 'replication lag' --raw
    """
    if not text.strip():
        raise click.BadParameter("Give something to look for.", param_hint="TEXT")
    store = Store(source)
    order = {task.key: number for number, task in enumerate(await store.summaries())}
    kept: list[Hit] = []
    hits = searched = damaged = 0
    # A bar would get between the lines that are being printed.
    with output.progress_bar("Searching", shown=as_json) as progress:
        async for found in store.search(list(order), text, raw=raw):
            hits, damaged = hits + len(found.hits), damaged + found.damaged
            progress(searched := searched + found.searched, len(order))
            if as_json:
                kept += found.hits
            else:
                output.print_lines(map(hit_line, found.hits))
    if as_json:
        output.print_json([hit.as_json() for hit in sorted(kept, key=lambda hit: order[hit.key])])
    elif not hits:
        output.tell("Nothing found." + " --raw looks through the raw exchanges too." * (not raw))
    if damaged:
        output.tell(f"{plural(damaged, 'damaged task')} could be searched only in part.")
