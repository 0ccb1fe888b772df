"""A task's entry in `index.json`, in slowtui's reconstruction of that file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.rules import agent_of, state_of
from slowtui.store.model.head import Head
from slowtui.store.model.summary import Summary, cell, summarize

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

_COPIED = (
    *("prompt_key", "configuration_key", "package_version", "executor_version"),
    *("trace_version", "status", "created_at", "updated_at"),
)


def index_entry(run: Run) -> Json:
    task, summary = run.stored or {}, summarize(run)
    return {
        "task_id": summary.task_id,
        **{name: task.get(name) for name in _COPIED},
        "prompt_name": summary.prompt_name,
        "prompt_about": run.prompt.stored.get("about") if run.prompt else None,
        "label": summary.label,
        "models": list(summary.models or ()),
        "proposer_count": summary.agents,
        "voter_count": summary.voters,
        "round_count": summary.rounds,
        "winner": summary.winner_label,
        "analysis_count": summary.analyses,
        "has_analysis": bool(summary.analyses),
    }


def summary_of_entry(key: str, entry: Json) -> Summary:
    """What the entry claims, to show until the task itself has been read."""
    status, winner = as_text(entry.get("status")), as_text(entry.get("winner"))
    head = Head(
        format=SLOW_THINKER,
        task_id=normal_id(entry["task_id"]),
        status=status,
        state=state_of(status, has_plan=bool(winner)),
        created_at=parse_time(entry.get("created_at")),
        prompt_key=as_text(entry.get("prompt_key")),
        title=as_text(entry.get("prompt_name")),
        configuration_key=as_text(entry.get("configuration_key")),
        label=as_text(entry.get("label")),
    )
    summary = Summary.of_head(key, head)
    summary.last_write = parse_time(entry.get("updated_at")) or head.created_at
    if isinstance(models := entry.get("models"), list):
        summary.models = tuple(map(cell, models))
    summary.agents = _count(entry.get("proposer_count"))
    summary.voters = _count(entry.get("voter_count"))
    summary.rounds = _count(entry.get("round_count"))
    summary.analyses = _count(entry.get("analysis_count"))
    if winner:
        summary.winner, summary.winner_label = agent_of(winner), cell(winner)
    return summary


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 10**6 else None
