"""slowtui check"""

from itertools import starmap

import click
from rich.text import Text

from slowtui.store.backends.source import Source
from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import Filter
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary
from slowtui.store.transfer.check import TaskProblem, check_source, shared_ids
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SourceCommand,
    filter_option,
    form_options,
    sources_argument,
    store_of,
)
from slowtui.tui.cli.reading import read_with_progress
from slowtui.tui.kit.text import fit, joined
from slowtui.tui.render import marks


@click.command(cls=SourceCommand)
@sources_argument
@filter_option
@form_options
def check(sources: tuple[Source, ...], where: Filter, as_json: bool, as_csv: bool) -> None:
    """List damage (exit 1) and notes (exit 0).

    Damage is what cannot be read. A note is odd, but was read whole.
    """
    store = store_of(sources)
    listed = read_with_progress(store, where=where) if where.clauses or store.joins else []
    chosen = [task.summary for task in listed] if where.clauses else None
    tasks: list[Summary] = []
    found: list[TaskProblem] = []
    for source in store.sources:
        keys = None if chosen is None else [t.key for t in chosen if t.origin == source.number]
        with source.noting_failure(), output.progress_bar("Checking") as progress:
            own, problems = check_source(source.catalog, keys, progress)
            tasks += source.adopt(own)
            found += problems
        if source.error:
            found.append(TaskProblem(None, Problem("damage", source.name, str(source.error))))
    store.require_a_source()
    checked = tasks if where.clauses else store.ids.each_once(tasks)
    found += shared_ids(tasks, store.ids, store.path_of)
    by_id = [(store.ids.named(task).task_id if task else None, each) for task, each in found]
    if as_json or as_csv:
        rows = (problem.as_json(task_id) for task_id, problem in by_id)
        output.print_rows(("task_id", "kind", "where", "message"), rows, as_json=as_json)
    else:
        output.print_lines(starmap(_line, by_id))
    for note in store.join_notes:
        output.tell(note)
    damage = sum(problem.kind == "damage" for _, problem in found)
    counts = f"{plural(damage, 'case')} of damage, {plural(len(found) - damage, 'note')}"
    output.tell(f"Checked {plural(len(checked), 'task')}: {counts}.")
    click.get_current_context().exit(1 if damage else 0)


def _line(task_id: str | None, problem: Problem) -> Text:
    short_id = (task_id or "")[:8].ljust(8), "dim"
    return joined([fit(marks.problem_kind(problem), 8), short_id, str(problem)], "  ")
