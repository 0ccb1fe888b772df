"""Proposals arranged by agent and round, and how far an unfinished task has come."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.base.text import plural
from slowtui.store.formats.slow_thinker.models import Proposal
from slowtui.store.formats.slow_thinker.rules import Agent
from slowtui.store.formats.slow_thinker.trace import Trace


@dataclass(frozen=True, eq=False)
class Seat:
    """One row of the grid. An agent with two proposals in a round gets a second row."""

    key: tuple[Agent, int]
    proposals: dict[int, Proposal]

    @property
    def agent(self) -> Agent:
        return self.key[0]

    @property
    def model(self) -> str | None:
        return next(filter(None, (p.llm_used.model for p in self.proposals.values())), None)


def round_numbers(trace: Trace) -> list[int]:
    return sorted({proposal.round_number for proposal in trace.proposals})


def seats(trace: Trace) -> list[Seat]:
    rows: dict[tuple[Agent, int], Seat] = {}
    seen: Counter[tuple[Agent, int]] = Counter()
    for proposal in trace.proposals:
        cell = proposal.agent, proposal.round_number
        key = proposal.agent, seen[cell]
        rows.setdefault(key, Seat(key, {})).proposals[proposal.round_number] = proposal
        seen[cell] += 1
    return [rows[row] for row in sorted(rows)]


def damaged_cells(trace: Trace) -> list[tuple[Agent, int]]:
    """The agent and round of each invalid proposal that still says them."""
    valid = {id(proposal.stored) for proposal in trace.proposals}
    invalid = (p for p in trace.stored.proposals if isinstance(p, dict) and id(p) not in valid)
    return [
        (Agent.of(as_text(record.get("proposing_agent_id"))), record["round_number"])
        for record in islice(invalid, MAX_RECORDS)
        if type(record.get("round_number")) is int
    ]


def previous_proposal(trace: Trace, proposal: Proposal) -> Proposal | None:
    """The same agent's latest earlier proposal."""
    for other in reversed(trace.proposals):
        if other.round_number < proposal.round_number and other.agent == proposal.agent:
            return other
    return None


def progress(trace: Trace) -> str:
    """The council's size is known only from earlier rounds: no setting for it is documented."""
    if trace.votes:
        return f"voting: {plural(len(trace.votes), 'ballot')} saved"
    if not trace.proposals:
        return "no proposal readable" if trace.damage else "no proposal saved"
    last = trace.proposals[-1].round_number
    saved = len({p.agent for p in trace.proposals if p.round_number == last})
    if last == trace.proposals[0].round_number:
        return f"round {last}: {saved} saved"
    return f"round {last}: {saved} of {len({p.agent for p in trace.proposals})} saved"
