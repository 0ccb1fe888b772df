"""MALLM (Multi-Agent-LLMs/mallm). A file is a list of discussions, or one, and each is a run.

Agents speak in turn (`globalMemory`), and may vote after any round (`votesEachTurn`).
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id, normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.limits import MAX_SECONDS
from slowtui.store.base.text import fold
from slowtui.store.base.validation import explain
from slowtui.store.formats import run_file
from slowtui.store.formats.run_file import FileFormat, RunFile
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Prompt, Proposal, Section, Vote
from slowtui.store.model.run import Run


class _Speaker(NamedTuple):
    agent: Agent
    llm: Llm


class _Persona(BaseModel):
    id: str = Field(alias="agentId")
    persona: str
    model: str | None = None


class _Message(BaseModel):
    message_id: int
    turn: NonNegativeInt
    agent_id: str | None = None
    persona: str | None = None
    message: str | None = None
    solution: str | None = None
    memory_ids: list[int] | None = None


class _Result(BaseModel):
    votes: Any = None
    most_voted: int = -1
    agreed: bool = False


class _Voting(BaseModel):
    type: str
    answers: list[str]
    log: str = Field("", alias="voting_process_string")
    alterations: dict[str, _Result]


class _Discussion(BaseModel):
    personas: list[_Persona] | None = None
    messages: list[_Message] | None = Field(alias="globalMemory")
    votings: dict[NonNegativeInt, _Voting | None] | None = Field(None, alias="votesEachTurn")
    final_answer: str | None = Field(alias="finalAnswer")
    decided: bool | None = Field(None, alias="decisionSuccess")
    references: list[str] | None = None
    seconds: float | None = Field(None, alias="clockSeconds", ge=0, le=MAX_SECONDS)
    scores: dict[str, Any] | None = None

    @property
    def right_letter(self) -> str | None:
        """The truth, if the question is multiple choice. Other tasks have other metrics."""
        found = re.match(r"([A-Z])(?:\)|\Z)", self.references[0]) if self.references else None
        return found[1] if found else None

    def speakers(self) -> list[_Speaker]:
        """One for each persona, in their order."""
        personas = enumerate(self.personas or (), 1)
        return [_Speaker(Agent(n, each.persona), Llm(model=each.model)) for n, each in personas]


class _Protocol(NamedTuple):
    rule: Rule
    shape: TypeAdapter[Any]
    """What its stored ballots must look like."""
    words: str
    """What follows a voter's name in the log."""


class _Ballot(NamedTuple):
    voter: str | None
    picks: list[int]
    points: list[int]


_PROTOCOLS = {
    "simple_voting": _Protocol(Rule.CHOICE, TypeAdapter(list[int]), "voted for answer from"),
    "consensus_voting": _Protocol(Rule.CHOICE, TypeAdapter(list[int]), "voted for answer from"),
    "approval_voting": _Protocol(Rule.APPROVAL, TypeAdapter(list[int]), "approved answers from"),
    "ranked_voting": _Protocol(Rule.RANKED_POINTS, TypeAdapter(list[list[int]]), "ranked answers:"),
    "cumulative_voting": _Protocol(
        Rule.POINTS, TypeAdapter(list[dict[int, int]]), "allocated points:"
    ),
}
_MOST_RANKED = 5


def _election(
    task_id: str, turn: int, voting: _Voting, discussion: _Discussion, proposals: Sequence[Proposal]
) -> Election:
    deciding = "public" if voting.type == "consensus_voting" else "anonymous"
    if voting.type not in _PROTOCOLS or deciding not in voting.alterations:
        raise RefusedError(f"slowtui does not know the protocol {voting.type[:40]!r} in this form")
    result = voting.alterations[deciding]
    speakers = discussion.speakers()
    has_moderator = bool(speakers) and speakers[0].agent.label == "Moderator"
    panel = speakers[1:] if has_moderator else speakers
    ballots = _ballots(voting, result, deciding, panel)
    votes = _votes(task_id, turn, ballots, panel)
    spoken = [proposal for proposal in proposals if proposal.round == turn - 1]
    return Election(
        round=turn - 1,
        rule=_PROTOCOLS[voting.type].rule,
        candidates=list(_candidates(voting, [agent for agent, _ in panel], spoken)),
        votes=votes,
        # Without agreement the index is -1, or was drawn at random.
        winner_id=str(result.most_voted) if result.agreed else None,
        first_place_points=min(_MOST_RANKED, len(panel) or len(voting.answers)),
        shown_in_order=True,
    )


