"""Exporting tasks as a reusable bundle, a report or Mermaid graphs.

An export is passed on, so every format is given runs whose credentials are masked already.
"""

import mimetypes
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.backends.folder import manifest
from slowtui.store.backends.joined_file import JoinedFile
from slowtui.store.backends.joined_reader import with_joins
from slowtui.store.backends.protocol import Progress
from slowtui.store.backends.source import Source
from slowtui.store.base.errors import HiddenRowsError, NotFoundError, RefusedError, StoreError
from slowtui.store.base.jsontext import escape_surrogates, pretty
from slowtui.store.derive.compare import compare_tasks
from slowtui.store.derive.examined import CheckedRun, examine
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION
from slowtui.store.model.run import Run
from slowtui.store.output.html import as_html
from slowtui.store.output.markdown import as_markdown
from slowtui.store.output.mermaid import flowchart
from slowtui.store.pricing.prices import Prices
from slowtui.store.privacy.blind_run import blind_examined
from slowtui.store.transfer.copy import read_chosen, stored_task, write_all
from slowtui.store.transfer.delivery import Report, require_sound
from slowtui.store.transfer.masked_run import masked_run, masker_for, masking_notices
from slowtui.store.transfer.output import new_folder, save_text, withheld_from_export
from slowtui.store.views.comparison import comparison_blocks
from slowtui.store.views.run import runs_blocks

BUNDLE = "bundle"

# The dots of `gpt-4.1-runs` and `runs.v2` begin no ending.
_ENDING = re.compile(r"\.(?!v[0-9])[a-z][a-z0-9]*")


class FileForm(NamedTuple):
    """An export that is one text file."""

    endings: tuple[str, ...]
    render: Callable[[Sequence[CheckedRun]], str]
    require: Callable[[Run], object] = require_sound
    """Raises RefusedError for a run that it cannot show."""


def _markdown(tasks: Sequence[CheckedRun]) -> str:
    return as_markdown(runs_blocks(tasks))


def _html(tasks: Sequence[CheckedRun]) -> str:
    return as_html(runs_blocks(tasks, exchanges=True))


def _mermaid(tasks: Sequence[CheckedRun]) -> str:
    runs = [task.run for task in tasks]
    return flowchart([(f"{run.head.title} ({run.task_id[:8]})", run.outcome.steps) for run in runs])


def _require_plan(run: Run) -> None:
    require_sound(run)
    if not (run.format.has_plans and run.outcome.kind == "selected"):
        raise RefusedError("it has no plan to draw")


FILE_FORMS = {
    "html": FileForm((".html", ".htm"), _html),
    "md": FileForm((".md", ".markdown"), _markdown),
    "mermaid": FileForm((".mmd", ".mermaid"), _mermaid, _require_plan),
}
REPORT_FORMS = {"html": as_html, "md": as_markdown}
"""The forms that draw any blocks. Only these hold a comparison, or are offered in blind mode."""


def form_of(path: Path) -> str:
    """The format that a name asks for. A name with no ending is a bundle's."""
    ending = path.suffix.lower()
    if not _ENDING.fullmatch(ending):
        return BUNDLE
    for name, form in FILE_FORMS.items():
        if ending in form.endings:
            return name
    endings = ", ".join(form.endings[0] for form in FILE_FORMS.values())
    raise StoreError(
        f"No export format has the ending {ending}. Use {endings}, or no ending for a bundle."
    )


def export_tasks(
    chosen: Mapping[Source, Sequence[str]],
    path: Path,
    form: str,
    prices: Prices,
    *,
    overwrite: bool = False,
    blind: bool = False,
    visible_only: bool = False,
    joins: Sequence[JoinedFile] = (),
    progress: Progress = lambda done, total: None,
) -> Report:
    """Export the tasks of each source whose ids start as given.

    If all is refused, nothing is written. In blind mode the form is a report, since a bundle would
    hold the stored records, and the tasks are in their shuffled order. A joined truth scores the
    tasks of a report, whereas a bundle holds them as they are stored.
    """
    report = _begin(chosen, visible_only=visible_only)
    if form == BUNDLE and not blind:
        _require_a_folders_name(path)
        withheld = withheld_from_export(chosen, path)
        with new_folder(chosen, path, withheld, overwrite=overwrite) as folder:
            runs = _masked_runs(chosen, stored_task, report, progress)
            written = write_all((run for _, run in runs), Source(folder).writer(), withheld)
            if written.done:
                manifest.write(folder, _facts(written, prices), withheld)
        report.done = written.done
        report.refused += written.refused
        report.notices += written.notices
        return report

    file_form = FILE_FORMS["md" if blind and form not in REPORT_FORMS else form]
    runs = _masked_runs(chosen, file_form.require, report, progress, joins, blind=blind)
    if tasks := [_examined(task_id, run, prices, blind=blind) for task_id, run in runs]:
        tasks.sort(key=lambda task: task.summary.shuffled)
        save_text(chosen, path, file_form.render(tasks), overwrite=overwrite)
        report.done = {task.run.task_id: "copied" for task in tasks}
    return report


