"""Calls to a model, the tokens that they took, and sums over them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.model.agent import UNRECORDED_LLM, Agent, Llm

if TYPE_CHECKING:
    from slowtui.store.model.records import Section

Role = Literal["agent", "voter", "analyst"]


class Tokens(NamedTuple):
    """Counts as they were reported, with None for each that was not.

    Cached and written tokens are part of `input`. Reasoning is usually part of `output`.
    """

    input: int | None = None
    output: int | None = None
    total: int | None = None
    reasoning: int | None = None
    cached: int | None = None
    written: int | None = None
    written_for_an_hour: int | None = None
    """The part of `written` that went to the one-hour cache, which has its own price."""


_UNREPORTED = Tokens()


class Call(NamedTuple):
    """A record that cannot be read was a call too: one with no `record_id` and no figures."""

    record_id: str
    role: Role
    stage: str
    round: int | None = None
    agent: Agent | None = None
    llm: Llm = UNRECORDED_LLM
    tokens: Tokens = _UNREPORTED
    seconds: float | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    saved_at: datetime | None = None
    service_tier: str | None = None
    """The tier that served it, where the call itself says."""
    position: int = 0
    """Its position among its record's calls, counted from 0."""
    describe: Callable[[], Sequence["Section"]] = tuple

    @property
    def caller(self) -> str:
        if self.agent is not None:
            return self.agent.name(self.role)
        return "analyst" if self.record_id else "unknown"


class Totals(NamedTuple):
    """A figure is None where no call reported it. Totals of different runs can be added up."""

    calls: int | None = 0
    """None where the format records no calls."""
    tokens: int | None = None
    cost: float | None = None
    summed_seconds: float | None = None
    wall_seconds: float | None = None
    input: int | None = None
    output: int | None = None
    reasoning: int | None = None
    cached: int | None = None
    written: int | None = None
    # How many calls are missing from each of the figures above.
    unreported: int = 0
    unpriced: int = 0
    untimed: int = 0
    without_input: int = 0
    without_output: int = 0
    without_reasoning: int = 0
    without_cached: int = 0
    without_written: int = 0
    reasoning_apart: int = 0
    """How many calls reported their reasoning outside their output."""

    def as_json(self) -> Json:
        return {
            "calls": self.calls,
            "total_tokens": self.tokens,
            "unreported_calls": self.unreported,
            "cost_usd": self.cost,
            "unpriced_calls": self.unpriced,
            "duration_seconds": self.wall_seconds,
            "summed_seconds": self.summed_seconds,
        }


class ModelResult(NamedTuple):
    """A model's wins and votes, beside what to expect of it. The counts add up over runs."""

    model: str
    seats: int = 0
    """Its candidates in a vote that was decided."""
    wins: float = 0
    """A tie is one win, shared among those who tied."""
    ties: int = 0
    expected_wins: float = 0
    """What an even draw among the candidates would give it."""
    votes: int = 0
    same_model_votes: float = 0
    compared_votes: int = 0
    """The votes that it cast beside a voter of another model. The next two count only these."""
    compared_same_model_votes: float = 0
    expected_same_model_votes: float = 0
    """What it would have given the same model, had it voted as those other voters did."""
