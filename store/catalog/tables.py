"""The tables of a task's records, which are also those that SQL reads: each row and its source."""

import json
import math
from collections import namedtuple
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

from slowtui.store.base.jsontext import fields_by_path
from slowtui.store.catalog.table import Row, Table
from slowtui.store.derive.exchanges import exchanges_of
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.derive.usage import GROUPINGS, PricedCall, subtotals
from slowtui.store.model.call import Totals
from slowtui.store.model.columns import ANSWER, Public
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run

_LARGEST_INTEGER = 2**63 - 1


class ProposalRow(NamedTuple):
    proposal_id: Annotated[str, Public("Its id")]
    round: Annotated[int, Public("Counted from 0")]
    agent: Annotated[str, Public("Who wrote it")]
    model: Annotated[str | None, Public("The model that wrote it")]
    step_count: Annotated[int | None, Public("Null for free text, or if its steps are damaged")]
    characters: Annotated[
        int | None, Public("The length of its text, or of its titles and descriptions")
    ]
    answer: Annotated[str | None, Public("Its short answer", type=ANSWER)]
    correct: Annotated[bool | None, Public("Whether that answer is correct")]
    won: Annotated[bool, Public("1 if it was selected, or ranked first")]
    text: Annotated[
        str | None, Public("Its free text or, for a plan, its steps as lines", is_long=True)
    ]


def _proposal_rows(run: Run) -> Iterator[ProposalRow]:
    for proposal in run.proposals:
        has_steps = run.format.has_plans and not proposal.step_damage
        lines = [proposal.text]
        for step in proposal.steps:
            lines += step.title, step.description
        yield ProposalRow(
            proposal_id=proposal.id,
            round=proposal.round,
            agent=proposal.agent.name(),
            model=proposal.llm.model,
            step_count=len(proposal.steps) if has_steps else None,
            characters=proposal.length,
            answer=proposal.answer or None,
            correct=proposal.correct,
            won=proposal is run.winner,
            text="\n".join(filter(None, lines)) or None,
        )


class StepRow(NamedTuple):
    proposal_id: Annotated[str, Public("The proposal that holds it")]
    step: Annotated[int, Public("Its number, from 1")]
    step_id: Annotated[str, Public("Its id, which carries nothing from round to round")]
    title: Annotated[str, Public("As written")]
    description: Annotated[str | None, Public("As written", is_long=True)]
    needs: Annotated[str, Public("The numbers of the steps that it depends on, as a JSON list")]


def _step_rows(run: Run) -> Iterator[StepRow]:
    for proposal in run.proposals:
        needs = dependencies(proposal.steps)
        for position, step in enumerate(proposal.steps):
            numbers = str([needed + 1 for needed in needs[position]])
            yield StepRow(proposal.id, position + 1, step.id, step.title, step.description, numbers)


class VoteRow(NamedTuple):
    vote_id: Annotated[str, Public("The ballot's id")]
    round: Annotated[int, Public("The round after which it was cast")]
    voter: Annotated[str, Public("Who cast it")]
    model: Annotated[str | None, Public("The voter's model")]
    rule: Annotated[str, Public("choice, approval, points, ranked points or mean rank")]
    proposal_id: Annotated[
        str | None, Public("Its first choice. Null if it is invalid, or has several")
    ]
    proposal_model: Annotated[str | None, Public("The model that wrote that proposal")]
    marks: Annotated[str, Public("What it gave each candidate that it names, as JSON pairs")]
    justification: Annotated[str | None, Public("As written", is_long=True)]


def _vote_rows(run: Run) -> Iterator[VoteRow]:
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


class ExchangeRow(NamedTuple):
    record_id: Annotated[str, Public("Its proposal, vote or analysis")]
    prompt: Annotated[
        str | None, Public("The raw prompt. Null if it was not recorded", is_long=True)
    ]
    response: Annotated[str | None, Public("The raw response, likewise", is_long=True)]


def _exchange_rows(run: Run) -> Iterator[ExchangeRow]:
    for each in exchanges_of(run):
        yield ExchangeRow(each.reply.id, each.exchange.prompt, each.exchange.response)


class FieldRow(NamedTuple):
    path: Annotated[str, Public("Such as task.seed, config.label or analysis.outcome.score")]
    value: Annotated[Any, Public("A number or text. True and false are 1 and 0")]
    number: Annotated[float | None, Public("The same, but null for text")] = None


def _field_rows(run: Run) -> Iterator[FieldRow]:
    from slowtui.store.catalog.run_credentials import without_key  # see `catalog.read_rows`

    for path, value in fields_by_path(run.stored_fields()):
        if isinstance(value, str):
            yield FieldRow(path, without_key(path, value))
        elif isinstance(value, float) and math.isfinite(value):
            yield FieldRow(path, value, value)
        elif isinstance(value, int) and abs(value) <= _LARGEST_INTEGER:
            yield FieldRow(path, int(value), float(value))
        elif isinstance(value, int):
            yield FieldRow(path, str(value))


class StatementRow(NamedTuple):
    statement: Annotated[str | None, Public("The whole text of its prompt")]


def _statement_rows(run: Run) -> Iterator[StatementRow]:
    yield StatementRow(run.prompt.statement or None if run.prompt else None)


SubtotalRow = namedtuple("SubtotalRow", ("name", "by_analyst", *Totals._fields))  # type: ignore[misc]


def _subtotal_rows(by: str, calls: Sequence[PricedCall]) -> Iterator[Any]:
    for name, by_analyst, totals in subtotals(calls, by):
        yield name, int(by_analyst), *totals


CALLS = Table("calls", PricedCall, iter, Depth.USAGE, of_calls=True)
PROPOSALS = Table("proposals", ProposalRow, _proposal_rows, reads_steps=True)
STEPS = Table("steps", StepRow, _step_rows, reads_steps=True)
VOTES = Table("votes", VoteRow, _vote_rows)
EXCHANGES = Table("exchanges", ExchangeRow, _exchange_rows, Depth.WHOLE)
FIELDS = Table("fields", FieldRow, _field_rows)
STATEMENTS = Table("statements", StatementRow, _statement_rows)
"""SQL gives it as a column of `tasks`."""
SUBTOTALS: dict[str, Table[Row]] = {
    by: Table(f"by_{by}", SubtotalRow, partial(_subtotal_rows, by), Depth.USAGE, of_calls=True)
    for by in GROUPINGS
}
"""They follow from the calls, but adding those up each time would slow every command."""