def export_comparison(
    pair: Sequence[tuple[Source, str]],
    path: Path,
    form: str,
    prices: Prices,
    *,
    overwrite: bool = False,
    blind: bool = False,
    visible_only: bool = False,
    joins: Sequence[JoinedFile] = (),
) -> Report:
    """Compare two tasks, each given by its source and whole id. If one is refused, so is all."""
    chosen = {source: [id_ for own, id_ in pair if own == source] for source, _ in pair}
    report = _begin(chosen, visible_only=visible_only)
    earlier_notices = len(report.notices)
    runs = _masked_runs(chosen, require_sound, report, lambda done, total: None, joins, blind=blind)
    tasks = {task_id: _examined(task_id, run, prices, blind=blind) for task_id, run in runs}
    if report.refused:
        return report
    if gone := [task_id for _, task_id in pair if task_id not in tasks]:
        raise NotFoundError(f"Task {gone[0]} is no longer there.")
    comparison = compare_tasks(*(tasks[task_id] for _, task_id in pair))
    masked = len(report.notices) > earlier_notices
    blocks = comparison_blocks(comparison, graphs=True, masked=masked)
    save_text(chosen, path, REPORT_FORMS[form](blocks), overwrite=overwrite)
    report.done = dict.fromkeys(tasks, "copied")
    return report


def report_form_of(path: Path) -> str:
    for name in REPORT_FORMS:
        if path.suffix.lower() in FILE_FORMS[name].endings:
            return name
    endings = " or ".join(FILE_FORMS[name].endings[0] for name in REPORT_FORMS)
    raise StoreError(f"Cannot tell the format of {path}. End it in {endings}.")


def masked_excerpt(excerpt: Any, runs: Sequence[Run]) -> tuple[str, list[str]]:
    """A text from the runs, or one of their records as JSON, and any notice of what was masked."""
    masker = masker_for(runs)
    if isinstance(excerpt, str):
        text = masker.text(excerpt)
        pairs = zip(excerpt.splitlines(), text.splitlines(), strict=False)
        changed = [f"line {n}" for n, (old, new) in enumerate(pairs, 1) if old != new]
        # After a private key, which spans lines, the numbers no longer match.
        places = changed if text.count("\n") == excerpt.count("\n") else changed[:1]
    else:
        text, places = escape_surrogates(pretty(masker.value(excerpt))), masker.places
    return text, masking_notices(places)


def _begin(sources: Iterable[Source], *, visible_only: bool) -> Report:
    report = Report()
    for source in sources:
        if source.reader().hides_rows():
            if not visible_only:
                raise HiddenRowsError(f"{source.name}: row-level security may hide rows from you.")
            report.notice("row-level security is in force: only the visible rows are exported")
    return report


def _examined(task_id: str, run: Run, prices: Prices, *, blind: bool) -> CheckedRun:
    """A report names a task as the lists do, whereas a bundle keeps its stored id."""
    examined = examine(replace(run, head=run.head._replace(task_id=task_id)), prices)
    return blind_examined(examined) if blind else examined


def _masked_runs(
    chosen: Mapping[Source, Sequence[str]],
    require: Callable[[Run], object],
    report: Report,
    progress: Progress,
    joins: Sequence[JoinedFile] = (),
    *,
    blind: bool = False,
) -> Iterator[tuple[str, Run]]:
    """The chosen runs, with their credentials masked.

    The tasks are read twice: a credential that is named in the last may be in the first.
    """

    def read(turn: int) -> Iterator[tuple[str, Run]]:
        def advance(done: int, total: int) -> None:
            progress((turn * total + done) // 2, total)

        for source, prefixes in chosen.items():
            yield from read_chosen(with_joins(source.reader(), joins), prefixes, advance)

    masker = masker_for(run for _, run in read(0))
    for task_id, run in read(1):
        try:
            require(run)
        except RefusedError as error:
            report.refused.append((task_id, str(error)))
            continue
        masked, places = masked_run(run, masker)
        for notice in masking_notices(places):  # an id or a path may name a model
            report.notice("credentials were masked" if blind else f"task {task_id[:8]}: {notice}")
        yield task_id, masked


def _require_a_folders_name(path: Path) -> None:
    ending = path.suffix.lower()
    ours = any(ending in form.endings for form in FILE_FORMS.values())
    if ours or ending in mimetypes.types_map:
        raise StoreError(f"A bundle is a folder, so its name cannot end in {ending}.")


def _facts(report: Report, prices: Prices) -> dict[str, object]:
    """What a bundle's manifest says of it. Nothing here names the source's host or path."""
    return {
        "slowtui_version": version("slowtui"),
        "trace_version": TRACE_VERSION,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "price_revision": prices.revision,
        "own_prices": prices.as_json(),
        "tasks": list(report.done),
    }
