"""The proposal parser: from a model's answer to a proposal's content."""

import uuid
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.base.limits import MAX_STEPS
from slowtui.store.base.validation import explain
from slowtui.store.formats.slow_thinker.records import Id, Ids, Text, at_most


class _Step(BaseModel):
    step_id: Id
    title: Text
    description: Text
    dependencies: Ids | None = None


class _Answer(BaseModel):
    steps: Annotated[list[_Step], Field(fail_fast=True), at_most(MAX_STEPS)]
    estimated_complexity: Text | None = None
    success_metrics: Text | None = None


class ParsedProposal(NamedTuple):
    content: Json
    notices: list[str]


def parse_proposal(answer: str | Mapping[str, Any]) -> ParsedProposal:
    """Validate an answer, replace its step labels with UUIDs and rewrite its dependencies.

    Unknown and self references are dropped, each with a notice. Cycles and unknown fields are
    kept. Raises RefusedError for an answer of the wrong shape, or with a label used twice.
    """
    try:
        given = jsontext.decode(answer) if isinstance(answer, str) else answer
        steps = _Answer.model_validate(given).steps
    except (ValidationError, RefusedError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise RefusedError(f"The answer is not a proposal: {reason}") from None
    ids: dict[str, str] = {}
    for step in steps:
        if step.step_id in ids:
            raise RefusedError(f"The answer gives two steps the label {step.step_id!r}")
        ids[step.step_id] = str(uuid.uuid4())

    notices, rewritten = [], []
    for step, fields in zip(steps, given["steps"], strict=True):
        dependencies = []
        for label in dict.fromkeys(step.dependencies or ()):
            if label in ids and label != step.step_id:
                dependencies.append(ids[label])
            else:
                target = "itself" if label in ids else f"the unknown step {label!r}"
                notices.append(f"Dropped the dependency of step {step.step_id!r} on {target}")
        rewritten.append({**fields, "step_id": ids[step.step_id], "dependencies": dependencies})
    return ParsedProposal({**given, "steps": rewritten}, notices)
