"""Blind mode: a task without what would tell a reviewer which configuration made it.

What is shown is built anew from the parts that are named here and in `blind_run`. So whatever is
added to a summary or a run later stays hidden, until someone decides that it is safe.
"""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import FilterError
from slowtui.store.model.head import Format
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

HIDDEN = "Hidden in blind mode."
SOURCE_HIDDEN = "A source is not answering. Blind mode hides which, and why."

_VISIBLE_FIELDS = {
    *("status", "prompt", "format", "answer", "correct"),
    *("analyses", "margin", "steps", "overlap", "problems"),
}


def is_visible(field: Field) -> bool:
    return field.from_review or field.name in _VISIBLE_FIELDS


def require_visible(fields: Iterable[Field]) -> None:
    for field in fields:
        if not is_visible(field):
            raise FilterError(f"Blind mode hides {field.name}")


def blind_summary(task: Summary) -> Summary:
    """Times go too, since the runs of one configuration are usually made together."""
    return Summary(
        key=task.key,
        origin=task.origin,
        stamp=task.stamp,
        filled=task.filled,
        torn=task.torn,
        format=blind_format(task.format),
        task_id=task.task_id,
        status=task.status,
        state=task.state,
        prompt_key=task.prompt_key,
        prompt_name=task.prompt_name,
        answer=task.answer,
        correct=task.correct,
        analyses=task.analyses,
        margin=task.margin,
        tie=task.tie,
        checks=task.checks,
        values={"overlap": task.values.get("overlap")},
        review=task.review,
        created_at=None,
        configuration_key="",
        label="",
        shuffled=shuffled(task.task_id),
    )


@cache
def blind_format(format_: Format) -> Format:
    return format_._replace(has_usage=False, blind=True)


def blind_problem(problem: Problem, where: str) -> Problem:
    """Its words may quote a record or name a file, so only its kind and its place stay."""
    return Problem(problem.kind, where, HIDDEN, problem.place)


def shuffled(*names: str) -> int:
    """A place in an order that follows nothing about a run, and is the same tomorrow."""
    digest = blake2b(ascii(names).encode(), digest_size=7).digest()
    return int.from_bytes(digest)
