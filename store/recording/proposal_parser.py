"""The proposal parser: from a model's answer to a proposal's content."""

import re
import uuid
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel, Field, ValidationError

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.base.limits import MAX_STEPS
from slowtui.store.base.validation import explain
from slowtui.store.formats.slow_thinker.records import Id, Ids, Text, at_most

_CODE_FENCE = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL | re.IGNORECASE)


@runtime_checkable
class ModelMessage(Protocol):
    """What the recorder reads of LangChain's `AIMessage`."""

    @property
    def content(self) -> Any: ...
    @property
    def usage_metadata(self) -> Mapping[str, Any] | None: ...
    @property
    def response_metadata(self) -> Mapping[str, Any]: ...


Said = str | Sequence[str | Mapping[str, Any]] | ModelMessage
"""Text, a message, or its `content`, which for a reasoning model is a list of blocks."""
Answer = Said | Mapping[str, Any] | BaseModel


class _ProposedStep(BaseModel):
    step_id: Id
    title: Text
    description: Text
    dependencies: Ids | None = None


class _ProposedPlan(BaseModel):
    steps: Annotated[list[_ProposedStep], Field(fail_fast=True), at_most(MAX_STEPS)]
    estimated_complexity: Text | None = None
    success_metrics: Text | None = None


class ParsedProposal(NamedTuple):
    content: Json
    notices: list[str]


def text_of(answer: Answer) -> str | None:
    """What the model said, without its reasoning or tool calls. None for a structured answer."""
    content = answer.content if isinstance(answer, ModelMessage) else answer
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple) or not all(map(_is_block, content)):
        return None
    return "".join(map(_block_text, content))


def parse_proposal(answer: Answer) -> ParsedProposal:
    """Validate an answer, replace its step labels with UUIDs and rewrite its dependencies.

    Unknown and self references are dropped, each with a notice. Cycles and unknown fields are
    kept. Raises RefusedError for an answer of the wrong shape, or with a label used twice.
    """
    try:
        given = _as_data(answer)
        steps = _ProposedPlan.model_validate(given).steps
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


def _as_data(answer: Answer) -> Any:
    text = text_of(answer)
    if text is None:
        return answer.model_dump(mode="json") if isinstance(answer, BaseModel) else answer
    if not text.strip():
        raise RefusedError("it has no text")
    fenced = _CODE_FENCE.fullmatch(text)
    return jsontext.decode(fenced[1] if fenced else text)


def _is_block(block: Any) -> bool:
    return isinstance(block, str) or (isinstance(block, Mapping) and "type" in block)


def _block_text(block: Any) -> str:
    if isinstance(block, str):
        return block
    return jsontext.as_text(block.get("text")) if block["type"] == "text" else ""
