"""The records of the reference, as pydantic validates them.

Only fields whose shape the reference fixes are typed, and only those come out. Steps are
validated apart from their proposal, with no call back into Python, because there are so many.
"""

import math
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Required

from pydantic import (
    BeforeValidator,
    Field,
    GetPydanticSchema,
    PlainValidator,
    Strict,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import core_schema
from typing_extensions import TypedDict

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.limits import MAX_RECORDS, MAX_SECONDS, MAX_STEPS, MAX_TOKENS
from slowtui.store.base.times import parse_time
from slowtui.store.base.validation import explain


def _time(value: Any) -> datetime:
    time = parse_time(value)
    if time is None:
        raise ValueError(f"should be an ISO 8601 time, not {as_text(value)[:40]!r}")
    return time


def _id(value: Any) -> str:
    if type(value) not in (str, int) or value == "":
        raise ValueError("should be an id")
    return normal_id(value)


def _not_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _object(value: Any) -> None:
    if not isinstance(value, dict):
        raise ValueError("should be an object")


def at_most(limit: int) -> BeforeValidator:
    """A limit on a list that is checked before its items are, unlike pydantic's `max_length`."""

    def check(value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) > limit:
            raise ValueError(f"is longer than the limit of {limit:,}")
        return value

    return BeforeValidator(check)


_TEXT_OR_NUMBER = core_schema.union_schema(
    [core_schema.str_schema(strict=True), core_schema.int_schema(strict=True)],
    mode="left_to_right",
    custom_error_type="id",
    custom_error_message="should be an id",
)

Text = Annotated[str, Strict()]
Id = Annotated[str, PlainValidator(_id)]
Ids = Annotated[list[Id], Field(fail_fast=True), at_most(MAX_RECORDS)]
StepId = Annotated[str | int, GetPydanticSchema(lambda *_: _TEXT_OR_NUMBER)]
Time = Annotated[datetime, PlainValidator(_time)]
Count = Annotated[int, Field(ge=0, le=MAX_TOKENS), BeforeValidator(_not_bool)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS), BeforeValidator(_not_bool)]


class PromptRecord(TypedDict, total=False):
    prompt_key: Id | None
    initial_prompt: Text | None
    created_at: Time | None


class ConfigurationRecord(TypedDict, total=False):
    configuration_key: Id | None
    created_at: Time | None


class TaskRecord(TypedDict, total=False):
    task_id: Id | None
    prompt_key: Id | None
    configuration_key: Id | None
    created_at: Time | None
    updated_at: Time | None


class CallInfo(TypedDict, total=False):
    input_tokens: Count | None
    output_tokens: Count | None
    total_tokens: Count | None
    reasoning_tokens: Count | None
    cached_input_tokens: Count | None
    cache_write_tokens: Count | None
    duration_seconds: Seconds | None
    started_at: Time | None
    finished_at: Time | None
    # These two are slowtui's own, written by `call_info`.
    cache_write_1h_tokens: Count | None
    service_tier: Any


class AnalystCall(CallInfo, total=False):
    call: Text | None


class ProposalRecord(TypedDict, total=False):
    proposal_id: Required[Id]
    task_id: Id | None
    proposing_agent_id: Required[Id]
    round_number: Required[Count]
    proposal_content: Annotated[None, PlainValidator(_object)]
    source_proposal_ids: Ids | None
    llm_call_info: CallInfo | None
    timestamp: Time | None


class VoteRecord(TypedDict, total=False):
    vote_id: Required[Id]
    task_id: Id | None
    voting_agent_id: Required[Id]
    justification: Text | None
    llm_call_info: CallInfo | None
    timestamp: Time | None


class PlanRecord(TypedDict, total=False):
    plan_id: Id | None
    task_id: Id | None
    created_at: Time | None


class AnalysisRecord(TypedDict, total=False):
    analysis_id: Required[Id]
    task_id: Id | None
    llm_calls: Annotated[list[AnalystCall], Field(fail_fast=True), at_most(MAX_RECORDS)] | None
    created_at: Time | None


class StepRecord(TypedDict, total=False):
    step_id: Required[StepId]
    title: Text | None
    description: Text | None
    dependencies: Annotated[list[StepId], Field(fail_fast=True, max_length=MAX_RECORDS)] | None


class StepsRecord(TypedDict, total=False):
    """The steps of a plan, or of a proposal's content."""

    steps: Annotated[list[StepRecord], Field(fail_fast=True), at_most(MAX_STEPS)] | None


class ProposalStepsRecord(TypedDict):
    proposal_content: StepsRecord


SHAPES: dict[str, type] = {
    "prompt": PromptRecord,
    "configuration": ConfigurationRecord,
    "task": TaskRecord,
    "proposals": ProposalRecord,
    "votes": VoteRecord,
    "plan": PlanRecord,
    "analyses": AnalysisRecord,
}
# A shallow reading leaves the content out, so its absence alone does not spoil a proposal.
_SPOILS_THE_RECORD = ("proposal_content",)


def validate(shape: type, record: Any) -> tuple[Any, str | None]:
    """A record's typed fields, and what is wrong with it. This never raises.

    A wrong optional field costs that field. A wrong required one costs the record, and the
    fields are then None.
    """
    validator = _adapter(shape).validator
    try:
        return validator.validate_python(record), None
    except ValidationError:
        record = _without_absent(record)
    try:
        return validator.validate_python(record), None
    except ValidationError as error:
        complaint = explain(error)
        wrong = {detail["loc"][:1] for detail in error.errors(include_input=False)}
    if not isinstance(record, dict) or _SPOILS_THE_RECORD in wrong:
        return None, complaint
    try:
        rest = {name: value for name, value in record.items() if (name,) not in wrong}
        return validator.validate_python(rest), complaint
    except ValidationError:
        return None, complaint


def complaint_about(part: str, record: Any) -> str | None:
    """The first thing wrong with a record that is about to be stored, its steps included."""
    steps = {"proposals": ProposalStepsRecord, "plan": StepsRecord}.get(part)
    return validate(SHAPES[part], record)[1] or (validate(steps, record)[1] if steps else None)


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _without_absent(value: Any) -> Any:
    """The record without its nulls and NaNs, which mean that a field is absent."""
    if isinstance(value, list) and len(value) <= MAX_RECORDS:
        return [_without_absent(item) for item in value]
    if isinstance(value, dict):
        return {name: _without_absent(item) for name, item in value.items() if not _is_absent(item)}
    return value


def _is_absent(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))
