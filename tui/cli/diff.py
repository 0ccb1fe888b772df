"""slowtui diff"""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from slowtui.store.collection import find_exchanges, find_proposals
from slowtui.store.derive.compare import Change, changes_json, compare_replies, compare_tasks
from slowtui.store.derive.exchange_diff import ExchangeDiff
from slowtui.store.derive.steps.diff import Diff
from slowtui.store.facade import Store
from slowtui.store.model.depth import Depth
from slowtui.store.sources import Source
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import SOURCE, SourceCommand, json_option, prices_option
from slowtui.tui.cli.reading import tell_if_rows_may_be_hidden
from slowtui.tui.kit.text import BLANK, Part, indented, line, section
from slowtui.tui.render.compare import comparison_lines, task_name
from slowtui.tui.render.diff import change_details, diff_rows, diff_title
from slowtui.tui.render.exchanges import differences, exchange_summary
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.text_diff import marked_text, word_counts


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("a")
@click.argument("b")
@click.option(
    "--raw",
    is_flag=True,
    help="Compare the prompts and responses of two proposals, votes or analyses.",
)
@json_option
@prices_option
def diff(source: Source, a: str, b: str, raw: bool, as_json: bool, prices: Path | None) -> None:
    """Compare two tasks, or two proposals: step by step, or word by word.

    Which steps correspond is an estimate, made by matching their text. With --raw, ID:2 is the
    second exchange of a record that has several.

    \b
    Examples:
      slowtui diff runs/ 8c6a 80e5
      slowtui diff runs/ 9e1f 41b7 --raw
    """
    store, width = Store([source], prices), output.page_width()
    if raw:
        with output.progress_bar("Reading") as progress:
            exchanges = ExchangeDiff(*find_exchanges(store, [a, b], progress))
        tell_if_rows_may_be_hidden(store)
        if as_json:
            output.print_json(exchanges.as_json())
        else:
            output.print_lines(_raw_lines(exchanges, width))
        return
    refs = store.find_tasks_if_any([a, b])
    tell_if_rows_may_be_hidden(store)
    if refs:
        comparison = compare_tasks(*(store.examine(ref, Depth.STEPS) for ref in refs))
        if as_json:
            output.print_json(comparison.as_json())
            return
        names = task_name(comparison.before), task_name(comparison.after)
        output.print_lines([*comparison_lines(comparison, width), BLANK])
        output.print_lines(_lines(comparison.results, *names, width))
        return
    with output.progress_bar("Reading") as progress:
        before, after = find_proposals(store, [a, b], progress)
    changes = compare_replies(before, after)
    if as_json:
        output.print_json(changes_json(changes))
    else:
        output.print_lines(_lines(changes, proposal_name(before), proposal_name(after), width))


def _raw_lines(exchanges: ExchangeDiff, width: int) -> Iterator[Text]:
    yield from exchange_summary(exchanges, width)
    yield from section("Prompts", differences(exchanges.readable_prompt, width))
    yield from section("Responses", differences(exchanges.readable_response, width))


def _lines(changes: Change, before: Part, after: Part, width: int) -> Iterator[Text]:
    if not isinstance(changes, Diff):
        yield line(before, " → ", after, "  ", word_counts(changes))
        yield from marked_text(changes, width)
        return
    yield diff_title(changes, before, after, width)
    drawing = diff_rows(changes, (before, after), width)
    for change in changes.changes:
        yield drawing.row(change)
        if change.change == "changed":
            yield from indented(change_details(changes, change, width - 6), " " * 6)