def _votes(
    task_id: str, turn: int, ballots: Iterable[_Ballot], panel: Sequence[_Speaker]
) -> list[Vote]:
    """Agents that share a name are taken to have voted in the order of the panel."""
    votes: list[Vote] = []
    for number, (name, picks, points) in enumerate(ballots):
        taken = [vote.voter for vote in votes]
        namesakes = (seat for seat in panel if seat.agent.label == name and seat.agent not in taken)
        voter, llm = next(namesakes, (Agent(label=f"unnamed voter {number + 1}"), Llm()))
        vote = Vote(
            id=content_id(task_id, "vote", turn, number),
            voter=voter,
            voter_label=voter.name(),
            round=turn - 1,
            llm=llm,
            picks=list(map(str, picks)),
            points=points,
            stored={
                "turn": turn,
                "voter": name,
                "votes": dict(zip(picks, points, strict=False)) or picks,
            },
        )
        votes.append(vote)
    return votes


def _candidates(
    voting: _Voting, panel: Sequence[Agent], spoken: Sequence[Proposal]
) -> Iterator[Candidate]:
    """Answers stand in the order of the panel, unless consensus voting has merged equal ones."""
    by_seat = voting.type != "consensus_voting" and len(panel) == len(voting.answers)
    for index, answer in enumerate(voting.answers):
        if by_seat:
            own = (proposal for proposal in reversed(spoken) if proposal.agent == panel[index])
            yield Candidate(str(index), panel[index].name(), next(own, None), answer)
        else:
            first = next((proposal for proposal in spoken if proposal.answer == answer), None)
            yield Candidate(str(index), f"answer {index + 1}", first, answer)


def _ballots(
    voting: _Voting, result: _Result, alteration: str, panel: Sequence[_Speaker]
) -> Iterator[_Ballot]:
    """MALLM dropped the invalid ballots, so a ballot's position does not tell its voter."""
    rule, shape, words = _PROTOCOLS[voting.type]
    try:
        ballots = shape.validate_python(result.votes or [])
    except ValidationError as error:
        raise RefusedError(
            f"its ballots are not those of {voting.type}: {explain(error)}"
        ) from None
    log = voting.log.split(f"\nVoting with alteration: {alteration}\n")[-1]
    names = "|".join(re.escape(agent.label) for agent, _ in panel)
    lines = re.findall(
        rf"^({names}) {words} (.*)$", log.partition("\nVoting with alteration:")[0], re.MULTILINE
    )
    if rule is Rule.APPROVAL:
        ballots = _split_approvals(ballots, [listed for _, listed in lines])
    voters = [name for name, _ in lines] if len(lines) == len(ballots) else [None] * len(ballots)
    for voter, ballot in zip(voters, ballots, strict=True):
        if isinstance(ballot, dict):
            yield _Ballot(voter, list(ballot), list(ballot.values()))
        else:
            yield _Ballot(voter, ballot if isinstance(ballot, list) else [ballot], [])


def _split_approvals(approvals: list[int], logged: Sequence[str]) -> list[list[int]]:
    """All voters' approvals are in one list. The log has each voter's, as a Python list."""
    try:
        sizes = [len(ast.literal_eval(names)) for names in logged]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        sizes = []
    if sum(sizes) != len(approvals):
        raise RefusedError("its log does not say where each voter's approvals end")
    remaining = iter(approvals)
    return [[next(remaining) for _ in range(size)] for size in sizes]


MALLM = Format("mallm", "MALLM")

