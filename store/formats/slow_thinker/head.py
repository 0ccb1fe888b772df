"""A task's head, and its entry in `index.json`. The first paint needs both, so no pydantic."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from slowtui.store.base.ids import name_in_key, normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.rules import agent_of, settings_of, state_of
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.summary import Summary, cell, summarize

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

SLOW_THINKER = Format(
    "slow-thinker", "Slow Thinker", has_plans=True, has_usage=True, has_analyses=True
)
FORMAT_1 = SLOW_THINKER._replace(title="Slow Thinker's trace format 1")


def read_head(stored: StoredTask) -> Head:
    task, prompt = stored.task or {}, stored.prompt or {}
    status = as_text(task.get("status"))
    return Head(
        format=FORMAT_1 if stored.format_1 else SLOW_THINKER,
        task_id=_task_id(stored),
        status=status,
        state=state_of(status, has_plan=stored.plan is not None),
        created_at=parse_time(task.get("created_at")),
        prompt_key=_shared_key(stored, "prompt"),
        title=as_text(prompt.get("name")).strip()
        or title_of(as_text(prompt.get("initial_prompt"))),
        configuration_key=_shared_key(stored, "configuration"),
        label=as_text(settings_of(stored.configuration or {}).get("label")),
    )


def _task_id(stored: StoredTask) -> str:
    """The stored id or, if that is damaged and so perhaps not unique, the folder's name."""
    named = (stored.task or {}).get("task_id")
    return normal_id(named if named and isinstance(named, str) else name_in_key(stored.key))


def _shared_key(stored: StoredTask, part: str) -> str:
    """The key that the task names or, in format 1, that its inline record was given."""
    task, shared = stored.task or {}, getattr(stored, part) or {}
    return normal_id(task.get(f"{part}_key") or shared.get(f"{part}_key"))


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
