"""From a stored task to a run. This never raises: what is wrong becomes a problem."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.base.times import instant
from slowtui.store.formats.slow_thinker import problems, records, replies, rules, sections
from slowtui.store.formats.slow_thinker.head import read_head
from slowtui.store.formats.slow_thinker.replies import Valid
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, StoredTask
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Call
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import (
    Analysis,
    DamagedProposal,
    Outcome,
    Prompt,
    Proposal,
    Steps,
    Vote,
)
from slowtui.store.model.run import Run

_NOUNS = {"proposals": "proposal", "votes": "vote", "analyses": "analysis"}


def interpret(stored: StoredTask) -> Run:
    head, reading = read_head(stored), _Reading(stored)
    task = reading.single("task")
    prompt = reading.prompt()
    reading.single("configuration")
    proposals = reading.proposals()
    last_round = proposals[-1].round if proposals else 0
    votes = reading.votes(last_round)
    damaged = problems.damaged_proposals(stored, proposals, reading.agents)
    outcome_fields = reading.single("plan")
    analyses = reading.analyses()

    missing = problems.missing_parts(stored)
    winner_id = _winner_id(stored.plan, [*proposals, *damaged])
    unread_votes = "votes" in stored.unread or len(votes) < len(stored.votes)
    election = Election(
        round=last_round,
        rule=Rule.CHOICE,
        candidates=_candidates(proposals, damaged, votes, winner_id),
        votes=votes,
        winner_id=winner_id,
        partial=unread_votes or "votes" in missing,
    )
    outcome = _outcome(stored.plan, outcome_fields, election)
    replies_read: problems.Replies = {"proposals": proposals, "votes": votes, "analyses": analyses}
    times = [reply.saved_at for reply in (*proposals, *votes, *analyses, outcome)]
    return Run(
        key=stored.key,
        stamp=stored.stamp,
        head=head,
        prompt=prompt,
        settings=None if stored.configuration is None else rules.settings_of(stored.configuration),
        proposals=proposals,
        damaged_proposals=damaged,
        elections=[election] if votes or stored.plan is not None else [],
        outcome=outcome,
        analyses=analyses,
        calls=[*reading.calls, *problems.unread_calls(stored, replies_read, damaged, missing)],
        failure=rules.cause_of_failure(stored.task or {}) if head.state == "failed" else "",
        last_write=max([head.created_at, task.get("updated_at"), *times], key=instant),
        lacking=problems.lacking_parts(stored, replies_read, missing),
        torn=bool(stored.unread),
        reading_problems=[*reading.problems, *missing.values()],
        find_notes=problems.find_notes,
        stored=stored.task,
        describe=partial(sections.of_task, stored, head),
        describe_result=partial(sections.of_result, stored.task or {}),
        read_setup=partial(sections.setup_of, stored),
        read_records=stored.parts,
    )


class _Reading:
    """Validates a task's records part by part, and gathers their problems and their calls."""

    def __init__(self, stored: StoredTask) -> None:
        self._stored = stored
        self.problems = list(stored.problems)
        self.calls: list[Call] = []
        self.agents: dict[str, Agent] = {}

    def single(self, part: str) -> Json:
        """The typed fields of a part that holds one record. There are none if it is absent."""
        record = getattr(self._stored, part)
        return {} if record is None else self._validate(part, record, part) or {}

    def prompt(self) -> Prompt | None:
        fields, stored = self.single("prompt"), self._stored.prompt
        if stored is None:
            return None
        return Prompt(
            statement=fields.get("initial_prompt") or "",
            statement_field="initial_prompt",
            name=as_text(stored.get("name")),
            about=as_text(stored.get("about")),
            stored=stored,
            describe=partial(sections.of_prompt, stored),
        )

    def proposals(self) -> list[Proposal]:
        valid = self._valid_records("proposals")
        turns = ((r.fields["proposing_agent_id"], r.fields["round_number"]) for r in valid)
        self.agents = self._identify("proposals", turns)
        read = [(replies.read_proposal(record, self.agents), record.fields) for record in valid]
        read.sort(key=lambda pair: (pair[0].round, pair[0].agent))
        self.calls += [replies.proposal_call(p, fields.get("llm_call_info")) for p, fields in read]
        return [proposal for proposal, _ in read]

    def votes(self, round_: int) -> list[Vote]:
        valid = self._valid_records("votes")
        voters = self._identify("votes", ((r.fields["voting_agent_id"], round_) for r in valid))
        read = [(replies.read_vote(record, voters, round_), record.fields) for record in valid]
        read.sort(key=lambda pair: pair[0].voter)
        self.calls += [replies.vote_call(v, fields.get("llm_call_info")) for v, fields in read]
        return [vote for vote, _ in read]

    def analyses(self) -> list[Analysis]:
        read = [(replies.read_analysis(r), r.fields) for r in self._valid_records("analyses")]
        read.sort(key=lambda pair: (-instant(pair[0].saved_at), pair[0].id))
        for analysis, fields in reversed(read):
            self.calls += replies.analysis_calls(analysis, fields.get("llm_calls"))
        return [analysis for analysis, _ in read]

    def _identify(self, part: str, turns: Iterable[tuple[str, int]]) -> dict[str, Agent]:
        agents, by_number = rules.agents_by_label(turns)
        if not by_number:
            message = "different labels end in the same number, so each whole label is an agent"
            self.problems.append(Problem("note", part, message))
        return agents

    def _valid_records(self, part: str) -> list[Valid[Any]]:
        values = getattr(self._stored, part)
        if len(values) > MAX_RECORDS:
            message = f"{len(values):,} records are more than the limit of {MAX_RECORDS:,}"
            self.problems.append(Problem("damage", part, message))
            return []
        valid: dict[str, Valid[Any]] = {}
        for number, record in enumerate(values, 1):
            where = f"{_NOUNS[part]} {number} of {len(values)}"
            if (fields := self._validate(part, record, where)) is None:
                continue
            record_id = fields[ID_FIELDS[part]]
            if record_id in valid:
                place = Place(record_id=record_id)
                self.problems.append(
                    Problem("damage", where, "repeats an earlier id", place, record)
                )
            else:
                valid[record_id] = Valid(fields, record, where)
        return list(valid.values())

    def _validate(self, part: str, record: Any, where: str) -> Any:
        fields, complaint = records.validate(records.SHAPES[part], record)
        if complaint:
            record_id = normal_id(record.get(ID_FIELDS[part])) if isinstance(record, dict) else ""
            place = Place(record_id=record_id)
            self.problems.append(Problem("damage", where, complaint, place, record))
        return fields


