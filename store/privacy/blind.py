"""Blind mode: a task without what would tell a reviewer which configuration made it.

What is shown is built anew, from the fields that are declared `blind` and the parts that
`blind_run` names. So whatever is added later stays hidden, until someone decides that it is safe.
"""

from functools import cache, lru_cache
from hashlib import blake2b

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.model.head import Format, State
from slowtui.store.model.identity import blind_id
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Checks, Summary
from slowtui.store.privacy.redaction import Redactor

HIDDEN = "Hidden in blind mode."

_VISIBLE = [field for field in FIELDS.values() if field.blind and not field.from_review]
_ATTRIBUTES = [field.attribute for field in _VISIBLE if field.attribute]
_VALUES = [field.name for field in _VISIBLE if field.of_run]
_STATUSES: dict[State, str] = {
    "complete": "completed",
    "failed": "failed",
    "unfinished": "unfinished",
}


def blind_summary(task: Summary) -> Summary:
    """Times go too, since the tasks of one configuration are usually made together."""
    visible = {name: getattr(task, name) for name in _ATTRIBUTES}
    visible |= {"status": blind_status(task.state), "answer": _blind_answer(task)}
    return Summary(
        **visible,
        values={name: task.values[name] for name in _VALUES if name in task.values},
        format=blind_format(task.format),
        task_id=blind_id(task.task_id),
        checks=_blind_checks(task),
        review=task.review,
        key=task.key,
        origin=task.origin,
        stamp=task.stamp,
        filled=task.filled,
        torn=task.torn,
        damaged=task.damaged,
        created_at=None,
        configuration_key="",
        label="",
        shuffled=shuffled(task.task_id),
    )


def blind_status(state: State) -> str:
    """A stored status is free text, such as "waiting for o3"."""
    return _STATUSES[state]


@cache
def blind_format(format_: Format) -> Format:
    return format_._replace(has_usage=False, blind=True)


def blind_problem(problem: Problem, where: str) -> Problem:
    """Its words may quote a record or name a file, so only its kind and its place stay."""
    return Problem(problem.kind, where, HIDDEN, problem.place)


def _blind_checks(task: Summary) -> Checks | None:
    """Some notes arise with one provider, or in a mixed council. Only a failure's is counted."""
    return task.checks and task.checks._replace(notes=int(task.state == "failed"))


def _blind_answer(task: Summary) -> str:
    if len(task.answer) < 2 or not any(map(str.isalpha, task.answer)):
        return task.answer
    return _redacted(task.answer, task.models or (), task.label, task.prompt_name)


@lru_cache(100_000)
def _redacted(answer: str, models: tuple[str, ...], label: str, prompt: str) -> str:
    return Redactor(models, label=label, prompt=prompt).text(answer)


def shuffled(*names: str) -> int:
    """A place in an order that follows nothing about a task, and is the same tomorrow."""
    digest = blake2b(ascii(names).encode(), digest_size=7).digest()
    return int.from_bytes(digest)
