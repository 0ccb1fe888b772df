"""What a target lacks of a task. Pure: anything that would overwrite its data is a conflict."""

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, same_value
from slowtui.store.base.times import instant, parse_time
from slowtui.store.formats.slow_thinker.rules import says_ended, says_under_way, settings_of
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    StoredTask,
    unmatched_fields,
)

_IDENTITY = {"prompt_key", "configuration_key", "created_at"}
_RESULT_FIELDS = ("final_output", "evaluation_summary")
_BLANK: tuple[object, ...] = (None, "", [], {})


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
    if differing := unmatched_fields(source.task or {}, target.task):
        if _supersedes(source, target):
            own = {name: v for name, v in target.task.items() if name not in (source.task or {})}
            addition.task = (source.task or {}) | {n: v for n, v in own.items() if v not in _BLANK}
        elif _supersedes(target, source):
            target_has_more = True
        else:
            raise _conflict(f"the task's {min(differing, key='updated_at'.__eq__)} differs")
    if target_has_more and any(addition.parts().values()):
        raise _conflict("each has something that the other lacks")
    return addition


def shared_notice(part: str, source: Json, target: Json) -> str | None:
    """A prompt or configuration that the target already has is kept, if it is the same one."""

    def content(record: Json) -> object:
        prompt = [record.get("initial_prompt"), record.get("input_elements") or None]
        return prompt if part == "prompt" else settings_of(record)

    if not same_value(content(source), content(target)):
        raise _conflict(f"its {part} has the same key but other content")
    differing = [name for name in unmatched_fields(source, target) if name != "created_at"]
    if not differing:
        return None
    key = source.get(ID_FIELDS[part])
    return f"{part} {key} was already in the target, and keeps its own {', '.join(differing)}"


def _supersedes(later: StoredTask, earlier: StoredTask) -> bool:
    """Whether one task record is the other, further on.

    A run under way rewrites its record freely. Once it is over, a value that differs is
    somebody's edit, and no time can tell whose should win.
    """
    new, old = later.task or {}, earlier.task or {}
    lost = set(unmatched_fields({k: v for k, v in old.items() if v not in _BLANK}, new))
    if lost & _IDENTITY or _written(later) < _written(earlier):
        return False
    if not lost:
        return True
    if _progress(later) == _progress(earlier):
        # Nothing tells which came first, so a run under way is taken as the source has it.
        return says_under_way(old.get("status")) and says_under_way(new.get("status"))
    if _progress(later) < _progress(earlier):
        return False
    return _was_under_way(earlier, later) or lost <= {"status", "updated_at"} & new.keys()


def _progress(stored: StoredTask) -> tuple[float, int, bool, bool]:
    """How far a task has come, to order two states of it.

    Times are often to the second, so a run can move on without its updated_at doing so.
    """
    records = len(stored.proposals) + len(stored.votes) + (stored.plan is not None)
    status = (stored.task or {}).get("status")
    return _written(stored), records, not says_under_way(status), _has_result(stored)


def _was_under_way(earlier: StoredTask, later: StoredTask) -> bool:
    """Whether the task was still being written.

    A plan does not end a run: its status and its result are written after it.
    """
    status = (earlier.task or {}).get("status")
    if earlier.plan is None or says_under_way(status):
        return True
    return not says_ended(status) and not _has_result(earlier) and _has_result(later)


def _has_result(stored: StoredTask) -> bool:
    return any((stored.task or {}).get(name) not in _BLANK for name in _RESULT_FIELDS)


def _written(stored: StoredTask) -> float:
    return instant(parse_time((stored.task or {}).get("updated_at")))


def _id(part: str, record: Json) -> str:
    return normal_id(record.get(ID_FIELDS[part]))


def _conflict(reason: str) -> RefusedError:
    return RefusedError(f"conflicts with the target's copy: {reason}")
