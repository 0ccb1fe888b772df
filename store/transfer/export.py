"""Exporting tasks as a reusable bundle, a Markdown report or Mermaid graphs."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from slowtui.store.backends.folder import manifest
from slowtui.store.base.errors import RefusedError
from slowtui.store.derive.prices import Prices
from slowtui.store.formats.slow_thinker.parse import parse_trace
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION
from slowtui.store.recording.secrets import task_without_secrets
from slowtui.store.reports.markdown import markdown_report
from slowtui.store.reports.mermaid import flowchart
from slowtui.store.sources import Source
from slowtui.store.transfer.copy import Progress, Report, read_chosen, require_sound, write_all
from slowtui.store.transfer.output import new_folder, save_text


def export_tasks(
    source: Source,
    prefixes: Sequence[str],
    path: Path,
    form: str,
    prices: Prices,
    *,
    overwrite: bool = False,
    progress: Progress = lambda done, total: None,
) -> Report:
    """An export is passed on, so it holds no secrets. If all is refused, nothing is written."""
    notices: list[str] = []
    tasks = (task_without_secrets(s, notices) for s in read_chosen(source, prefixes, progress))
    if form == "bundle":
        with new_folder(source, path, overwrite=overwrite) as folder:
            report = write_all(tasks, Source(folder).writer())
            if report.done:
                manifest.write(folder, _facts(report, prices))
        report.notices += notices
        return report

    report, traces = Report(notices=notices), []
    for trace in map(parse_trace, tasks):
        try:
            require_sound(trace)
            if form == "mermaid" and trace.plan is None:
                raise RefusedError("it has no plan to draw")
        except RefusedError as error:
            report.refused.append((trace.task_id, str(error)))
        else:
            report.done[trace.task_id] = "copied"
            traces.append(trace)
    if traces and form == "md":
        text = "\n".join(markdown_report(trace, prices) for trace in traces)
        save_text(source, path, text, overwrite=overwrite)
    elif traces:
        plans = [(f"{trace.title} ({trace.task_id[:8]})", trace.plan_steps) for trace in traces]
        save_text(source, path, flowchart(plans), overwrite=overwrite)
    return report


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
