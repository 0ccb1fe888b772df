"""One call to a model: who made it, when, and the tokens that it took."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from slowtui.store.model.agent import UNRECORDED_LLM, Agent, Llm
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


@dataclass(frozen=True, eq=False, slots=True)
class Call:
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
    describe: Callable[[], Sequence[Section]] = tuple

    @property
    def caller(self) -> str:
        if self.agent is not None:
            return self.agent.name(self.role)
        return "analyst" if self.record_id else "unknown"
