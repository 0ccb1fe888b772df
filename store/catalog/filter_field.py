"""A filter as a field, so that it can be a metric, a group or a column: yes, no or unknown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import Filter, FilterError
from slowtui.store.model.summary import Summary

Outcome = Callable[[Summary], bool | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class FilterField(Field):
    """What a term means depends on all the tasks, so `with_outcomes` has to fill it in."""

    filter: Filter

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset[str]().union(*(field.needs for field in self.filter.fields))

    @cached_property
    def is_stored(self) -> bool:
        return False


def as_field(filter: Filter) -> FilterField:
    """Words alone are refused, since a misspelt field would pass for one."""
    if not filter.fields:
        raise FilterError("Give a filter with a key, such as cost>1 or says:/I agree/")
    return FilterField(
        filter.text,
        "boolean",
        "Whether the task passes this filter",
        of_task=lambda task: task.values.get(_key(filter)),
        grows=any(field.grows for field in filter.fields),
        blind=all(field.blind for field in filter.fields),
        filter=filter,
    )


def filters_among(fields: Iterable[Field]) -> list[Filter]:
    return [field.filter for field in fields if isinstance(field, FilterField)]


def with_outcomes(tasks: list[Summary], filters: Iterable[Filter]) -> list[Summary]:
    outcomes = {_key(filter): _outcome(filter, tasks) for filter in filters}
    if not outcomes:
        return tasks
    return [
        replace(task, values={**task.values, **{key: of(task) for key, of in outcomes.items()}})
        for task in tasks
    ]


def _key(filter: Filter) -> str:
    """No field's name and no stored path is like it."""
    return f"passes {filter.text}"


def _outcome(filter: Filter, tasks: Sequence[Summary]) -> Outcome:
    """A term that is unknown leaves the whole unknown, unless the other terms settle it."""
    if not filter.parts:
        passing, can_tell = set(map(id, filter.apply(tasks))), filter.can_tell(tasks)
        return lambda task: id(task) in passing if can_tell(task) else None
    clauses = [[(minus, _outcome(part, tasks)) for minus, part in parts] for parts in filter.parts]

    def holds(clause: Sequence[tuple[bool, Outcome]], task: Summary) -> bool | None:
        terms = [None if (told := of(task)) is None else told != minus for minus, of in clause]
        return True if True in terms else None if None in terms else False

    def outcome(task: Summary) -> bool | None:
        held = [holds(clause, task) for clause in clauses]
        return False if False in held else None if None in held else True

    return outcome