_NAMED_LETTER = re.compile(r"(?i:Final Solution)\s*:\s*([A-Za-z])\b")
_LONE_LETTER = re.compile(r"\b([A-Z])(?:[)\]:]|[.*\s]*\Z)")
# These repeat what is read from elsewhere.
_REPEATS = {"agentMemory", "agreements", "input", "context", "instruction", "dataset", "paradigm"}
_IDS = {"exampleId", "coordinatorId"}


def _recognises(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(i, dict) and {"globalMemory", "finalAnswer"} <= i.keys() for i in items)


def _read_runs(value: Any, file: RunFile) -> Iterator[Run]:
    for number, stored in enumerate(value if isinstance(value, list) else [value]):
        fields = stored if isinstance(stored, dict) else {}
        question, context = _lines(fields.get("input")), _lines(fields.get("context"))
        head = Head(
            format=MALLM,
            task_id=normal_id(fields.get("coordinatorId")).replace("/", "-") or content_id(stored),
            status="completed",
            state="complete",
            prompt_key=run_file.question_key(f"{question}\n\n{context}"),
            title=title_of(question.partition("\n\n")[0]),
            configuration_key=file.configuration_key,
            label=file.label,
        )
        key = file.key(number, head.task_id)
        try:
            yield _read_run(key, file, head, _Discussion.model_validate(stored), stored)
        except ValidationError as error:
            problem = Problem("damage", f"discussion {number + 1}", explain(error), stored=stored)
            yield run_file.unreadable_run(key, file.stamp, head, problem)


def _read_run(key: str, file: RunFile, head: Head, discussion: _Discussion, stored: Json) -> Run:
    proposals = _proposals(head.task_id, discussion, stored["globalMemory"] or ())
    elections, problems = [], []
    for turn, voting in sorted((discussion.votings or {}).items()):
        try:
            if voting and voting.type != "judge":
                elections.append(_election(head.task_id, turn, voting, discussion, proposals))
        except RefusedError as error:
            where = f"the vote of round {turn - 1}"
            problems.append(Problem("damage", where, str(error), stored=stored["votesEachTurn"]))
    undecided = discussion.final_answer is None
    statement = (_lines(stored.get(name)) for name in ("instruction", "input", "context"))
    settings = {name: stored.get(name) for name in ("dataset", "paradigm") if stored.get(name)}
    if protocols := [voting.type for voting in (discussion.votings or {}).values() if voting]:
        settings["protocol"] = protocols[-1]
    return Run(
        key=key,
        stamp=file.stamp,
        head=head._replace(status="undecided", state="failed") if undecided else head,
        prompt=Prompt(statement="\n\n".join(filter(None, statement)), statement_field="input"),
        settings=settings,
        proposals=proposals,
        elections=elections,
        outcome=_outcome(discussion, elections, unreadable=bool(problems)),
        failure="The discussion ended without a final answer." if undecided else "",
        seconds=discussion.seconds,
        lacking=frozenset({"votes"} if problems else ()),
        reading_problems=problems,
        stored=stored,
        describe=partial(_describe_discussion, stored, file),
        read_setup=partial(
            dict, file=file.label, configuration=settings, input=stored.get("input")
        ),
    )


def _proposals(task_id: str, discussion: _Discussion, stored: Sequence[Json]) -> list[Proposal]:
    messages, letter = discussion.messages or [], discussion.right_letter
    persona_ids = [persona.id for persona in discussion.personas or ()]
    speakers = dict(zip(persona_ids, discussion.speakers(), strict=True))
    # Turns count from 1, except in an ablation, where one model with no persona improves alone.
    first_turn = min([1, *(message.turn for message in messages)])
    ids = {m.message_id: content_id(task_id, number) for number, m in enumerate(messages)}
    proposals = []
    for number, (message, record) in enumerate(zip(messages, stored, strict=True)):
        stranger = Agent(label=message.persona) if message.persona else Agent(1), Llm()
        agent, llm = speakers.get(message.agent_id or "", stranger)
        answer, seen = message.solution or "", message.memory_ids
        chosen = _letter_in(answer) if letter else None
        proposals.append(
            Proposal(
                id=content_id(task_id, number),
                agent=agent,
                agent_label=agent.name(),
                round=message.turn - first_turn,
                llm=llm,
                text=message.message or "",
                answer=answer,
                stance=chosen or " ".join(fold(answer).split()).rstrip("."),
                correct=chosen == letter if letter and answer else None,
                available=None if seen is None else [ids.get(n, str(n)) for n in seen],
                stored=record,
                read_exchanges=partial(list, [Exchange(None, message.message)]),
                describe=partial(_describe_message, record),
            )
        )
    return sorted(proposals, key=lambda proposal: proposal.round)


