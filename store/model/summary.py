"""A task as one row of the index. It is plain data, so the first paint needs no pydantic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.times import instant
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.head import Format, Head, State, cut
from slowtui.store.model.review import NO_REVIEW, Review

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

_LONGEST_CELL = 300
_UNKNOWN = Totals(calls=None)
_NOTHING: Mapping[str, Any] = {}


class TaskRef(NamedTuple):
    """Where to read a task: which of the open sources, and its key there."""

    origin: int
    key: str


class Checks(NamedTuple):
    """A task's problems, counted. Only reading every step can tell them."""

    damage: int
    notes: int


@dataclass(slots=True)
class Outline:
    """What a backend can list of a task before the catalog has read it. None is unknown.

    The catalog caches every attribute. A new field needs none: see `catalog/fields.py`.
    """

    format: Format
    task_id: str
    status: str
    state: State
    created_at: datetime | None
    prompt_key: str
    prompt_name: str
    configuration_key: str
    label: str
    last_write: datetime | None = None
    seconds: float | None = None
    """How long it took, where that is stored and does not follow from its calls."""
    models: tuple[str, ...] | None = None
    llms: tuple[str, ...] = ()
    """Its models with their providers, as in `openai/o3`."""
    agents: int | None = None
    voters: int | None = None
    rounds: int | None = None
    proposals: int | None = None
    votes: int | None = None
    analyses: int | None = None
    winner: Agent | None = None
    winner_label: str | None = None
    winner_model: str | None = None
    winner_llm: str = ""
    tie: bool | None = None
    answer: str = ""
    correct: bool | None = None
    unanswered: int | None = None
    """The replies in which no answer was found. None where no short answers are looked for."""
    progress: str = ""
    """How far an unfinished task has come, in words."""
    torn: bool = False
    """Whether a file could not be read, perhaps because it is being written."""
    damaged: bool = False
    """Whether some record could not be read. Damaged steps are counted only in `checks`."""
    other_ids: tuple[str, ...] = ()
    """Ids that its format gave it in an earlier release."""


@dataclass(slots=True, kw_only=True)
class Summary(Outline):
    """An outline, with where the task is and what the catalog and the reviews have added."""

    key: str
    origin: int = 0
    stamp: str = ""
    source: str = ""
    """Where it was found, in words."""
    file: str = ""
    """The real path of its file, if its id is only a hash of its content."""
    shared_id: str = ""
    """Its stored id, if a different task has that too. `task_id` is then one of `own_ids`."""
    filled: frozenset[str] = frozenset()
    """The tables of the catalog, and the stored paths, that have been read for it."""
    values: Mapping[str, Any] = field(default_factory=lambda: _NOTHING)
    """By name, the fields that have no attribute. Summaries share it, so it is never changed."""
    totals: Totals = _UNKNOWN
    checks: Checks | None = None
    results: Sequence[ModelResult] = ()
    totals_by_model: Mapping[str, Totals] = field(default_factory=lambda: _NOTHING)
    review: Review = NO_REVIEW
    shuffled: int = 0
    """In blind mode, which hides the time, its place in the order."""

    @staticmethod
    def of_head(key: str, head: Head) -> Summary:
        return Summary(
            key=key,
            format=head.format,
            task_id=head.task_id,
            status=cell(head.status),
            state=head.state,
            created_at=head.created_at,
            prompt_key=cell(head.prompt_key),
            prompt_name=cell(head.title),
            configuration_key=cell(head.configuration_key),
            label=cell(head.label),
            last_write=head.created_at,
            other_ids=head.former_ids,
        )

    @property
    def ref(self) -> TaskRef:
        return TaskRef(self.origin, self.key)

    @property
    def distinctions(self) -> tuple[str, ...]:
        """What copies of one task have in common. Each is empty where it is not known."""
        started = f"{instant(self.created_at):.0f}" if self.created_at else ""
        # Where no configuration is stored, its key stands for the run's file. That tells repeats
        # apart, but must not part the copies of a run that has an id of its own.
        counts = self.format.has_plans or not self.format.has_own_ids
        return self.prompt_key.lower(), self.configuration_key.lower() if counts else "", started

    @property
    def own_ids(self) -> list[str]:
        """Ids that tell it from another with its stored id. The earlier ones survive a move."""
        stored, parts = self.shared_id or self.task_id, self.file.split("/")
        details = ["/".join(parts[-length:]) for length in (1, 2, 3)] if self.file else []
        details.append(" ".join(self.distinctions))
        return [f"{crc32(ascii(stored + detail).encode()):08x}{stored[8:]}" for detail in details]

    @property
    def has_problems(self) -> bool:
        return bool(self.checks and self.checks.damage + self.checks.notes)


def summarize(run: Run) -> Summary:
    """The outline of a run. A count of a part that is missing or unreadable stays unknown."""
    summary, outcome = Summary.of_head(run.key, run.head), run.outcome
    summary.last_write, summary.seconds, summary.stamp = run.last_write, run.seconds, run.stamp
    summary.answer, summary.correct = cell(outcome.answer), outcome.correct
    summary.tie, summary.torn = outcome.tie, run.torn
    summary.damaged = any(problem.kind == "damage" for problem in run.reading_problems)
    if "proposals" not in run.lacking:
        models = {reply.llm.model for reply in (*run.proposals, *run.votes)}
        summary.models = tuple(sorted(cell(model) for model in models if model))
        llms = [reply.llm for reply in (*run.proposals, *run.votes)]
        summary.llms = tuple(sorted({cell(str(llm)) for llm in llms if llm.model}))
        summary.agents = len({proposal.agent for proposal in run.proposals})
        summary.rounds, summary.proposals = len(run.rounds), len(run.proposals)
        if any(proposal.answer or proposal.unanswered for proposal in run.proposals):
            summary.unanswered = sum(proposal.unanswered for proposal in run.proposals)
    if "votes" not in run.lacking:
        summary.voters, summary.votes = len({vote.voter for vote in run.votes}), len(run.votes)
    if "analyses" not in run.lacking:
        summary.analyses = len(run.analyses)
    if winner := run.winner:
        summary.winner, summary.winner_label = winner.agent, cell(winner.agent_label)
        summary.winner_model = winner.llm.model and cell(winner.llm.model)
        summary.winner_llm = cell(str(winner.llm)) if winner.llm.model else ""
    return summary


def cell(value: Any) -> str:
    """A value as a row holds it: short, and interned, since thousands of rows share a few."""
    return intern(cut(as_text(value), _LONGEST_CELL))


def newest_first(summary: Summary) -> tuple[float, int, int, str]:
    return -instant(summary.created_at), summary.shuffled, summary.origin, summary.key
