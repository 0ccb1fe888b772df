"""The columns of the index and of `ls`."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.text import fold, one_line, plural
from slowtui.store.formats.slow_thinker.rules import Agent, instant
from slowtui.store.model.summary import Summary
from slowtui.store.reports import units
from slowtui.tui.kit.table import Column, Drawing, sorted_column, table
from slowtui.tui.kit.text import BLANK, Part, facts, joined, line, wrap
from slowtui.tui.render import palette, times
from slowtui.tui.render.names import agent_name

PENDING = ("·", "dim")

# By column name. None, for unknown, sorts last.
ORDERS: dict[str, Callable[[Summary], Any]] = {
    "created": lambda task: task.created_at and instant(task.created_at),
    "status": lambda task: task.status.lower() or None,
    "prompt": lambda task: fold(task.prompt_name) or None,
    "label": lambda task: fold(task.label) or None,
    "models": lambda task: task.models or None,
    "council": lambda task: (task.proposers, task.rounds or 0) if task.proposers else None,
    "winner": lambda task: Agent.of(task.winner) if task.winner else None,
    "analyses": lambda task: task.analyses,
    "tokens": lambda task: task.totals.tokens,
    "cost": lambda task: task.totals.cost,
    "time": lambda task: task.totals.wall_seconds,
    "problems": lambda task: task.details and (task.details.damage, task.details.notes),
}
NEED_DETAILS = ("tokens", "cost", "time", "problems")


def task_columns(tasks: Collection[Summary]) -> dict[str, Column[Summary]]:
    """Widths come from the distinct values, which stay few however many tasks there are."""
    status = _widest({task.status or "unknown" for task in tasks}, 20) + 2
    prompt = _widest({task.prompt_name or "no prompt" for task in tasks}, 48)
    label = _widest({task.label for task in tasks}, 28)
    models = _widest(map(", ".join, {task.models or () for task in tasks}), 60)
    naive = any(task.created_at and not task.created_at.tzinfo for task in tasks)
    return {
        "status": Column(
            "status", lambda t: palette.status(t.status, t.state), False, 11, 0, status
        ),
        "created": Column(f"created ({times.zone_name()})", _created, width=16 + naive),
        "prompt": Column("prompt", _prompt, least=18, keep_end=5, width=prompt),
        "label": Column("label", lambda task: task.label, least=12, optional=1, width=label),
        "models": Column("models", _models, least=14, optional=8, width=models),
        "council": Column("council", _council, optional=5, width=7),
        "winner": Column("winner", _winner, optional=4, width=8),
        "analyses": Column("analyses", _analyses, right=True, optional=7, width=2),
        "tokens": _figure("tokens", lambda task: units.short_tokens(task.totals), 3, 6),
        "cost": _figure("cost", lambda task: units.short_cost(task.totals), 2, 7),
        "time": _figure("time", lambda task: units.wall_time(task.totals.wall_seconds), 6, 6),
        "problems": Column("!", _problems, width=2 + 2 * any(map(_has_both, tasks))),
    }


def index_table(
    columns: dict[str, Column[Summary]],
    order: str,
    descending: bool,
    council_first: bool,
    marked: Collection[str],
    width: int,
) -> Drawing[Summary]:
    """`council_first` leaves out the first columns, to make room for those that did not fit."""
    shown = columns | {order: sorted_column(columns[order], descending)}
    if council_first:
        shown = {k: v for k, v in shown.items() if k not in ("created", "label", "tokens", "cost")}
        shown["status"] = replace(shown["status"], least=6)
    mark = Column[Summary]("", lambda t: ("◆" * (t.key in marked), palette.ACCENT), width=1)
    return table([mark] * bool(marked) + list(shown.values()), (), width)


def status_line(task: Summary) -> Text:
    """An unfinished task has no heartbeat, so it says how far it came, and when."""
    progress = task.details.progress if task.details else ""
    written = times.last_write(task.last_write) if task.state == "unfinished" else ""
    return joined([palette.status(task.status, task.state), joined([progress, written], ", ")])


def summary_facts(task: Summary) -> list[tuple[Part, Part]]:
    counts = ((task.proposers, "agent"), (task.rounds, "round"), (task.voters, "voter"))
    council = [plural(count, noun) for count, noun in counts if count]
    council += [plural(task.analyses, "analysis", "analyses")] if task.analyses else []
    return [
        ("status", status_line(task)),
        ("council", ", ".join(council)),
        ("models", ", ".join(task.models or ())),
    ]


def pending_preview(task: Summary, width: int, state: Part) -> Iterable[Text]:
    yield from facts(summary_facts(task), width)
    yield BLANK
    yield from wrap(state, width)


def _widest(texts: Iterable[str], most: int) -> int:
    return min(max((cell_len(one_line(text)) for text in texts), default=0), most)


def _figure(
    title: str, text: Callable[[Summary], str], optional: int, width: int
) -> Column[Summary]:
    return Column(title, lambda t: text(t) if t.details else PENDING, True, None, optional, width)


def _created(task: Summary) -> Part:
    return times.short_time(task.created_at), "dim"


def _prompt(task: Summary) -> Part:
    return task.prompt_name or ("no prompt", "dim italic")


def _models(task: Summary) -> Part:
    return _not_known(task) if task.models is None else (", ".join(task.models), "dim")


def _council(task: Summary) -> Part:
    if not task.proposers or task.rounds is None:
        return _not_known(task)
    return line(
        f"{task.proposers}×{task.rounds}", (f" {task.voters}v" if task.voters else "", "dim")
    )


def _winner(task: Summary) -> Part:
    return agent_name(Agent.of(task.winner)) if task.winner else _not_known(task)


def _analyses(task: Summary) -> Part:
    return _not_known(task) if task.analyses is None else str(task.analyses or "")


def _problems(task: Summary) -> Part:
    return palette.problem_counts(task.details.damage, task.details.notes) if task.details else ""


def _has_both(task: Summary) -> bool:
    return bool(task.details and task.details.damage and task.details.notes)


def _not_known(task: Summary) -> Part:
    return (units.UNKNOWN, "dim") if task.details else PENDING