def _outcome(
    discussion: _Discussion, elections: Sequence[Election], *, unreadable: bool
) -> Outcome:
    election = elections[-1] if elections and not unreadable else None
    answer, letter = discussion.final_answer, discussion.right_letter
    winner = election.winner.proposal if election and election.winner and answer else None
    judged = any(v and v.type == "judge" for v in (discussion.votings or {}).values())
    if answer is None:
        method = "The last vote was tied." if election and election.tied else ""
    elif election:
        method = "Chosen by the last vote." if election.winner else "The last vote chose nobody."
        if winner and election.winner and election.winner.name != winner.agent_label:
            method += " Equal answers stood as one, credited here to the first agent that gave it."
    elif unreadable:
        method = "The vote could not be read."
    elif judged:
        method = "A new text by a judge, who read every agent's answer."
    else:
        method = _WITHOUT_A_VOTE[discussion.decided]
    correct: bool | None
    if (evaluated := (discussion.scores or {}).get("correct")) in (True, False):
        correct = bool(evaluated)
    else:
        correct = _letter_in(answer) == letter if answer is not None and letter else None
    return Outcome(
        kind="none" if answer is None else "synthesised" if judged else "selected",
        method=method,
        winner_id=winner.id if winner else None,
        tie=bool(election and election.tied),
        answer=answer or "",
        truth="\n".join(discussion.references or ()),
        correct=correct,
    )


_WITHOUT_A_VOTE = {
    True: "The agents reached a consensus, with no vote saved.",
    False: "The last solution, taken when the turns ran out with no decision.",
    None: "One model's answer, with no council.",
}


def _letter_in(answer: str) -> str | None:
    """The option that an answer chooses. Unlike MALLM's evaluator, this takes none from a word."""
    found = _NAMED_LETTER.search(answer) or _LONE_LETTER.search(answer)
    return found[1].upper() if found else None


def _lines(value: Any) -> str:
    return "\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _describe_discussion(stored: Json, file: RunFile) -> list[Section]:
    read = {field.alias or name for name, field in _Discussion.model_fields.items()}
    others = run_file.other_fields(stored, (read | _REPEATS | _IDS) - {"scores"})
    personas = {
        f"{number}. {persona['persona']}": as_text(persona.get("personaDescription"))
        for number, persona in enumerate(stored.get("personas") or (), 1)
    }
    provenance = {"file": file.path, "example": as_text(stored.get("exampleId"))}
    return [
        Section("Personas", personas, "facts"),
        Section("Provenance", provenance, "facts"),
        Section("Other fields", others, field=""),
    ]


def _describe_message(stored: Json) -> list[Section]:
    arguments = stored.get("additional_args")
    draft = arguments.get("current_draft") if isinstance(arguments, dict) else None
    agreed = {
        True: "yes (guessed from a keyword), so MALLM copied the previous solution",
        False: "no (guessed from a keyword)",
    }
    agreement = stored.get("agreement")
    facts = {
        "contribution": as_text(stored.get("contribution")),
        "agreed": agreed[agreement] if isinstance(agreement, bool) else "",
    }
    known = {*_Message.model_fields, "contribution", "agreement", "additional_args"}
    return [
        Section("The draft that it was shown", draft, "written"),
        Section("Turn", facts, "facts"),
        Section("Other fields", run_file.other_fields(stored, known), field=""),
    ]


FILE_FORMAT = FileFormat(
    MALLM,
    re.compile(r'"(?:globalMemory|finalAnswer|coordinatorId|memory_ids|exampleId)"\s*:'),
    _recognises,
    _read_runs,
)
