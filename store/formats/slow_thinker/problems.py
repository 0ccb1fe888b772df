"""What a task should hold and does not, and where its records are at odds with each other."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.rules import agent_of
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Call, Role
from slowtui.store.model.election import Election
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import DamagedProposal, Proposal, Reply
from slowtui.store.model.run import Part, Run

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
        part: Problem("note", part, "none are stored, though the task had some: totals are partial")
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
    """Whether the plan says that nobody voted. Any number in its selection is a count of votes."""
    selection = plan.get("selection_metadata")
    values = selection.values() if isinstance(selection, dict) else ()
    counts = [value for value in values if type(value) is int]
    return bool(counts) and not any(counts)


def find_notes(run: Run) -> Iterator[Problem]:
    yield from _records_of_other_tasks(run)
    # Without the proposals, every reference to one would dangle: one problem says it all.
    if run.election and run.outcome.kind == "selected" and "proposals" not in run.lacking:
        for message in _plan_oddities(run, run.election):
            yield Problem("note", "plan", message, Place(Tab.PLAN))


def key_notes(run: Run) -> Iterator[Problem]:
    """Notes on content keys that are not the hash that we would make.

    Keys may have been hashed over another wrapper than ours, so only `check` says this.
    """
    computed = {}
    if run.prompt:
        inputs = run.prompt.stored.get("input_elements")
        computed["prompt"] = rules.prompt_key(run.prompt.statement, inputs)
    if run.settings is not None:
        computed["configuration"] = rules.configuration_key(run.settings)
    for part, key in computed.items():
        named = normal_id((run.stored or {}).get(f"{part}_key"))
        if named and named != key:
            message = f"the key {named} is not the hash that slowtui computes for this content"
            yield Problem("note", part, message)


def _records_of_other_tasks(run: Run) -> Iterator[Problem]:
    if not (run.stored or {}).get("task_id"):
        return
    for reply in run.reply_by_id.values():
        owner = reply.stored.get("task_id")
        if type(owner) in (str, int) and normal_id(owner) not in ("", run.task_id):
            yield Problem(
                "note", reply.name, f"names another task, {normal_id(owner)}", reply.place
            )


def _plan_oddities(run: Run, election: Election) -> Iterator[str]:
    if election.winner is None:
        yield "selection_metadata does not single out one of this task's proposals"
        return
    recorded = run.outcome.stored["selection_metadata"]
    if winner := run.winner:
        own, winners = ([step[:4] for step in holder.steps] for holder in (run.outcome, winner))
        if own != winners and not winner.step_damage:
            yield "its steps differ from the winning proposal's"
        agent = normal_id(recorded.get("proposing_agent_id"))
        if agent not in ("", winner.agent_label):
            yield f"credits {agent}, not the winning proposal's agent"
    counted = {
        "votes_received": election.score(election.winner),
        "total_votes": len(election.votes) - len(election.invalid),
    }
    for name, count in counted.items():
        if not election.partial and recorded.get(name) not in (None, count, str(count)):
            yield f"records {name} {recorded[name]}, but the ballots give {count}"
