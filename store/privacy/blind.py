"""Blind mode: a task without what would tell a reviewer which configuration made it.

What is shown is built anew from the parts that are named here and in `blind_run`. So whatever is
added to a summary or a run later stays hidden, until someone decides that it is safe.
"""

from functools import cache, lru_cache
from hashlib import blake2b

from slowtui.store.catalog.fields import Field
from slowtui.store.model.head import Format, State
from slowtui.store.model.identity import blind_id
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Checks, Summary
from slowtui.store.privacy.redaction import Redactor

HIDDEN = "Hidden in blind mode."

_VISIBLE_FIELDS = {
    *("status", "prompt", "format", "answer", "correct", "unanswered"),
    *("analyses", "margin", "steps", "overlap", "problems"),
}
_STATUSES: dict[State, str] = {
    "complete": "completed",
    "failed": "failed",
    "unfinished": "unfinished",
}


def is_visible(field: Field) -> bool:
    return field.from_review or field.name in _VISIBLE_FIELDS


def blind_summary(task: Summary) -> Summary:
    """Times go too, since the runs of one configuration are usually made together."""
    return Summary(
        key=task.key,
        origin=task.origin,
        stamp=task.stamp,
        filled=task.filled,
        torn=task.torn,
        damaged=task.damaged,
        format=blind_format(task.format),
        task_id=blind_id(task.task_id),
        status=blind_status(task.state),
        state=task.state,
        prompt_key=task.prompt_key,
        prompt_name=task.prompt_name,
        answer=_blind_answer(task),
        correct=task.correct,
        unanswered=task.unanswered,
        proposals=task.proposals,
        analyses=task.analyses,
        margin=task.margin,
        tie=task.tie,
        checks=_blind_checks(task),
        values={"overlap": task.values.get("overlap")},
        review=task.review,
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
    """A place in an order that follows nothing about a run, and is the same tomorrow."""
    digest = blake2b(ascii(names).encode(), digest_size=7).digest()
    return int.from_bytes(digest)
