"""A task's head, from its small records alone. The first paint needs it, so it uses no pydantic."""

from slowtui.store.base.ids import name_in_key, normal_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.rules import settings_of, state_of
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.head import Format, Head, title_of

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
    """A damaged id could be another damaged task's too, so the folder's name takes its place."""
    named = (stored.task or {}).get("task_id")
    return normal_id(named if named and isinstance(named, str) else name_in_key(stored.key))


def _shared_key(stored: StoredTask, part: str) -> str:
    """The key that the task names or, in format 1, that its inline record was given."""
    task, shared = stored.task or {}, getattr(stored, part) or {}
    return normal_id(task.get(f"{part}_key") or shared.get(f"{part}_key"))
