"""A task joined with its prompt, its configuration and everything that it produced."""

from dataclasses import dataclass
from functools import cached_property

from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.models import (
    Analysis,
    Configuration,
    Plan,
    Prompt,
    Proposal,
    Step,
    Task,
    Vote,
)
from slowtui.store.formats.slow_thinker.stored import Problem, StoredTask

Answered = Proposal | Vote | Analysis


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Holds the valid records only. The others are in `problems` and in `stored`."""

    stored: StoredTask
    task: Task
    prompt: Prompt | None
    configuration: Configuration | None
    proposals: tuple[Proposal, ...]
    """By round, then agent."""
    votes: tuple[Vote, ...]
    """By voter."""
    plan: Plan | None
    analyses: tuple[Analysis, ...]
    """Newest first."""
    problems: tuple[Problem, ...]
    """What reading found. `derive.findings` adds what the records say about each other."""

    @property
    def key(self) -> str:
        return self.stored.key

    @property
    def task_id(self) -> str:
        return self.task.task_id or rules.normal_id(self.key)

    @property
    def title(self) -> str:
        return rules.prompt_title(self.stored.prompt or {})

    @property
    def label(self) -> str:
        return self.configuration.label if self.configuration else ""

    @property
    def status(self) -> str:
        return as_text(self.task.status)

    @property
    def state(self) -> rules.State:
        return rules.state_of(self.status, self.plan is not None)

    @property
    def damage(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.kind == "damage"]

    @cached_property
    def proposal_by_id(self) -> dict[str, Proposal]:
        return {proposal.id: proposal for proposal in self.proposals}

    @cached_property
    def answer_by_id(self) -> dict[str, Answered]:
        answers: tuple[Answered, ...] = (*self.proposals, *self.votes, *self.analyses)
        return {answer.id: answer for answer in answers}

    @cached_property
    def invalid_proposal_ids(self) -> frozenset[str]:
        """Proposals that exist but are damaged: a reference to one is not dangling."""
        stored = (p.get("proposal_id") for p in self.stored.proposals if isinstance(p, dict))
        return frozenset(map(rules.normal_id, stored)).difference(self.proposal_by_id, [""])

    @cached_property
    def winner_id(self) -> str | None:
        ids = self.invalid_proposal_ids.union(self.proposal_by_id)
        return rules.winner_of(self.plan.selection_metadata, ids) if self.plan else None

    @property
    def winner(self) -> Proposal | None:
        return self.proposal_by_id.get(self.winner_id or "")

    @property
    def plan_steps(self) -> tuple[Step, ...]:
        """The plan copies the winner's steps, so those serve when its own are not found."""
        if self.plan and self.plan.steps is not None:
            return self.plan.steps
        return self.winner.steps if self.winner else ()

    def name_of(self, record_id: str) -> str | None:
        """What people call the proposal or vote with this id."""
        answer = self.answer_by_id.get(rules.normal_id(record_id))
        return answer.name if answer else None
