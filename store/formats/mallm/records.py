"""The shape of a stored discussion, as far as it is read."""

import re
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt

from slowtui.store.base.limits import MAX_SECONDS
from slowtui.store.model.agent import Agent, Llm


class Speaker(NamedTuple):
    agent: Agent
    llm: Llm


class Persona(BaseModel):
    id: str = Field(alias="agentId")
    persona: str
    model: str | None = None


class Message(BaseModel):
    message_id: int
    turn: NonNegativeInt
    agent_id: str | None = None
    persona: str | None = None
    message: str | None = None
    solution: str | None = None
    memory_ids: list[int] | None = None


class Result(BaseModel):
    votes: Any = None
    most_voted: int = -1
    agreed: bool = False


class Voting(BaseModel):
    type: str
    answers: list[str]
    log: str = Field("", alias="voting_process_string")
    alterations: dict[str, Result]


class Discussion(BaseModel):
    personas: list[Persona] | None = None
    messages: list[Message] | None = Field(alias="globalMemory")
    votings: dict[NonNegativeInt, Voting | None] | None = Field(None, alias="votesEachTurn")
    final_answer: str | None = Field(alias="finalAnswer")
    decided: bool | None = Field(None, alias="decisionSuccess")
    references: list[str] | None = None
    seconds: float | None = Field(None, alias="clockSeconds", ge=0, le=MAX_SECONDS)
    scores: dict[str, Any] | None = None

    @property
    def right_letter(self) -> str | None:
        """The truth, if the question is multiple choice. Other tasks have other metrics."""
        found = re.match(r"([A-Z])(?:\)|\Z)", self.references[0]) if self.references else None
        return found[1] if found else None

    def speakers(self) -> list[Speaker]:
        """One for each persona, in their order."""
        personas = enumerate(self.personas or (), 1)
        return [Speaker(Agent(n, each.persona), Llm(model=each.model)) for n, each in personas]
