"""The id that a task is shown under: no other task has it, and in blind mode it tells nothing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from slowtui.store.base.ids import UUID, content_id
from slowtui.store.base.times import instant
from slowtui.store.model.summary import Summary, TaskRef

_real_ids: dict[str, str] = {}


class TaskIds:
    """Makes ids unique. A task keeps its stored id unless a different task has that too."""

    def __init__(self) -> None:
        self.copies = 0
        """How many tasks `each_once` last passed over, as copies of others."""
        self._own: dict[TaskRef, str] = {}

    def each_once(self, found: Iterable[Summary]) -> list[Summary]:
        """Of a task that was found twice, the later state. Different tasks all count."""
        found = list(found)
        if not self._own and len({task.task_id for task in found}) == len(found):
            self.copies = 0
            return found
        by_id = defaultdict(list)
        for task in found:
            by_id[task.task_id].append(task)
        tasks, own, copies = [], dict(self._own), 0
        for same_id in by_id.values():
            for task in same_id if own else ():
                own.pop(task.ref, None)
            if len(same_id) == 1:
                tasks += same_id
                continue
            groups = _copies_together(same_id)
            latest = [max(group, key=_how_far) for group in groups]
            for group, task_id in zip(groups, _unique_ids(latest), strict=True):
                own |= {task.ref: task_id for task in group if task_id != task.task_id}
            copies += len(same_id) - len(latest)
            tasks += latest
        self._own, self.copies = own, copies
        return list(map(self.named, tasks)) if own else tasks

    def of(self, ref: TaskRef, stored_id: str) -> str:
        return self._own.get(ref, stored_id)

    def named(self, task: Summary) -> Summary:
        """The task under the id that `each_once` last gave it."""
        own = self._own.get(task.ref) if self._own and not task.shared_id else None
        return replace(task, task_id=own, shared_id=task.task_id) if own else task


def blind_id(task_id: str) -> str:
    """An id that is no UUID may be a folder's name, and say what ran in it."""
    if UUID.fullmatch(task_id):
        return task_id
    shown = content_id(task_id)
    _real_ids[shown] = task_id
    return shown


def real_id(shown: str) -> str:
    """The id that a source or a review knows a task by, whether or not it was blinded."""
    return _real_ids.get(shown, shown)


def _copies_together(same_id: list[Summary]) -> list[list[Summary]]:
    """Each group is in the order of the sources, so that the first wins among equals."""
    groups: list[list[Summary]] = []
    for task in sorted(same_id, key=lambda task: task.ref):
        group = next((group for group in groups if _is_a_copy(task, group[0])), None)
        if group:
            group.append(task)
        else:
            groups.append([task])
    return groups


def _is_a_copy(one: Summary, other: Summary) -> bool:
    """What is not known of either, perhaps because it is damaged, tells nothing."""
    pairs = zip(one.distinctions, other.distinctions, strict=True)
    return not any(mine and theirs and mine != theirs for mine, theirs in pairs)


def _unique_ids(tasks: list[Summary]) -> tuple[str, ...]:
    """The first kind of id in which they all differ."""
    kinds = list(zip(*((task.task_id, *task.own_ids) for task in tasks), strict=False))
    return next((ids for ids in kinds if len(set(ids)) == len(tasks)), kinds[-1])


def _how_far(task: Summary) -> tuple[bool, int, float, bool, int]:
    """A copy that has had other ids was made from the rest, as by an evaluator that adds scores."""
    records = (task.proposals or 0) + (task.votes or 0) + (task.analyses or 0)
    complete, failed = task.state == "complete", task.state == "failed"
    return complete, records, instant(task.last_write), failed, len(task.other_ids)
