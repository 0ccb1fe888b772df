"""A run's rounds as blocks: a table of agents by round, and then each proposal."""

from collections.abc import Iterator

from slowtui.store.derive.rounds import changed_its_mind, previous_proposal, seats
from slowtui.store.derive.steps.diff import diff_steps
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Folded,
    Paragraph,
    Phrase,
    Prose,
    Toned,
    fields,
    joined,
    quiet,
    table,
)
from slowtui.store.output.changes import step_counts
from slowtui.store.views.outcome import in_short, no_model, unanswered
from slowtui.store.views.records import described, step_blocks, with_model

_RIGHTNESS = {True: Toned("✓", "good"), False: Toned("✗", "bad"), None: Toned("")}
_NONE_FOUND = Toned("none found", "warning")


def round_blocks(run: Run) -> Iterator[Block]:
    rows: list[list[Phrase]] = []
    for seat in seats(run):
        models = ", ".join(seat.models) or no_model(run)
        name = seat.agent.name()
        turn = f" ({seat.turn + 1})" if seat.turn else ""
        cells = [_cell(run, seat.proposals.get(number)) for number in run.rounds]
        rows.append(
            [Toned(name + turn, agent=seat.agent), quiet("" if models == name else models), *cells]
        )
    yield from table(1, ["Agent", "Model", *(f"Round {number}" for number in run.rounds)], rows)
    if legend := _legend(run):
        yield Paragraph(1, quiet(legend))
    for proposal in run.proposals:
        size = units.size_of(proposal, has_plans=run.format.has_plans)
        star = Toned(f"★ {run.format.winner_word}" if proposal is run.winner else "", "good")
        title = joined([with_model(proposal), size, quiet(proposal.id[:8]), star])
        yield Folded(1, title, list(_proposal(run, proposal)))


def _cell(run: Run, proposal: Proposal | None) -> Phrase:
    if proposal is None:
        return quiet("no record")
    star = Toned("★" if proposal is run.winner else "", "good")
    if proposal.unanswered:
        return joined([_NONE_FOUND, _RIGHTNESS[proposal.correct], star], " ")
    if proposal.answer:
        turn = Toned("→" if changed_its_mind(run, proposal) else "", "warning")
        return joined([turn, in_short(proposal.answer), _RIGHTNESS[proposal.correct], star], " ")
    previous = previous_proposal(run, proposal)
    changes: Phrase = ""
    if previous and previous.steps and proposal.steps:
        changes = step_counts(diff_steps(previous.steps, proposal.steps))
    return joined([units.size_of(proposal, has_plans=run.format.has_plans), changes, star], " ")


def _legend(run: Run) -> str:
    notes = []
    if run.winner:
        notes.append(f"★ {run.format.winner_word.capitalize()}.")
    if run.format.has_plans and len(run.rounds) > 1:
        notes.append(
            "Steps added (+), dropped (−) and changed (~) since the agent's round before are "
            "estimated by matching their text."
        )
    if any(changed_its_mind(run, proposal) for proposal in run.proposals):
        notes.append("→ The agent changed its answer.")
    if replies := unanswered(run):
        notes.append(f"No answer was found {replies}.")
    return " ".join(notes)


def _proposal(run: Run, proposal: Proposal) -> Iterator[Block]:
    is_news = proposal.answer != proposal.text
    answer = joined(
        [_NONE_FOUND if proposal.unanswered else "", proposal.answer if is_news else ""]
    )
    facts: list[tuple[str, Phrase]] = [
        ("Failed", Toned(proposal.failure, "bad")),
        ("Stood as", proposal.alias),
        ("Answer", joined([answer, _RIGHTNESS[proposal.correct]], " ")),
    ]
    yield from fields(2, facts)
    if proposal.text:
        yield Prose(2, proposal.text)
    yield from step_blocks(proposal.steps, 2)
    yield from described(run, proposal.describe(), 2)
