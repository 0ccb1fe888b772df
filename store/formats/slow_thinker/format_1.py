"""Trace format 1 as we assume it: the prompt and configuration inline, analyses beside them.

It is lifted into today's shape here, at the boundary, so nothing above knows two layouts.
"""

import uuid

from slowtui.store.base.ids import name_in_key, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.problem import Problem

INLINE_FIELDS = ("initial_prompt", "input_elements", "configuration")
NOTE = Problem("note", "task.json", "trace format 1; `slowtui migrate OLD NEW` converts it")


def recognises(task: Json) -> bool:
    return (
        task.get("prompt_key") is None
        and isinstance(task.get("initial_prompt"), str)
        and isinstance(task.get("configuration"), dict)
    )


def lift_inline_records(stored: StoredTask, task: Json) -> None:
    kept = ("name", "about", "initial_prompt", "input_elements")
    stored.prompt = {
        "prompt_key": rules.prompt_key(task["initial_prompt"], task.get("input_elements")),
        **{name: task[name] for name in kept if name in task},
    }
    stored.configuration = {
        "configuration_key": rules.configuration_key(task["configuration"]),
        "configuration": task["configuration"],
    }
    stored.format_1 = True
    stored.problems.append(NOTE)


def identified(analysis: Json, stored: StoredTask, file_name: str) -> Json:
    """An analysis with an id.

    Format 1 stores none, so a stable one is made from its file's name.
    """
    if not stored.format_1 or analysis.get("analysis_id"):
        return analysis
    task_id = normal_id((stored.task or {}).get("task_id") or name_in_key(stored.key))
    made = uuid.uuid5(uuid.NAMESPACE_OID, ascii((task_id, file_name)))
    return {**analysis, "analysis_id": str(made)}
