"""One run of a council, whichever program wrote it and wherever it is stored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from slowtui.store.base.errors import NotFoundError
from slowtui.store.base.ids import by_prefix, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Call
from slowtui.store.model.election import Election
from slowtui.store.model.head import Format, Head, State
from slowtui.store.model.place import WINNER, Place
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import (
    Analysis,
    DamagedProposal,
    Outcome,
    Prompt,
    Proposal,
    Record,
    Reply,
    Section,
    Vote,
)

Part = Literal["proposals", "votes", "outcome", "analyses"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Record):
    """It holds the readable records only. Each of the others is a problem.

    `stored` is the task's own record, and `describe` gives the sections on how it was set up.
    """

    key: str
    """What its backend finds it by."""
    stamp: str
    """Differs whenever what is stored for it differs."""
    head: Head
    prompt: Prompt | None = None
    settings: Json | None = None
    """The configuration that it ran with."""
    proposals: Sequence[Proposal] = ()
    """They are ordered by round, and then by agent or in the order of speaking."""
    damaged_proposals: Sequence[DamagedProposal] = ()
    elections: Sequence[Election] = ()
    """They are ordered by round, and the last one decides."""
    outcome: Outcome = field(default_factory=Outcome)
    analyses: Sequence[Analysis] = ()
    """The newest comes first."""
    calls: Sequence[Call] = ()
    """They are in the order of the run. A format that keeps no usage has none."""
    failure: str = ""
    """The cause, if the run failed."""
    last_write: datetime | None = None
    seconds: float | None = None
    """How long it took, where that is stored and does not follow from its calls."""
    lacking: frozenset[Part] = frozenset()
    """The parts that should be there, but whose file is missing or cannot be read."""
    torn: bool = False
    """Whether a file could not be read, perhaps because it is being written."""
    reading_problems: Sequence[Problem] = ()
    """What was met while reading. `derive.checks` gives these and all the others."""
    find_notes: Callable[["Run"], Iterable[Problem]] = lambda run: ()
    """The format's own checks of what its records say about each other."""
    describe_result: Callable[[], Sequence[Section]] = tuple
    read_setup: Callable[[], Json] = dict
    """What was set before it ran, to compare with another run's."""
    read_records: Callable[[], Json] | None = None
    """Gives the stored records, in a format where not all have a counterpart here."""

    @property
    def format(self) -> Format:
        return self.head.format

    @property
    def task_id(self) -> str:
        return self.head.task_id

    @property
    def state(self) -> State:
        return self.head.state

    @cached_property
    def votes(self) -> list[Vote]:
        """The ballots of all rounds."""
        return [vote for election in self.elections for vote in election.votes]

    @property
    def election(self) -> Election | None:
        """The one that decided."""
        return self.elections[-1] if self.elections else None

    @cached_property
    def rounds(self) -> list[int]:
        return sorted({proposal.round for proposal in self.proposals})

    @cached_property
    def proposal_by_id(self) -> dict[str, Proposal]:
        return {proposal.id: proposal for proposal in self.proposals}

    @cached_property
    def proposal_names(self) -> dict[str, str]:
        """By id, in lower case."""
        return {proposal.id.lower(): proposal.name for proposal in self.proposals}

    @cached_property
    def proposal_before(self) -> dict[Proposal, Proposal | None]:
        """What the same agent said last before each: for plans, in an earlier round."""
        before: dict[Proposal, Proposal | None] = {}
        last: dict[Agent, Proposal] = {}
        for proposal in self.proposals:
            previous = last.get(proposal.agent)
            if previous and previous.round == proposal.round and self.format.has_plans:
                previous = before[previous]
            before[proposal], last[proposal.agent] = previous, proposal
        return before

    @property
    def last_proposals(self) -> list[Proposal]:
        """Each agent's last proposal, in the order in which the agents first appear."""
        return list({proposal.agent: proposal for proposal in self.proposals}.values())

    @cached_property
    def reply_by_id(self) -> dict[str, Reply]:
        replies = (*self.proposals, *self.votes, *self.analyses)
        return {reply.id: reply for reply in replies}

    @property
    def winner(self) -> Proposal | None:
        return self.proposal_by_id.get(self.outcome.winner_id or "")

    def records(self) -> Json:
        """Every record as it is stored, by part."""
        if self.read_records:
            return self.read_records()
        return {
            "task": self.stored,
            "prompt": self.prompt and self.prompt.statement,
            "configuration": self.settings,
            "proposals": [proposal.stored for proposal in self.proposals],
            "votes": [vote.stored for vote in self.votes],
            "plan": self.outcome.stored,
            "analyses": [analysis.stored for analysis in self.analyses],
        }

    def stored_fields(self) -> Json:
        """The task's own record, its settings and its newest analysis, for fields by path."""
        task = self.stored if isinstance(self.stored, dict) else {}
        if not self.format.has_plans:  # there, the record's lists are the whole run
            task = {name: value for name, value in task.items() if not isinstance(value, list)}
        analysis = self.analyses[0].content if self.analyses else None
        parts = {"task": task, "config": self.settings, "analysis": analysis}
        return {name: part for name, part in parts.items() if isinstance(part, dict)}

    def name_of(self, record_id: str) -> str | None:
        """What people call the proposal, vote or analysis with this id."""
        reply = self.reply_by_id.get(normal_id(record_id))
        return reply.name if reply else None

    def exchange_of(self, call: Call) -> int | None:
        """Which of its record's exchanges is this call's own, or else covers all the calls."""
        owners = [exchange.call for exchange in self.reply_by_id[call.record_id].exchanges]
        return next((owners.index(o) for o in (call.position, None) if o in owners), None)

    def locate(self, place: Place) -> Place:
        """The place with its record's tab and whole id. Raises NotFoundError if there is none."""
        if not place.record_id:
            return place
        if reply := self.reply_by_id.get(str(place)):  # an id that merely ends like a place
            return reply.place
        wanted = place.record_id
        if wanted == WINNER.record_id and self.winner:
            wanted = self.winner.id
        found = by_prefix([*self.reply_by_id, self.outcome.id], wanted, "record")
        if found is None:
            raise NotFoundError(f"“{wanted}” is no readable record of this task, nor a tab's name.")
        reply = self.reply_by_id.get(found, self.outcome)
        return reply.place._replace(position=place.position, mode=place.mode)
