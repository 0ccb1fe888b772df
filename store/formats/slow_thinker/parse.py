"""From stored values to a `Trace`. Never raises: what is wrong becomes a problem."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.formats.slow_thinker import models
from slowtui.store.formats.slow_thinker.rules import instant, normal_id
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, Problem, StoredTask
from slowtui.store.formats.slow_thinker.trace import Trace

R = TypeVar("R", bound=models.Record)
A = TypeVar("A", bound=models.Answer)


def parse_trace(stored: StoredTask) -> Trace:
    problems = list(stored.problems)

    def single(model: type[R], part: str) -> R | None:
        value = getattr(stored, part)
        return None if value is None else _parse(model, value, part, part, problems)

    task = single(models.Task, "task") or models.Task.model_validate({})
    prompt = single(models.Prompt, "prompt")
    configuration = single(models.Configuration, "configuration")
    proposals = _parse_all(models.Proposal, stored, "proposals", problems)
    votes = _parse_all(models.Vote, stored, "votes", problems)
    plan = single(models.Plan, "plan")
    analyses = _parse_all(models.Analysis, stored, "analyses", problems)
    return Trace(
        stored,
        task,
        prompt,
        configuration,
        tuple(sorted(proposals, key=lambda p: (p.round_number, p.agent))),
        tuple(sorted(votes, key=lambda vote: vote.agent)),
        plan,
        tuple(sorted(analyses, key=lambda a: (-instant(a.created_at), a.id))),
        tuple(problems),
    )


def explain(error: ValidationError) -> str:
    """What is wrong, without echoing the record."""
    details = error.errors(include_url=False, include_input=False)
    more = f" (and {len(details) - 3} more)" if len(details) > 3 else ""
    return "; ".join(map(_explain_one, details[:3])) + more


def _explain_one(detail: Mapping[str, Any]) -> str:
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in detail["loc"])
    match detail["type"]:
        case "missing":
            complaint = "is missing"
        case "tuple_type" | "list_type":
            complaint = "should be a list"
        case _:
            complaint = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{path.lstrip('.') or 'the record'} {complaint}"


def _parse(model: type[R], value: Any, part: str, where: str, problems: list[Problem]) -> R | None:
    """A wrong optional field costs that field; a wrong required one costs the record."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        message = explain(error)
        wrong = {detail["loc"][:1] for detail in error.errors(include_input=False)}
    if not isinstance(value, dict):
        problems.append(Problem("damage", where, message, None, value))
        return None
    record_id = normal_id(value.get(ID_FIELDS[part])) or None
    problems.append(Problem("damage", where, message, record_id, value))
    try:
        rest = model.model_validate({k: v for k, v in value.items() if (k,) not in wrong})
    except ValidationError:
        return None
    return rest.model_copy(update={"stored": value})


def _parse_all(model: type[A], stored: StoredTask, part: str, problems: list[Problem]) -> list[A]:
    values = stored.records(part)
    if len(values) > MAX_RECORDS:
        message = f"{len(values):,} records are more than the limit of {MAX_RECORDS:,}"
        problems.append(Problem("damage", part, message))
        return []
    records: dict[str, A] = {}
    for number, value in enumerate(values, 1):
        where = f"{model.__name__.lower()} {number} of {len(values)}"
        record = _parse(model, value, part, where, problems)
        if record and records.setdefault(record.id, record) is not record:
            problems.append(Problem("damage", where, "repeats an earlier id", record.id, value))
    return list(records.values())
