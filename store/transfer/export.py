"""Exporting tasks as a reusable bundle, a Markdown report or Mermaid graphs."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from slowtui.store.backends.folder import manifest
from slowtui.store.backends.protocol import Progress
from slowtui.store.base.errors import RefusedError
from slowtui.store.derive.examined import examine
from slowtui.store.derive.prices import Prices
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION
from slowtui.store.model.run import Run
from slowtui.store.recording.secrets import task_without_secrets
from slowtui.store.reports.markdown import markdown_report
from slowtui.store.reports.mermaid import flowchart
from slowtui.store.reviews.blind_run import blind_examined
from slowtui.store.sources import Source
from slowtui.store.transfer.copy import Report, read_chosen, require_sound, stored_task, write_all
from slowtui.store.transfer.output import new_folder, save_text


def export_tasks(
    chosen: Mapping[Source, Sequence[str]],
    path: Path,
    form: str,
    prices: Prices,
    *,
    overwrite: bool = False,
    blind: bool = False,
    progress: Progress = lambda done, total: None,
) -> Report:
    """Export the tasks of each source whose ids start as given.

    An export is passed on, so it holds no secrets. If all is refused, nothing is written.
    """
    notices: list[str] = []
    tasks = (
        _without_secrets(run, notices)
        for source, prefixes in chosen.items()
        for run in read_chosen(source, prefixes, progress)
    )
    if blind:
        return _export_blind(chosen, tasks, path, prices, overwrite=overwrite)
    if form == "bundle":
        with new_folder(chosen, path, overwrite=overwrite) as folder:
            report = write_all(tasks, Source(folder).writer())
            if report.done:
                manifest.write(folder, _facts(report, prices))
        report.notices += notices
        return report

    report, runs = Report(notices=notices), []
    for run in tasks:
        try:
            require_sound(run)
            if form == "mermaid" and not (run.format.has_plans and run.outcome.kind == "selected"):
                raise RefusedError("it has no plan to draw")
        except RefusedError as error:
            report.refused.append((run.task_id, str(error)))
        else:
            report.done[run.task_id] = "copied"
            runs.append(run)
    if runs and form == "md":
        text = "\n".join(markdown_report(examine(run, prices)) for run in runs)
        save_text(chosen, path, text, overwrite=overwrite)
    elif runs:
        plans = [(f"{run.head.title} ({run.task_id[:8]})", run.outcome.steps) for run in runs]
        save_text(chosen, path, flowchart(plans), overwrite=overwrite)
    return report


def _export_blind(
    sources: Iterable[Source], runs: Iterable[Run], path: Path, prices: Prices, *, overwrite: bool
) -> Report:
    """Always a Markdown report, in the shuffled order. A bundle would hold the stored records."""
    tasks = [blind_examined(examine(run, prices)) for run in runs]
    tasks.sort(key=lambda task: task.summary.shuffled)
    save_text(sources, path, "\n".join(map(markdown_report, tasks)), overwrite=overwrite)
    return Report(done={task.run.task_id: "copied" for task in tasks})


def _without_secrets(run: Run, notices: list[str]) -> Run:
    try:
        return interpret(task_without_secrets(stored_task(run), notices))
    except RefusedError:
        return run


def _facts(report: Report, prices: Prices) -> dict[str, object]:
    """Nothing here names the source's host or path."""
    return {
        "slowtui_version": version("slowtui"),
        "trace_version": TRACE_VERSION,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "price_revision": prices.revision,
        "own_prices": prices.as_json(),
        "tasks": list(report.done),
    }
