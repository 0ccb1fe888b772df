"""usage, diff and stats."""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from slowtui.store.base.values import leaves
from slowtui.store.catalog import stats as grouping
from slowtui.store.derive.compare import compare_tasks
from slowtui.store.derive.steps.diff import Diff, diff_steps
from slowtui.store.derive.usage import (
    CALL_FIELDS,
    GROUPINGS,
    Call,
    group_calls,
    list_calls,
    subtotal_json,
)
from slowtui.store.facade import Store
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
from slowtui.tui.kit.text import BLANK, Part, indented, line
from slowtui.tui.render.calls import call_columns, subtotals
from slowtui.tui.render.compare import comparison_lines, task_name
from slowtui.tui.render.diff import change_details, diff_counts, diff_rows
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.stats import NOTE, group_columns


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("task", required=False)
@click.option("--by", type=click.Choice(list(GROUPINGS)), help="Give subtotals, not calls.")
@form_options
@prices_option
@blocking
async def usage(
    source: Source,
    task: str | None,
    by: str | None,
    as_json: bool,
    as_csv: bool,
    prices: Path | None,
) -> None:
    """Tokens, time and estimated cost of each call, in one task or all.

    \b
    Example:
      slowtui usage runs/ 8c6a --by model
    """
    store = Store(source, prices)
    keys = [await store.find_task(task)] if task else [t.key for t in await store.summaries()]
    calls: list[Call] = []
    with output.progress_bar("Reading") as progress:
        done = 0
        async for trace in store.traces(keys):
            calls += list_calls(trace, store.prices)
            progress(done := done + 1, len(keys))
            if trace.damage:
                output.tell(f"Task {trace.task_id} is damaged: {trace.damage[0]}")
    if not (as_json or as_csv):
        if by is None:
            short_id = [Column[Call]("task", lambda call: call.task_id[:8])] * (task is None)
            output.print_table([*short_id, *call_columns().values()], calls)
            output.print_lines([BLANK])
        output.print_lines(subtotals(calls, by or "stage", output.table_width()))
        output.tell((f"Costs are estimated from {store.prices.revision}.", "dim"))
        return
    if by is None:
        rows = [call.as_json() for call in calls]
    else:
        rows = [
            {by: name, **subtotal_json(group)} for name, group in group_calls(calls, by).items()
        ]
    if as_json:
        output.print_json(rows)
    else:
        output.print_csv([by, *subtotal_json(())] if by else CALL_FIELDS, rows)


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("a")
@click.argument("b")
@json_option
@prices_option
@blocking
async def diff(source: Source, a: str, b: str, as_json: bool, prices: Path | None) -> None:
    """Compare two tasks, or two proposals, step by step.

    Which steps correspond is an estimate, made by matching their text.

    \b
    Example:
      slowtui diff runs/ 8c6a 80e5
    """
    store, width = Store(source, prices), output.page_width()
    if keys := await store.find_tasks_if_any([a, b]):
        before, after = [(await store.insight(key, raw=False)).trace for key in keys]
        comparison = compare_tasks(before, after, store.prices)
        if as_json:
            output.print_json(comparison.as_json())
        else:
            output.print_lines([*comparison_lines(comparison, width), BLANK])
            output.print_lines(_steps(comparison.plans, task_name(before), task_name(after), width))
        return
    old, new = await store.find_proposals([a, b])
    aligned = diff_steps(old.steps, new.steps)
    if as_json:
        output.print_json(aligned.as_json())
    else:
        output.print_lines(_steps(aligned, proposal_name(old), proposal_name(new), width))


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE, default="runs/")
@click.option(
    "--by", type=click.Choice(grouping.GROUPINGS), default="configuration", help="What to group by."
)
@form_options
@prices_option
@blocking
async def stats(source: Source, by: str, as_json: bool, as_csv: bool, prices: Path | None) -> None:
    """Group tasks by configuration, prompt or model.

    Gives completion, and the median and range of tokens, cost and time.

    \b
    Example:
      slowtui stats runs/ --by model
    """
    store = Store(source, prices)
    groups = grouping.group_tasks(await all_details(store), by)
    if as_json:
        output.print_json([group.as_json() for group in groups])
    elif as_csv:
        blank, *rows = (
            dict(leaves(g.as_json(), "")) for g in (grouping.Group(by, "", "", []), *groups)
        )
        output.print_csv(list(blank), rows)
    else:
        output.print_table(group_columns(by), groups)
        output.tell((NOTE.format(store.prices.revision), "dim"))


def _steps(aligned: Diff, before: Part, after: Part, width: int) -> Iterator[Text]:
    yield line(before, " → ", after, "  ", diff_counts(aligned), (" (estimated)", "dim"))
    drawing = diff_rows(aligned, (before, after), width)
    for change in aligned.changes:
        yield drawing.row(change)
        if change.change == "changed":
            yield from indented(change_details(aligned, change, width - 6), " " * 6)