def _winner_id(plan: Json | None, proposals: Sequence[Proposal | DamagedProposal]) -> str | None:
    ids = {proposal.id for proposal in proposals if proposal.id}
    return rules.winner_of(plan.get("selection_metadata"), ids) if plan else None


def _candidates(
    proposals: Sequence[Proposal],
    damaged: Sequence[DamagedProposal],
    votes: Sequence[Vote],
    winner_id: str | None,
) -> list[Candidate]:
    """The last round's proposals and any other that was voted for or won, by agent."""
    chosen = {pick for vote in votes for pick in vote.picks} | {winner_id}
    last = proposals[-1].round if proposals else 0
    running = sorted(
        (p for p in proposals if p.round == last or p.id in chosen), key=lambda p: p.agent
    )
    candidates = [
        Candidate(p.id, p.agent.name() if p.round == last else p.name, p) for p in running
    ]
    unreadable = chosen.intersection(p.id for p in damaged).difference(p.id for p in running)
    return candidates + [
        Candidate(id_, "a damaged proposal") for id_ in sorted(filter(None, unreadable))
    ]


def _outcome(plan: Json | None, fields: Json, election: Election) -> Outcome:
    if plan is None:
        return Outcome()
    winner = election.winner.proposal if election.winner else None
    return Outcome(
        id=fields.get("plan_id") or "",
        kind="selected",
        winner_id=election.winner_id,
        tie=election.tied and not election.partial,
        saved_at=fields.get("created_at"),
        stored=plan,
        read_steps=partial(_plan_steps, plan, winner),
        read_exchanges=winner.read_exchanges if winner else tuple,
        describe=partial(sections.of_plan, plan, winner.stored if winner else None),
    )


def _plan_steps(plan: Json, winner: Proposal | None) -> Steps:
    """The plan's own steps or, if it has none, the winner's, which it is a copy of."""
    fields, complaint = records.validate(records.StepsRecord, plan)
    damage = Problem("damage", "plan", complaint, Place(Tab.PLAN), plan) if complaint else None
    if fields and fields.get("steps") is not None:
        return Steps(replies.read_steps(fields, plan))
    return Steps(winner.steps if winner else (), damage)
