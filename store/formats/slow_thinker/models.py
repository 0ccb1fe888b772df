"""The records of the reference, validated.

Only fields whose shape the reference fixes are typed. Every other field is kept in `extra`,
and `stored` is the record as it was read, so nothing depends on a round trip through pydantic.
"""

import math
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import zip_longest
from typing import Annotated, Any, ClassVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from slowtui.store.base.jsontext import as_text, pretty
from slowtui.store.base.limits import MAX_RECORDS, MAX_SECONDS, MAX_STEPS, MAX_TOKENS
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.rules import Agent, Llm
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, Json


def _text(value: Any) -> str:
    # pydantic's own `str` may reject the lone surrogates that cut-off answers end in.
    if not isinstance(value, str):
        raise ValueError("should be text")
    return value


def _id(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        raise ValueError("should be an id")
    return rules.normal_id(value)


def _time(value: Any) -> datetime:
    time = rules.parse_time(value)
    if time is None:
        raise ValueError(f"should be an ISO 8601 time, not {as_text(value)[:40]!r}")
    return time


def _absent(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _not_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def at_most(limit: int) -> BeforeValidator:
    """Checked before the items are, which pydantic's `max_length` is not."""

    def check(value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) > limit:
            raise ValueError(f"is longer than the limit of {limit:,}")
        return value

    return BeforeValidator(check)


Text = Annotated[str, PlainValidator(_text)]
Id = Annotated[str, PlainValidator(_id)]
Ids = Annotated[tuple[Id, ...], Field(fail_fast=True), at_most(MAX_RECORDS)]
Time = Annotated[datetime, PlainValidator(_time)]
Count = Annotated[int, Field(ge=0, le=MAX_TOKENS), BeforeValidator(_not_bool)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS), BeforeValidator(_not_bool)]
UsedLlm = Annotated[Llm, PlainValidator(Llm.of)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    stored: Any = Field(default=None, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _keep_stored(cls, data: Any) -> Any:
        """Null means absent, as it does in a database column. So does NaN, as pandas writes it."""
        if not isinstance(data, dict):
            raise ValueError("should be an object")
        known = cls.__pydantic_fields__
        given = {
            name: value for name, value in data.items() if name in known and not _absent(value)
        }
        return given | {"stored": data}

    @property
    def extra(self) -> Json:
        """The fields that this version does not know."""
        known = type(self).model_fields.keys() - {"stored"}
        return {name: value for name, value in self.stored.items() if name not in known}


class Prompt(Record):
    prompt_key: Id | None = None
    name: Any = None
    about: Any = None
    initial_prompt: Text = ""
    input_elements: Any = None
    created_at: Time | None = None


class Configuration(Record):
    configuration_key: Id | None = None
    created_at: Time | None = None

    @cached_property
    def settings(self) -> Json:
        return rules.settings_of(self.stored)

    @property
    def label(self) -> str:
        return as_text(self.settings.get("label"))


class Task(Record):
    task_id: Id | None = None
    prompt_key: Id | None = None
    configuration_key: Id | None = None
    status: Any = None
    package_version: Any = None
    executor_version: Any = None
    trace_version: Any = None
    base_files: Any = None
    final_output: Any = None
    evaluation_summary: Any = None
    created_at: Time | None = None
    updated_at: Time | None = None


class CallInfo(Record):
    TOKEN_FIELDS: ClassVar = (
        "input_tokens",
        "output_tokens",
        "total_tokens",
        "reasoning_tokens",
        "cached_input_tokens",
        "cache_write_tokens",
    )

    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None
    reasoning_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    duration_seconds: Seconds | None = None
    started_at: Time | None = None
    finished_at: Time | None = None


class AnalystCall(CallInfo):
    call: Text = ""
    raw_llm_prompt_text: Any = None
    raw_llm_response_text: Any = None


class Step(Record):
    step_id: Id
    title: Text = ""
    description: Text = ""
    dependencies: Ids = ()

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}"


Steps = Annotated[tuple[Step, ...], Field(fail_fast=True), at_most(MAX_STEPS)]


class ProposalContent(Record):
    steps: Steps = ()
    estimated_complexity: Any = None
    success_metrics: Any = None
    notes: Any = None


@dataclass(frozen=True, slots=True)
class Exchange:
    """What a model was sent and what it answered. None where that was not recorded."""

    label: str
    prompt: str | None
    response: str | None

    @staticmethod
    def of(label: str, *sides: Any) -> "Exchange":
        prompt, response = (s if s is None or isinstance(s, str) else pretty(s) for s in sides)
        return Exchange(label, prompt, response)


class Answer(Record):
    """A record that a model produced."""

    task_id: Id | None = None
    llm_used: UsedLlm = Llm()
    raw_llm_prompt_text: Any = Field(default=None, repr=False)
    raw_llm_response_text: Any = Field(default=None, repr=False)

    @property
    def id(self) -> str:
        raise NotImplementedError

    @property
    def exchanges(self) -> list[Exchange]:
        return [Exchange.of("", self.raw_llm_prompt_text, self.raw_llm_response_text)]


class Proposal(Answer):
    proposal_id: Id
    proposing_agent_id: Id
    round_number: Count
    proposal_content: ProposalContent
    source_proposal_ids: Ids = ()
    llm_call_info: CallInfo | None = None
    timestamp: Time | None = None

    @property
    def id(self) -> str:
        return self.proposal_id

    @property
    def agent(self) -> Agent:
        return Agent.of(self.proposing_agent_id)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.proposal_content.steps

    @property
    def name(self) -> str:
        return f"{self.agent.name()}, round {self.round_number}"


class Vote(Answer):
    vote_id: Id
    voting_agent_id: Id
    voted_proposal_id: Annotated[str, PlainValidator(rules.normal_id)] = ""
    justification: Text = ""
    llm_call_info: CallInfo | None = None
    timestamp: Time | None = None

    @property
    def id(self) -> str:
        return self.vote_id

    @property
    def agent(self) -> Agent:
        return Agent.of(self.voting_agent_id)

    @property
    def name(self) -> str:
        return self.agent.name("voter")


class Plan(Record):
    plan_id: Id | None = None
    task_id: Id | None = None
    plan_type: Any = None
    steps: Steps | None = None
    selection_metadata: Any = None
    created_at: Time | None = None


class Analysis(Answer):
    analysis_id: Id
    package_version: Any = None
    analyst_version: Any = None
    content: Any = None
    llm_calls: Annotated[tuple[AnalystCall, ...], Field(fail_fast=True), at_most(MAX_RECORDS)] = ()
    created_at: Time | None = None

    @property
    def id(self) -> str:
        return self.analysis_id

    @property
    def name(self) -> str:
        return "analysis"

    @property
    def exchanges(self) -> list[Exchange]:
        """They may sit inside each call, be a list, or be one text."""
        inside = [
            Exchange.of(call.call, call.raw_llm_prompt_text, call.raw_llm_response_text)
            for call in self.llm_calls
            if any(call.stored.get(name) is not None for name in RAW_FIELDS)
        ]
        sides = [getattr(self, name) for name in RAW_FIELDS]
        pairs = list(zip_longest(*(side if isinstance(side, list) else [side] for side in sides)))
        pairs = [pair for pair in pairs if pair != (None, None)]
        labels = [call.call for call in self.llm_calls]
        if len(labels) != len(pairs):
            labels = [""] * len(pairs)
        beside = [Exchange.of(label, *pair) for label, pair in zip(labels, pairs, strict=True)]
        return inside + beside or [Exchange("", None, None)]
