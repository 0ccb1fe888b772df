"""The command of any question about many tasks, made from the question's declaration."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import ExistsError, StoreError
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import Filter
from slowtui.store.questions.figures import json_rows
from slowtui.store.questions.groups import FieldPair
from slowtui.store.questions.question import (
    FieldOption,
    GroupOption,
    Option,
    Question,
    QuestionView,
    Scope,
    find_question,
)
from slowtui.store.questions.sheet import Sheet, read_study, sheets
from slowtui.store.sources.store import Store
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    FIELD,
    PATH,
    SourceCommand,
    filter_option,
    form_options,
    prices_option,
    sources_argument,
    wants_bom,
)
from slowtui.tui.cli.reading import opened

Decorator = Callable[[Any], Any]

_output_option = click.option(
    "-o",
    "--output",
    "path",
    type=PATH,
    help="Write a file, in the format of its ending: .html, .md, .csv, .json, "
    ".tex (the table) or .svg (the chart).",
)
_force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def question_command(name: str) -> click.Command:
    question = find_question(name)

    def command(**given: Any) -> None:
        _ask(question, **given)

    decorators: list[Decorator] = [sources_argument]
    decorators += [_parameter(option) for option in question.options]
    if question.picking:
        decorators.append(
            click.option("--task", "picked", metavar="ID", multiple=True, help=question.picking)
        )
    decorators.append(filter_option)
    if len(question.views) > 1:
        decorators.append(_view_option(question.views))
    decorators += [form_options, _output_option, _force_option, prices_option]
    for decorate in reversed(decorators):
        command = decorate(command)

    examples = "".join(f"\n  slowtui {name} {example}" for example in question.examples)
    help = f"{question.help}\n\n\b\nExamples:{examples}"
    return click.command(name, cls=SourceCommand, help=help)(command)


def _parameter(option: Option[Any]) -> Decorator:
    if not isinstance(option, FieldOption):
        return click.option(f"--{option.name}", metavar="GROUP", help=option.help)
    if option.is_argument:
        return click.argument(option.name, type=FIELD, metavar="FIELD")
    if option.takes_two:
        return click.option(
            f"--{option.name}", type=FIELD, multiple=True, callback=_one_or_two, help=option.help
        )
    is_required = option.default is None
    return click.option(f"--{option.name}", type=FIELD, required=is_required, help=option.help)


def _one_or_two(_: click.Context, __: click.Parameter, fields: Sequence[Field]) -> Field | None:
    if len(fields) > 2 or len({field.name for field in fields}) < len(fields):
        raise click.BadParameter("it takes one field, or two different ones.")
    return FieldPair.of(*fields) if len(fields) == 2 else next(iter(fields), None)


def _view_option(views: Sequence[QuestionView]) -> Decorator:
    listed = "; ".join(f"{view.name} is {view.help}" for view in views)
    names = click.Choice([view.name for view in views])
    help = f"Which table: {listed}. The default is {views[0].name}, or in a report all."
    return click.option("--view", type=names, help=help)


def _ask(
    question: Question,
    *,
    sources: Sequence[Source],
    where: Filter,
    as_json: bool,
    as_csv: bool,
    path: Path | None,
    force: bool,
    prices: Path | None,
    view: str | None = None,
    picked: Sequence[str] = (),
    **options: Any,
) -> None:
    """`picked` holds ids, or their starts. `options` are the question's own, by name."""
    chosen = _chosen(question, options)
    main, *others = question.views
    if view:
        main, others = next(each for each in question.views if each.name == view), []
    if path:
        # It takes 20 ms, of a cached answer's 300.
        from slowtui.store.questions import export

        wanted = others if export.ending_of(path) in export.REPORT_ENDINGS else []
    else:
        wanted = [each for each in others if each.lists_details and not (as_json or as_csv)]

    with opened(sources, prices) as store:
        task_ids = {store.find_summary(start).task_id for start in picked} or None
        scope = Scope(where, task_ids, bool(picked), chosen)
        with output.progress_bar("Reading") as progress:
            study = read_study(store, question, [main, *wanted], scope, progress)
        others = [each for each in others if each.applies_to(study.summaries)]
        views = [main, *(each for each in wanted if each in others)]
        *_, sheet = sheets(question, views if path else [main], study, store.name)
        if not path and views[1:] and len(sheet.first.grid.rows) == 1:  # else none is printed
            *_, sheet = sheets(question, views, study, store.name)
        grid = sheet.first.grid
        if path:
            _save(store, path, replace(sheet, unread=store.left_out()), force=force)
        elif as_json:
            output.print_json(json_rows(grid.keys, grid.records))
        elif as_csv:
            output.print_csv(grid.keys, grid.records)
        else:
            _print(sheet, others)


def _chosen(question: Question, given: dict[str, Any]) -> dict[Option[Any], Any]:
    chosen = {each: given[each.name] for each in question.options if given[each.name]}
    for option in chosen:
        if isinstance(option, GroupOption) and isinstance(chosen.get(option.grouping), FieldPair):
            twice = f"With --{option.grouping.name} twice"
            raise click.UsageError(f"{twice} nothing is tested, so there is no --{option.name}.")
    return chosen


def _print(sheet: Sheet, others: Sequence[QuestionView]) -> None:
    from slowtui.tui.render.blocks import report_lines  # JSON and CSV are quicker without it

    output.print_lines(report_lines(sheet.blocks(), output.page_width(), output.table_width()))
    printed = [grid.name for grid in sheet.printed_grids]
    if more := [f"--view {view.name}" for view in others if view.name not in printed]:
        output.tell((f"There is more: {', '.join(more)}.", "dim"))


def _save(store: Store, path: Path, sheet: Sheet, *, force: bool) -> None:
    from slowtui.store.questions.export import save_sheet

    try:
        notices = save_sheet(store, path, sheet, sheet.first.grid, overwrite=force, bom=wants_bom())
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    for notice in notices:
        output.tell(f"Notice: {notice}")
    output.tell(f"Wrote {path}.")
