"""What a run is made of: its prompt and configuration, and all that its models wrote.

Steps, raw exchanges and sections are worked out when first asked for, so that a total over many
runs does not pay for them. A format gives a function for each.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import Span
from slowtui.store.model.agent import UNRECORDED_LLM, Agent, Llm
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.problem import Problem


class Section(NamedTuple):
    """Whatever else a format keeps with a record, under a title that people understand."""

    title: str
    value: Any
    style: Literal["written", "stored", "named", "facts"] = "stored"
    """A model's own text; any JSON as it is; the same with ids as names; or a dict of short
    texts and times."""
    field: str | None = None
    """The path that a search hit in it reports. With None, it is not searched."""


class Exchange(NamedTuple):
    """What a model was sent and what it answered. None is for a side that was not recorded."""

    prompt: str | None = None
    response: str | None = None
    label: str = ""
    call: int | None = None
    """Which of its record's calls it belongs to. None if it covers them all, or is not known."""
    fields: tuple[str, str] = ("prompt", "response")
    """The path that a search hit in each side reports."""


class Step(NamedTuple):
    id: str
    title: str = ""
    description: str = ""
    needs: Sequence[str] = ()
    """The ids of the steps that it depends on."""
    unknown_fields: Json | None = None

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}"


class Steps(NamedTuple):
    """A plan's steps or, if they cannot be read, none of them and the reason."""

    items: tuple[Step, ...] = ()
    damage: Problem | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Record:
    stored: Any = None
    """The record as it was read."""
    describe: Callable[[], Sequence[Section]] = tuple


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Prompt(Record):
    statement: str
    statement_field: str = "question"
    """The path that a search hit in the statement reports."""
    name: str = ""
    about: str = ""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reply(Record):
    """A record that a model produced."""

    id: str
    llm: Llm = UNRECORDED_LLM
    saved_at: datetime | None = None
    read_exchanges: Callable[[], Sequence[Exchange]] = tuple

    @cached_property
    def exchanges(self) -> Sequence[Exchange]:
        """Never empty: where nothing was recorded, there is one with neither side."""
        return self.read_exchanges() or (Exchange(),)

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def place(self) -> Place:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WithSteps:
    read_steps: Callable[[], Steps] = Steps

    @cached_property
    def _steps(self) -> Steps:
        return self.read_steps()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._steps.items

    @property
    def step_damage(self) -> Problem | None:
        return self._steps.damage


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Proposal(Reply, WithSteps):
    """What one agent put forward in one round: steps, free text, or both."""

    agent: Agent
    agent_label: str
    """The agent as the record spells it."""
    round: int
    text: str = ""
    answer: str = ""
    """The short answer that the text arrives at."""
    answer_span: Span | None = None
    """Where in the text the answer was found."""
    stance: str = ""
    """The answer without its wording, so that two which agree are equal."""
    unanswered: bool = False
    """Whether a short answer was looked for in it, and none was found."""
    correct: bool | None = None
    alias: str = ""
    """What the voters knew it as, such as "Response A"."""
    failure: str = ""
    """Why the model gave no answer."""
    available: Sequence[str] | None = None
    """The ids of the proposals that it could see, which it need not have used."""
    read_new_exchanges: Callable[[], Sequence[Exchange]] | None = None
    """Where its raw prompt carries on the agent's chat: its exchanges, with only the new part."""

    @property
    def length(self) -> int | None:
        """The characters in its text and steps. It is unknown if they are damaged."""
        in_steps = sum(len(step.title) + len(step.description) for step in self.steps)
        return None if self.step_damage else len(self.text) + in_steps

    @property
    def name(self) -> str:
        return f"{self.agent.name()}, round {self.round}"

    @property
    def place(self) -> Place:
        return Place(Tab.ROUNDS, self.id)


class DamagedProposal(NamedTuple):
    """As much as can be told of a proposal that cannot be read."""

    id: str
    agent: Agent
    round: int | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Vote(Reply):
    """One voter's ballot. The rule of its election says what the picks mean."""

    voter: Agent
    voter_label: str
    """The voter as the record spells it."""
    round: int
    picks: Sequence[str]
    """Candidates' ids as they were cast: one choice, approvals, or a ranking with the best first.
    Any of them may be repeated, or name no candidate."""
    points: Sequence[float] = ()
    """In an election by points, what each pick was given."""
    justification: str = ""

    @property
    def name(self) -> str:
        return self.voter.name("voter")

    @property
    def place(self) -> Place:
        return Place(Tab.VOTES, self.id)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Reply):
    content: Any = None

    @property
    def brief(self) -> Any:
        return self.content.get("brief") if isinstance(self.content, dict) else None

    @property
    def name(self) -> str:
        return "analysis"

    @property
    def place(self) -> Place:
        return Place(Tab.ANALYSIS, self.id)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcome(Reply, WithSteps):
    """What came of a run, and whether that was right."""

    id: str = ""
    kind: Literal["selected", "synthesised", "derived", "none"] = "none"
    """One of the proposals; a new text; an answer that slowtui worked out by the format's rule."""
    method: str = ""
    """How it was reached, in a sentence."""
    winner_id: str | None = None
    """The proposal that was selected, or ranked first."""
    tie: bool = False
    text: str = ""
    answer: str = ""
    truth: str = ""
    correct: bool | None = None

    @property
    def name(self) -> str:
        return "final answer" if self.text or self.answer else "plan"

    @property
    def place(self) -> Place:
        return Place(Tab.PLAN)
