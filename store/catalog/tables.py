"""The tables of the catalog: what each row holds, and how a run gives its rows.

Every value is one that SQLite returns unchanged: None, a whole number, a float or text. A row
does not name its task, since the cache keeps each task's rows together.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

from slowtui.store.base.jsontext import fields_by_path
from slowtui.store.catalog.columns import ANSWER
from slowtui.store.catalog.run_credentials import without_key
from slowtui.store.catalog.task_rows import TASK_TABLES, TaskTable
from slowtui.store.derive import behaviour, setup, usage, voting_bias
from slowtui.store.derive.checks import find_damage
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.derive.tally import model_results
from slowtui.store.derive.usage import PricedCall
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run

Row = tuple[Any, ...]
_MATCHING = 20  # the effort of following every step through a run
_LARGEST_INTEGER = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Sequence[str]
    depth: Depth
    """How much of a run its rows need."""
    of_run: Callable[[Run], Iterator[Row]] | None = None
    of_calls: Callable[[Sequence[PricedCall]], Iterator[Row]] | None = None
    """A table that rests on prices has this, and is renewed from the calls when they change."""
    effort: int = 1
    """Roughly how many times longer its rows take than reading the run does."""


class ProposalRow(NamedTuple):
    proposal_id: Annotated[str, "Its id"]
    round: Annotated[int, "Counted from 0"]
    agent: Annotated[str, "Who wrote it"]
    model: Annotated[str | None, "The model that wrote it"]
    step_count: Annotated[int | None, "Null for free text, or if its steps are damaged"]
    characters: Annotated[int | None, "The length of its text, or of its titles and descriptions"]
    answer: Annotated[str | None, "Its short answer", ANSWER]
    correct: Annotated[int | None, "Whether that answer is right"]
    won: Annotated[int, "1 if it was selected, or ranked first"]


class StepRow(NamedTuple):
    proposal_id: Annotated[str, "The proposal that holds it"]
    step: Annotated[int, "Its number, from 1"]
    step_id: Annotated[str, "Its id, which carries nothing from round to round"]
    title: Annotated[str, "As written"]
    description: Annotated[str, "As written"]
    needs: Annotated[str, "The numbers of the steps that it depends on, as a JSON list"]


class VoteRow(NamedTuple):
    vote_id: Annotated[str, "The ballot's id"]
    round: Annotated[int, "The round after which it was cast"]
    voter: Annotated[str, "Who cast it"]
    model: Annotated[str | None, "The voter's model"]
    rule: Annotated[str, "choice, approval, points, ranked points or mean rank"]
    proposal_id: Annotated[str | None, "Its first choice. Null if it is invalid, or has several"]
    proposal_model: Annotated[str | None, "The model that wrote that proposal"]
    marks: Annotated[str, "What it gave each candidate that it names, as JSON pairs"]
    justification: Annotated[str | None, "As written"]


class FieldRow(NamedTuple):
    path: Annotated[str, "Such as task.seed, config.label or analysis.outcome.score"]
    value: Annotated[Any, "A number or text. True and false are 1 and 0"]


class PlanRow(NamedTuple):
    title: str
    description: str


def _task_table(table: TaskTable) -> Table:
    def rows(run: Run) -> Iterator[Row]:
        yield table.row(run)

    return Table(table.name, list(table.columns), table.depth, rows, effort=table.effort)


def _subtotal_rows(by: str, calls: Sequence[PricedCall]) -> Iterator[Row]:
    for name, by_analyst, totals in usage.subtotals(calls, by):
        yield name, int(by_analyst), *totals


def _proposal_rows(run: Run) -> Iterator[Row]:
    for proposal in run.proposals:
        has_steps = run.format.has_plans and not proposal.step_damage
        yield ProposalRow(
            proposal_id=proposal.id,
            round=proposal.round,
            agent=proposal.agent.name(),
            model=proposal.llm.model,
            step_count=len(proposal.steps) if has_steps else None,
            characters=proposal.length,
            answer=proposal.answer or None,
            correct=_bit(proposal.correct),
            won=int(proposal is run.winner),
        )


def _step_rows(run: Run) -> Iterator[Row]:
    for proposal in run.proposals:
        needs = dependencies(proposal.steps)
        for position, step in enumerate(proposal.steps):
            numbers = str([needed + 1 for needed in needs[position]])
            yield StepRow(proposal.id, position + 1, step.id, step.title, step.description, numbers)


def _vote_rows(run: Run) -> Iterator[Row]:
    for election in run.elections:
        for vote in election.votes:
            favourites = election.favourites(vote)
            first = favourites[0].proposal if len(favourites) == 1 else None
            marks = [(c.proposal.id if c.proposal else c.name, n) for c, n in election.marks(vote)]
            yield VoteRow(
                vote_id=vote.id,
                round=election.round,
                voter=vote.name,
                model=vote.llm.model,
                rule=election.rule.value,
                proposal_id=first.id if first else None,
                proposal_model=first.llm.model if first else None,
                marks=json.dumps(marks),
                justification=vote.justification or None,
            )


def _field_rows(run: Run) -> Iterator[Row]:
    for path, value in fields_by_path(run.stored_fields()):
        if isinstance(value, str):
            yield FieldRow(path, without_key(path, value))
        elif isinstance(value, float) and math.isfinite(value):
            yield FieldRow(path, value)
        elif isinstance(value, int):
            yield FieldRow(path, int(value) if abs(value) <= _LARGEST_INTEGER else str(value))


def _plan_rows(run: Run) -> Iterator[Row]:
    return (PlanRow(step.title, step.description) for step in run.outcome.steps)


def _word_rows(run: Run) -> Iterator[Row]:
    from slowtui.store.catalog.search import vocabulary

    yield (None if find_damage(run) else vocabulary(run),)


def _bit(value: bool | None) -> int | None:
    return None if value is None else int(value)


_SUBTOTAL_COLUMNS = ("name", "by_analyst", *Totals._fields)
_TABLES = [
    *map(_task_table, TASK_TABLES.values()),
    Table("calls", PricedCall._fields, Depth.USAGE, of_calls=iter),
    *(
        Table(f"by_{by}", _SUBTOTAL_COLUMNS, Depth.USAGE, of_calls=partial(_subtotal_rows, by))
        for by in usage.GROUPINGS
    ),
    Table("models", ModelResult._fields, Depth.USAGE, lambda run: iter(model_results(run))),
    Table("proposals", ProposalRow._fields, Depth.STEPS, _proposal_rows),
    Table("steps", StepRow._fields, Depth.STEPS, _step_rows),
    Table("votes", VoteRow._fields, Depth.STEPS, _vote_rows),
    Table("fields", FieldRow._fields, Depth.STEPS, _field_rows),
    Table("setup", setup.Setting._fields, Depth.TEXT, setup.settings),
    Table("plan", PlanRow._fields, Depth.STEPS, _plan_rows),
    Table(
        "rounds", behaviour.RoundFacts._fields, Depth.STEPS, behaviour.round_facts, effort=_MATCHING
    ),
    Table("conduct", behaviour.Conduct._fields, Depth.STEPS, behaviour.conduct, effort=_MATCHING),
    Table("copying", behaviour.Copying._fields, Depth.STEPS, behaviour.copying, effort=_MATCHING),
    Table("leanings", voting_bias.Leaning._fields, Depth.WHOLE, voting_bias.leanings),
    Table("support", voting_bias.Support._fields, Depth.STEPS, voting_bias.support),
    Table("words", ("words",), Depth.TEXT, _word_rows),
]
TABLES = {table.name: table for table in _TABLES}
