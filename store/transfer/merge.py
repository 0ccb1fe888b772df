"""What a target lacks of a task. Pure: anything that would overwrite its data is a conflict."""

from slowtui.store.derive.fields import unmatched_fields
from slowtui.store.records.errors import RefusedError
from slowtui.store.records.rules import instant, normal_id, parse_time
from slowtui.store.records.stored import CHILD_PARTS, ID_FIELDS, Json, StoredTask

_IDENTITY = {"prompt_key", "configuration_key", "created_at"}
_ENDING = {"status", "final_output", "evaluation_summary"}
_METADATA = {"prompt": {"prompt_key", "name", "about"}, "configuration": {"configuration_key"}}


def missing_from(target: StoredTask, source: StoredTask) -> StoredTask:
    """The records to write. Both tasks must be free of damage."""
    if target.task is None:
        return source
    addition = StoredTask(target.key)
    target_has_more = False
    for part in CHILD_PARTS:
        held = {_id(part, record): record for record in target.records(part)}
        for record in source.records(part):
            other = held.pop(_id(part, record), None)
            if other is None:
                addition.add(part, record)
            elif fields := unmatched_fields(record, other):
                raise _conflict(f"{fields[0]} differs in {ID_FIELDS[part]} {_id(part, record)}")
        target_has_more |= bool(held)
    grown = any(addition.records(part) for part in CHILD_PARTS)
    addition.task = _later_task_record(source.task or {}, target.task, grown)
    if target_has_more and (grown or addition.task):
        raise _conflict("each has something that the other lacks")
    return addition


def shared_notice(part: str, source: Json, target: Json) -> str | None:
    """A prompt or configuration that the target already has is kept, if it is the same one."""
    differing = [name for name in unmatched_fields(source, target) if name != "created_at"]
    if content := [name for name in differing if name not in _METADATA[part] and name in target]:
        raise _conflict(f"its {part} has the same key but another {content[0]}")
    if not differing:
        return None
    key = source.get(ID_FIELDS[part])
    return f"{part} {key} was already in the target, and keeps its own {', '.join(differing)}"


def _later_task_record(source: Json, target: Json, grown: bool) -> Json | None:
    differing = set(unmatched_fields(source, target))
    if not differing:
        return None
    ours, theirs = (instant(parse_time(task.get("updated_at"))) for task in (source, target))
    dropped = {name for name, value in target.items() if value is not None} - source.keys()
    # Times are often to the second, so a run can end without its updated_at moving on.
    ended = ours == theirs and target.get("status") == "running" and differing <= _ENDING
    if not differing & _IDENTITY:
        if (ours > theirs or ended) and not dropped:
            return source
        if ours < theirs and not grown:
            return None
    raise _conflict(f"the task's {min(differing & _IDENTITY or dropped or differing)} differs")


def _id(part: str, record: Json) -> str:
    return normal_id(record.get(ID_FIELDS[part]))


def _conflict(reason: str) -> RefusedError:
    return RefusedError(f"conflicts with the target's copy: {reason}")
