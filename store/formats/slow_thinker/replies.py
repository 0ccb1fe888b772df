"""Proposals, votes and analyses, each with its calls, from their stored records."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import zip_longest
from typing import Any, Generic, NamedTuple, TypeVar

from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, pretty
from slowtui.store.formats.llms import read_llm, read_tier
from slowtui.store.formats.slow_thinker import records, sections
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, is_raw_field
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Call, Role, Tokens
from slowtui.store.model.place import Place
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Analysis, Exchange, Proposal, Reply, Step, Steps, Vote

T = TypeVar("T")

_STEP_FIELDS = records.StepRecord.__annotations__.keys()


class Valid(NamedTuple, Generic[T]):
    """A record that passed validation."""

    fields: T
    stored: Json
    where: str
    """How a problem names it, such as "proposal 2 of 6"."""


def read_proposal(record: Valid[records.ProposalRecord], agents: Mapping[str, Agent]) -> Proposal:
    fields, stored, _ = record
    return Proposal(
        id=fields["proposal_id"],
        agent=agents[fields["proposing_agent_id"]],
        agent_label=fields["proposing_agent_id"],
        round=fields["round_number"],
        available=fields.get("source_proposal_ids") or (),
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("timestamp"),
        stored=stored,
        read_steps=partial(_proposal_steps, record),
        read_exchanges=partial(_own_exchange, stored),
        describe=partial(sections.of_proposal, stored),
    )


def read_vote(record: Valid[records.VoteRecord], voters: Mapping[str, Agent], round_: int) -> Vote:
    fields, stored, _ = record
    choice = normal_id(stored.get("voted_proposal_id"))
    return Vote(
        id=fields["vote_id"],
        voter=voters[fields["voting_agent_id"]],
        voter_label=fields["voting_agent_id"],
        round=round_,
        picks=(choice,) if choice else (),
        justification=fields.get("justification") or "",
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("timestamp"),
        stored=stored,
        read_exchanges=partial(_own_exchange, stored),
        describe=partial(sections.of_vote, stored),
    )


def read_analysis(record: Valid[records.AnalysisRecord]) -> Analysis:
    fields, stored, _ = record
    return Analysis(
        id=fields["analysis_id"],
        content=stored.get("content"),
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("created_at"),
        stored=stored,
        read_exchanges=partial(_analysis_exchanges, record),
        describe=partial(sections.of_analysis, stored),
    )


def proposal_call(proposal: Proposal, info: records.CallInfo | None) -> Call:
    stored = proposal.stored.get("llm_call_info")
    stage = f"round {proposal.round}"
    return _call(proposal, info or {}, stored, "agent", stage, proposal.round, proposal.agent)


def vote_call(vote: Vote, info: records.CallInfo | None) -> Call:
    stored = vote.stored.get("llm_call_info")
    return _call(vote, info or {}, stored, "voter", "vote", vote.round, vote.voter)


def analysis_calls(analysis: Analysis, infos: list[records.AnalystCall] | None) -> Iterator[Call]:
    """The calls of an analysis. One that lists none still took one."""
    if not infos:
        yield _call(analysis, {}, None, "analyst", "analysis")
    for position, info in enumerate(infos or ()):
        stage = f"analysis: {name}" if (name := info.get("call")) else "analysis"
        stored = analysis.stored["llm_calls"][position]
        yield _call(analysis, info, stored, "analyst", stage, position=position)


def read_steps(fields: records.StepsRecord, stored: Json) -> tuple[Step, ...]:
    """The steps of a plan or of a proposal's content, once they have been validated."""
    return tuple(map(_step, fields.get("steps") or (), stored.get("steps") or ()))


def _step(fields: records.StepRecord, stored: Json) -> Step:
    unknown = None
    if len(stored) > len(fields):
        unknown = {name: value for name, value in stored.items() if name not in _STEP_FIELDS}
    return Step(
        normal_id(fields["step_id"]),
        fields.get("title") or "",
        fields.get("description") or "",
        tuple(map(normal_id, fields.get("dependencies") or ())),
        unknown,
    )


def _proposal_steps(record: Valid[records.ProposalRecord]) -> Steps:
    fields, complaint = records.validate(records.ProposalStepsRecord, record.stored)
    if complaint:
        place = Place(record_id=record.fields["proposal_id"])
        return Steps(damage=Problem("damage", record.where, complaint, place, record.stored))
    return Steps(read_steps(fields["proposal_content"], record.stored["proposal_content"]))


def _call(
    reply: Reply,
    info: records.CallInfo,
    stored: Any,
    role: Role,
    stage: str,
    round_: int | None = None,
    agent: Agent | None = None,
    position: int = 0,
) -> Call:
    tokens = Tokens(
        info.get("input_tokens"),
        info.get("output_tokens"),
        info.get("total_tokens"),
        info.get("reasoning_tokens"),
        info.get("cached_input_tokens"),
        info.get("cache_write_tokens"),
        info.get("cache_write_1h_tokens"),
    )
    return Call(
        record_id=reply.id,
        role=role,
        stage=stage,
        round=round_,
        agent=agent,
        llm=reply.llm,
        # The writer stores zeros where the provider reported nothing.
        tokens=tokens if any(tokens) else Tokens(),
        seconds=info.get("duration_seconds"),
        started_at=info.get("started_at"),
        finished_at=info.get("finished_at"),
        saved_at=reply.saved_at,
        service_tier=read_tier(info.get("service_tier")),
        position=position,
        describe=partial(sections.of_call, stored),
    )


def _own_exchange(stored: Json) -> list[Exchange]:
    prompt, response = map(stored.get, RAW_FIELDS)
    return [_exchange(prompt, response)]


def _analysis_exchanges(record: Valid[records.AnalysisRecord]) -> list[Exchange]:
    """An analysis's raw exchanges: in each call, a list, one text, or any field named `raw…`."""
    stored = record.stored
    names = [call.get("call") or "" for call in record.fields.get("llm_calls") or ()]
    found = []
    for position, name in enumerate(names):
        prompt, response = map(stored["llm_calls"][position].get, RAW_FIELDS)
        if prompt is not None or response is not None:
            found.append(_exchange(prompt, response, name, position))

    sides = [side if isinstance(side, list) else [side] for side in map(stored.get, RAW_FIELDS)]
    pairs = [pair for pair in zip_longest(*sides) if pair != (None, None)]
    one_for_each_call = len(pairs) == len(names)
    for position, (prompt, response) in enumerate(pairs):
        if one_for_each_call:
            found.append(_exchange(prompt, response, names[position], position))
        else:
            found.append(_exchange(prompt, response))

    for name, value in stored.items():
        if is_raw_field(name) and name not in RAW_FIELDS and value is not None:
            found.append(Exchange(None, _as_shown(value), name, fields=(name, name)))
    return found


def _exchange(prompt: Any, response: Any, label: str = "", call: int | None = None) -> Exchange:
    return Exchange(_as_shown(prompt), _as_shown(response), label, call, RAW_FIELDS)


def _as_shown(side: Any) -> str | None:
    return side if side is None or isinstance(side, str) else pretty(side)
