"""Proposals arranged by agent and round, and how far an unfinished task has come."""

from collections import Counter
from dataclasses import dataclass

from slowtui.store.base.text import plural
from slowtui.store.model.agent import Agent
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run


@dataclass(frozen=True, eq=False)
class Seat:
    """One row of the grid. An agent that speaks twice in a round gets a second row."""

    agent: Agent
    turn: int
    """Which of the agent's proposals within a round this row holds, counted from 0."""
    proposals: dict[int, Proposal]
    """The agent's proposals, by round."""

    @property
    def models(self) -> list[str]:
        """The agent's models, in the order of their first use."""
        used = (proposal.llm.model for proposal in self.proposals.values())
        return list(dict.fromkeys(filter(None, used)))


def seats(run: Run) -> list[Seat]:
    rows: dict[tuple[Agent, int], Seat] = {}
    turns: Counter[tuple[Agent, int]] = Counter()
    for proposal in run.proposals:
        row = proposal.agent, turns[proposal.agent, proposal.round]
        rows.setdefault(row, Seat(*row, {})).proposals[proposal.round] = proposal
        turns[proposal.agent, proposal.round] += 1
    return [rows[row] for row in sorted(rows)]


def previous_proposal(run: Run, proposal: Proposal) -> Proposal | None:
    """What the same agent said last before this: for plans, in an earlier round."""
    return run.proposal_before[proposal]


def changed_its_mind(run: Run, proposal: Proposal) -> bool:
    """Whether the agent's short answer differs from its previous one."""
    previous = previous_proposal(run, proposal)
    return bool(previous and previous.stance and proposal.stance not in ("", previous.stance))


def progress(run: Run) -> str:
    """The council's size is known only from earlier rounds: no setting for it is documented."""
    if run.state == "complete" or not run.format.has_plans:
        return ""
    if run.votes:
        return f"voting: {plural(len(run.votes), 'ballot')} saved"
    if not run.proposals:
        return "no proposal readable" if "proposals" in run.lacking else "no proposal saved"
    last = run.rounds[-1]
    saved = len({proposal.agent for proposal in run.proposals if proposal.round == last})
    if len(run.rounds) == 1:
        return f"round {last}: {saved} saved"
    return f"round {last}: {saved} of {len({p.agent for p in run.proposals})} saved"
