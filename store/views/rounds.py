"""The rounds of a task: what each cell of their grid says, and all about one proposal."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from slowtui.store.derive.answers import round_vote
from slowtui.store.derive.rounds import Seat, changed_its_mind, previous_proposal, seats
from slowtui.store.derive.steps.diff import Diff, diff_steps
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.model.agent import Agent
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
    paragraph,
    quiet,
    section,
    table,
    warning,
)
from slowtui.store.output.changes import step_counts
from slowtui.store.views.answers import correctness, in_short, proposal_answer
from slowtui.store.views.plan import plan_blocks
from slowtui.store.views.records import agent_name, call_facts, described, reply_title, seat_name
from slowtui.store.views.votes import candidate_name

RoundFigure = tuple[str, Callable[[int], Phrase]]
"""A row under the grid: its name, and what it says of each round."""

PLAN_CELLS = {
    "11 +2 −1 ~5": "11 steps: 2 added, 1 dropped and 5 changed since the agent's previous round,"
    " as estimated by matching their text"
}
ANSWER_CELLS = {
    "→B": "The agent changed its answer to B",
    "✓ ✗": "The answer is correct, or incorrect",
    "none": "No answer was found in the reply, so it abstains and counts as incorrect",
}


def round_blocks(run: Run) -> Iterator[Block]:
    """The grid and then each proposal, for a reader who has no cursor."""

    def cell(seat: Seat, number: int) -> Phrase:
        if (proposal := seat.proposals.get(number)) is None:
            return empty_cell(run, seat, number)
        previous = previous_proposal(run, proposal)
        is_diffed = previous and previous.steps and proposal.steps
        diff = diff_steps(previous.steps, proposal.steps) if previous and is_diffed else None
        star = Toned("★" if proposal is run.winner else "", "good")
        return joined([proposal_cell(run, proposal, diff, in_short(proposal.answer)), star], " ")

    rows = [[seat_name(seat), *(cell(seat, n) for n in run.rounds)] for seat in seats(run)]
    rows += [[quiet(name), *map(figure, run.rounds)] for name, figure in answer_figures(run)]
    yield from table(["agent", *(f"round {number}" for number in run.rounds)], rows)
    yield from paragraph(quiet(_legend(run)))
    for proposal in run.proposals:
        size = units.size_of(proposal, has_plans=run.format.has_plans)
        star = Toned(f"★ {run.format.winner_word}" if proposal is run.winner else "", "good")
        title = joined([reply_title(proposal), size, quiet(proposal.id[:8]), star])
        yield Folded(title, list(_whole_proposal(run, proposal)))


def proposal_cell(run: Run, proposal: Proposal, diff: Diff | None, answer: str) -> Phrase:
    """`answer` is the proposal's own, as short as the cell needs it."""
    size = units.size_of(proposal, has_plans=run.format.has_plans)
    if proposal.step_damage or proposal.failure:
        return Toned(f"✗ {size}", "bad")
    if diff:
        return [f"{len(proposal.steps):<2} ", step_counts(diff)]
    shown: Phrase = answer
    if proposal.unanswered:
        shown = warning("none")
    elif not proposal.answer:
        return size if run.format.has_plans else quiet(size)
    elif changed_its_mind(run, proposal):
        shown = warning(f"→{answer}")
    return joined([shown, correctness(proposal, in_words=False)], " ")


def empty_cell(run: Run, seat: Seat, number: int) -> Phrase:
    if any((p.agent, p.round) == (seat.agent, number) for p in run.damaged_proposals):
        return Toned("✗ damaged", "bad")
    return quiet("no record")


def answer_figures(run: Run) -> Iterator[RoundFigure]:
    """Each counts an agent's last word in the round."""
    elections = {election.round: election for election in run.elections}
    last_words: dict[int, dict[Agent, Proposal]] = defaultdict(dict)
    for proposal in run.proposals:
        last_words[proposal.round][proposal.agent] = proposal

    def agreeing(number: int) -> Phrase:
        vote = round_vote(last_words[number].values())
        return f"{vote.agents} of {len(last_words[number])}" if vote else units.UNKNOWN

    def correct(number: int) -> Phrase:
        said = last_words[number].values()
        return f"{sum(bool(proposal.correct) for proposal in said)} of {len(said)}"

    def chosen(number: int) -> Phrase:
        if (election := elections.get(number)) is None:
            return ""
        if election.winner is None:
            return warning("tie" if election.tied else "nobody")
        proposal = election.winner.proposal
        return agent_name(proposal.agent) if proposal else candidate_name(election.winner)

    if any(proposal.stance for proposal in run.proposals) and len(seats(run)) > 1:
        yield "agreeing", agreeing
    if any(proposal.correct is not None for proposal in run.proposals):
        yield "correct", correct
    if len(elections) > 1:
        yield "won the vote", chosen


def about_proposal(run: Run, proposal: Proposal) -> Iterator[Block]:
    """Its call and what it could see. The format's last section, its unknown fields, is left."""
    yield from described(run, proposal.describe()[:-1])
    yield from section("Call", fields([*call_facts(run, proposal), ("known as", proposal.alias)]))
    yield from section("Available to it (not necessarily used)", _available(run, proposal))


def why_no_text(proposal: Proposal) -> list[Block]:
    """Nothing if the proposal has something to read."""
    if proposal.failure:
        return [Paragraph(Toned(f"It gave no answer: {proposal.failure}", "bad"))]
    is_empty = not (proposal.text.strip() or proposal.steps or proposal.step_damage)
    return paragraph(quiet("Its answer is empty." if is_empty else ""))


def _whole_proposal(run: Run, proposal: Proposal) -> Iterator[Block]:
    yield from fields([("known as", proposal.alias)])
    yield from proposal_answer(run, proposal)
    yield from why_no_text(proposal)
    if proposal.text:
        yield Prose(proposal.text)
    yield from plan_blocks(proposal.steps, build_graph(proposal.steps))
    yield from described(run, proposal.describe())


def _available(run: Run, proposal: Proposal) -> list[Block]:
    if proposal.available is None:
        return [Paragraph(quiet(units.NOT_RECORDED))]
    if not proposal.available:
        return [Paragraph(quiet("No earlier proposal."))]
    by_round: dict[str, list[Phrase]] = defaultdict(list)
    for seen in map(run.proposal_by_id.get, proposal.available):
        if seen:
            by_round[f"round {seen.round}"].append(agent_name(seen.agent))
        else:
            by_round["unknown"].append(warning("an unreadable proposal"))
    return fields((when, joined(names, ", ")) for when, names in by_round.items())


def _legend(run: Run) -> str:
    marks = {"★": f"The {run.format.winner_word}"} if run.winner else {}
    if run.format.has_plans and len(run.rounds) > 1:
        marks |= PLAN_CELLS
    elif any(proposal.answer or proposal.unanswered for proposal in run.proposals):
        marks |= ANSWER_CELLS
    return " ".join(f"“{mark}” {meaning}." for mark, meaning in marks.items())
