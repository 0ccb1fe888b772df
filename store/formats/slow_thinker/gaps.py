"""What a task should hold and does not, so that a part never passes for the whole."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.formats.slow_thinker.rules import agent_of
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Call, Role
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import DamagedProposal, Proposal, Reply
from slowtui.store.model.run import Part

_ROLES: dict[Part, Role] = {"proposals": "agent", "votes": "voter", "analyses": "analyst"}

Replies = Mapping[str, Sequence[Reply]]
"""The records that could be read, by part."""


def damaged_proposals(
    stored: StoredTask, proposals: Sequence[Proposal], agents: Mapping[str, Agent]
) -> list[DamagedProposal]:
    if len(proposals) == len(stored.proposals):
        return []
    read = {id(proposal.stored) for proposal in proposals}
    invalid = (p for p in stored.proposals if isinstance(p, dict) and id(p) not in read)
    damaged = []
    for record in islice(invalid, MAX_RECORDS):
        label, round_ = as_text(record.get("proposing_agent_id")), record.get("round_number")
        damaged.append(
            DamagedProposal(
                id=normal_id(record.get("proposal_id")),
                agent=agents.get(label) or agent_of(label),
                round=round_ if type(round_) is int else None,
            )
        )
    return damaged


def missing_parts(stored: StoredTask) -> dict[Part, Problem]:
    """The parts that a vote or the plan refers to, but of which nothing is stored."""
    referred: dict[Part, bool] = {
        "proposals": stored.plan is not None or bool(stored.votes),
        "votes": stored.plan is not None and not _had_no_votes(stored.plan),
    }
    return {
        part: Problem("note", part, "none are stored, though the run had some: totals are partial")
        for part, expected in referred.items()
        if expected and not getattr(stored, part) and part not in stored.unread
    }


def lacking_parts(
    stored: StoredTask, replies: Replies, missing: Mapping[Part, Problem]
) -> frozenset[Part]:
    """The parts that are missing or unread, or hold records of which none can be read."""
    lacking = set(missing)
    for part in _ROLES:
        if part in stored.unread or (getattr(stored, part) and not replies[part]):
            lacking.add(part)
    if "plan" in stored.unread:
        lacking.add("outcome")
    return frozenset(lacking)


def unread_calls(
    stored: StoredTask,
    replies: Replies,
    damaged: Sequence[DamagedProposal],
    missing: Mapping[Part, Problem],
) -> Iterator[Call]:
    """A call with no figures for each invalid record, and one for each file that is not there."""
    placed = [proposal for proposal in damaged if proposal.round is not None]
    for proposal in placed:
        yield Call("", "agent", f"round {proposal.round}", proposal.round, proposal.agent)
    has_total = any(replies.values())
    for part, role in _ROLES.items():
        count = min(len(getattr(stored, part)) - len(replies[part]), MAX_RECORDS)
        if part == "proposals":
            count -= len(placed)
        if has_total and (part in stored.unread or part in missing):
            count += 1
        for _ in range(count):
            yield Call("", role, f"unreadable {part}")


def _had_no_votes(plan: Mapping[str, Any]) -> bool:
    """The only numbers in the selection are counts of votes, whatever they are called."""
    selection = plan.get("selection_metadata")
    values = selection.values() if isinstance(selection, dict) else ()
    counts = [value for value in values if type(value) is int]
    return bool(counts) and not any(counts)
