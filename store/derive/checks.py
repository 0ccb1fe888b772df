"""All of a run's problems: the damage in it, and notes on what was read."""

from collections.abc import Iterator

from slowtui.store.derive.steps.graph import build_graph, cycle_name, is_in_order
from slowtui.store.derive.tally import ballot_oddities, verdict
from slowtui.store.model.election import Election, Rule
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.problem import FAILED, Problem
from slowtui.store.model.records import Outcome, Proposal
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Checks
from slowtui.store.pricing.rates import inconsistency


def find_damage(run: Run) -> list[Problem]:
    """What could not be read. Finding it validates every step."""
    found = [
        *run.reading_problems,
        *(p.step_damage for p in run.proposals),
        run.outcome.step_damage,
    ]
    return [problem for problem in found if problem and problem.kind == "damage"]


def find_problems(run: Run) -> list[Problem]:
    """The cause of a failure comes first, then damage, then the other notes."""
    found = [Problem("note", FAILED, run.failure)] if run.state == "failed" else []
    found += find_damage(run)
    found += (problem for problem in run.reading_problems if problem.kind == "note")
    found += _usage_notes(run)
    for proposal in run.proposals:
        found += _graph_notes(proposal)
        if proposal.failure:
            message = f"gave no answer: {proposal.failure}"
            found.append(Problem("note", proposal.name, message, proposal.place))
    if not (run.winner and run.winner.steps == run.outcome.steps):
        found += _graph_notes(run.outcome)
    # Without the proposals, every reference to one would dangle: one problem says it all.
    if "proposals" not in run.lacking:
        found += _availability_notes(run)
        for election in run.elections:
            found += _ballot_notes(election)
    return [*found, *run.find_notes(run)]


def check_counts(problems: list[Problem]) -> Checks:
    damage = sum(problem.kind == "damage" for problem in problems)
    return Checks(damage, len(problems) - damage)


def _graph_notes(plan: Proposal | Outcome) -> Iterator[Problem]:
    if is_in_order(plan.steps):
        return
    graph = build_graph(plan.steps)
    messages = [f"dependency cycle {cycle_name(cycle)}" for cycle in graph.cycles]
    for number, unknown in enumerate(graph.dangling, 1):
        if unknown:
            messages.append(
                f"step {number} depends on a step that does not exist ({unknown[0][:40]})"
            )
    if len({step.id for step in plan.steps}) < len(plan.steps):
        messages.append("two steps share an id")
    yield from (Problem("note", plan.name, message, plan.place) for message in messages)


def _availability_notes(run: Run) -> Iterator[Problem]:
    known = {*run.proposal_by_id, *(proposal.id for proposal in run.damaged_proposals)}
    for proposal in run.proposals:
        if unknown := set(proposal.available or ()) - known:
            message = f"source proposals not in this task: {len(unknown)}"
            yield Problem("note", proposal.name, message, proposal.place)


def _usage_notes(run: Run) -> Iterator[Problem]:
    for call in run.calls:
        if oddity := inconsistency(call.tokens):
            where, place = f"{call.caller}, {call.stage}", Place(record_id=call.record_id)
            yield Problem("note", where, f"inconsistent usage: {oddity}", place)


def _ballot_notes(election: Election) -> Iterator[Problem]:
    for vote in election.votes:
        if vote in election.invalid:
            message = "invalid vote: it names no proposal of this task"
            yield Problem("note", vote.name, message, vote.place)
        elif election.rule is not Rule.CHOICE and (oddities := ballot_oddities(election, vote)):
            yield Problem("note", vote.name, f"its ballot {' and '.join(oddities)}", vote.place)
    if election.contradicted and not election.partial:
        yield Problem("note", "votes", verdict(election), Place(Tab.VOTES))
