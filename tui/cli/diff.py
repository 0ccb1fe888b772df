"""slowtui diff"""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import AmbiguousError, NotFoundError
from slowtui.store.derive.compare import changes_json, compare_replies, compare_tasks
from slowtui.store.derive.prompts.exchange_diff import ExchangeDiff
from slowtui.store.model.depth import Depth
from slowtui.store.sources.collection import find_exchanges, find_proposals
from slowtui.store.sources.store import Store
from slowtui.store.views.comparison import comparison_blocks
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    PATH,
    SOURCE,
    SourceCommand,
    join_option,
    json_option,
    prices_option,
    store_of,
)
from slowtui.tui.cli.reading import tell_what_was_left_out
from slowtui.tui.cli.transfers import finish, naming_the_option, writing_options
from slowtui.tui.kit.text import section
from slowtui.tui.render.blocks import report_lines
from slowtui.tui.render.diff import change_lines
from slowtui.tui.render.exchanges import differences, exchange_summary
from slowtui.tui.render.names import proposal_name


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("a")
@click.argument("b")
@click.option(
    "--raw",
    is_flag=True,
    help="Compare the prompts and responses of two proposals, votes or analyses.",
)
@click.option(
    "-o",
    "--output",
    "path",
    type=PATH,
    help="Write the comparison of two tasks as a report: .html or .md.",
)
@writing_options
@json_option
@join_option
@prices_option
def diff(
    source: Source,
    a: str,
    b: str,
    raw: bool,
    path: Path | None,
    force: bool,
    visible_only: bool,
    as_json: bool,
    prices: Path | None,
) -> None:
    """Compare two tasks, or two proposals: step by step, or word by word.

    Which steps correspond is an estimate, made by matching their text. With --raw, ID:2 is the
    second exchange of a record that has several.

    \b
    Examples:
      slowtui diff runs/ 8c6a 80e5
      slowtui diff runs/ 8c6a 80e5 -o diff.html
      slowtui diff runs/ 9e1f 41b7 --raw
    """
    store = store_of([source], prices)
    if path:
        if raw or as_json:
            raise click.UsageError("-o writes a report of two tasks, without --raw or --json.")
        _save(store, [a, b], path, overwrite=force, visible_only=visible_only)
    elif raw:
        _print_exchanges(store, [a, b], as_json=as_json)
    else:
        _print_records(store, [a, b], as_json=as_json)
    if not path:
        tell_what_was_left_out(store)


def _print_records(store: Store, prefixes: list[str], *, as_json: bool) -> None:
    refs, width = store.find_tasks_if_any(prefixes), output.page_width()
    if refs:
        comparison = compare_tasks(*(store.examine(ref, Depth.STEPS) for ref in refs))
        if as_json:
            output.print_json(comparison.as_json())
        else:
            output.print_lines(report_lines(comparison_blocks(comparison), width))
        return
    with output.progress_bar("Reading") as progress:
        before, after = find_proposals(store, prefixes, progress)
    changes = compare_replies(before, after)
    if as_json:
        output.print_json(changes_json(changes))
    else:
        names = proposal_name(before), proposal_name(after)
        output.print_lines(change_lines(changes, *names, width))


def _print_exchanges(store: Store, prefixes: list[str], *, as_json: bool) -> None:
    with output.progress_bar("Reading") as progress:
        exchanges = ExchangeDiff(*find_exchanges(store, prefixes, progress))
    if as_json:
        output.print_json(exchanges.as_json())
    else:
        output.print_lines(_raw_lines(exchanges, output.page_width()))


def _raw_lines(exchanges: ExchangeDiff, width: int) -> Iterator[Text]:
    yield from exchange_summary(exchanges, width)
    yield from section("Prompts", differences(exchanges.readable_prompt, width))
    yield from section("Responses", differences(exchanges.readable_response, width))


def _save(store: Store, prefixes: list[str], path: Path, **options: bool) -> None:
    # 90 ms that a printed comparison does without.
    from slowtui.store.transfer.export import export_comparison, report_form_of

    form = report_form_of(path)
    try:
        pair = [(store.sources[0].source, store.find_summary(id_).task_id) for id_ in prefixes]
    except AmbiguousError:
        raise
    except NotFoundError as error:
        raise NotFoundError(f"{error} -o writes a comparison of two tasks.") from None
    with naming_the_option():
        report = export_comparison(pair, path, form, store.prices, joins=store.joins, **options)
    finish(report, f"Wrote {path}." if report.done else "Nothing was written.")
