"""A run with its credentials masked: the one step that every export takes before it is written.

Masking comes before rendering, which would escape a credential or cut it short, and so hide it
from the rules.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any, TypeVar

from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.model.head import title_of
from slowtui.store.model.records import Section
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.privacy.credentials import suspicion_of
from slowtui.store.privacy.masking import Masker
from slowtui.store.transfer.copy import stored_task

T = TypeVar("T")

_PLACES_NAMED = 12


def masker_for(runs: Iterable[Run]) -> Masker:
    """A masker that has seen all the runs, and so knows a credential even where it has no name."""
    masker = Masker()
    for run in runs:
        masker.spare([run.task_id, run.head.prompt_key, run.head.configuration_key])
        masker.value(_records(run))
    masker.places.clear()
    return masker


def masked_run(run: Run, masker: Masker) -> tuple[Run, list[str]]:
    """The run, which must be sound, and the paths of what was masked in it."""
    masker.places.clear()
    records = masker.value(_records(run))
    places = list(dict.fromkeys(masker.places))
    if run.format.name == SLOW_THINKER.name:
        return interpret(replace(stored_task(run), **records)), places

    masker.places.clear()
    copy = masked_copy(run, masker)
    if title := _title_of_masked_statement(run, masker):
        copy = replace(copy, head=copy.head._replace(title=title))
    return copy, places or list(dict.fromkeys(masker.places))


def masked_copy(value: T, masker: Masker) -> T:
    """A masked copy of anything made of dataclasses, named tuples and JSON values."""
    copy: T = _Copier(masker).copy(value)
    return copy


def masking_notices(places: Sequence[str]) -> list[str]:
    """A notice of where credentials were masked, if any were. Like places are named once."""
    if len(places) > _PLACES_NAMED:
        places = [re.sub(r"\[[0-9]+\]", "[*]", place) for place in places]
    return [f"credentials masked in {', '.join(dict.fromkeys(places))}"] if places else []


def _records(run: Run) -> Json:
    """In a format that keeps a run in one record, the other parts only repeat that one."""
    records = run.records()
    if run.format.name == SLOW_THINKER.name:
        return records
    return {"prompt": records["prompt"], "task": records["task"]}


def _title_of_masked_statement(run: Run, masker: Masker) -> str | None:
    """A title that was cut from the statement may end in the first half of a credential."""
    statement = " ".join(run.prompt.statement.split()) if run.prompt else ""
    start = statement.find(run.head.title)
    if start < 0 or title_of(statement[start:]) != run.head.title:
        return None
    return title_of(masker.text(statement[start:]))


class _Copier:
    """Copies what cannot be worked out again from masked records, text by text.

    It follows the model's own structure, so a new field or format needs no change here.
    """

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._copies: dict[int, tuple[object, object]] = {}

    def copy(self, value: Any, path: str = "") -> Any:
        if isinstance(value, Enum | Summary):  # a summary is a link to a run, and is not written
            return value
        if isinstance(value, Section):
            masked = self._masker.value(value.value, value.title, suspicion_of(value.title))
            return value._replace(title=self._masker.text(value.title), value=masked)
        if isinstance(value, str | Mapping):
            return self._masker.value(value, path)
        if isinstance(value, list | tuple) or (is_dataclass(value) and not isinstance(value, type)):
            # Records are compared by identity, and may share a list, so each is copied once.
            if id(value) not in self._copies:
                self._copies[id(value)] = value, self._with_copied_parts(value, path)
            return self._copies[id(value)][1]
        return self._lazy(value, path) if callable(value) else value

    def _with_copied_parts(self, value: Any, path: str) -> Any:
        if hasattr(value, "_fields"):
            named = zip(value._fields, value, strict=True)
            return type(value)(*(self.copy(item, name) for name, item in named))
        if isinstance(value, list | tuple):
            return type(value)(self.copy(item, path) for item in value)
        names = [field.name for field in fields(value) if field.init]
        return replace(value, **{name: self.copy(getattr(value, name), name) for name in names})

    def _lazy(self, read: Callable[..., Any], path: str) -> Callable[..., Any]:
        def masked(*arguments: Any) -> Any:
            result = read(*arguments)
            is_generator = hasattr(result, "__next__")
            return self.copy(list(result) if is_generator else result, path)

        return masked
