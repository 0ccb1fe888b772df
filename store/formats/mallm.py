"""MALLM (Multi-Agent-LLMs/mallm). A file is a list of discussions, or one, and each is a run.

Agents speak in turn (`globalMemory`), and may vote after any round (`votesEachTurn`). The
evaluator copies NAME.json to NAME-eval.json with `scores` added, and those are the same runs.
"""

import ast
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id, normal_id, number_in
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.limits import MAX_SECONDS
from slowtui.store.base.text import Span
from slowtui.store.base.validation import explain
from slowtui.store.derive.answers import AnswerReader
from slowtui.store.formats import run_file
from slowtui.store.formats.run_file import FileFormat, Items, ListedRun, RunFile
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
    contribution: Any = None
    message: str | None = None
    solution: str | None = None
    memory_ids: list[int] | None = None

    @property
    def is_comment(self) -> bool:
        """Feedback and a judge's advice are not asked to give a solution."""
        return self.contribution in ("feedback", "judge") and not self.solution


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

    def speakers(self) -> list[_Speaker]:
        """One for each persona, in their order."""
        personas = enumerate(self.personas or (), 1)
        return [_Speaker(Agent(n, each.persona), Llm(model=each.model)) for n, each in personas]

    def deciders(self) -> list[_Speaker]:
        """Moderators and panelists. A supervising judge comes last, and never gives a solution."""
        solvers = {message.agent_id for message in self.messages or () if not message.is_comment}
        match self.personas:
            case [*_, _Persona(persona="Judge") as last] if last.id not in solvers:
                return self.speakers()[:-1]
        return self.speakers()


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
_MODERATOR = re.compile(r"Moderator(?: [0-9]+)?")


class _Spoken:
    """The proposals so far, as the turns go by."""

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        self._to_come = deque(proposals)
        self.last_of: dict[Agent, Proposal] = {}
        self.by_solution: dict[str | None, Proposal] = {}
        """The first to give it, in the latest round in which any did."""

    def advance_to(self, turn: int) -> None:
        """A judge may have had the turn's own messages deleted."""
        while self._to_come and self._to_come[0].round < turn:
            proposal = self._to_come.popleft()
            self.last_of[proposal.agent], solution = proposal, proposal.stored.get("solution")
            if (
                solution not in self.by_solution
                or self.by_solution[solution].round < proposal.round
            ):
                self.by_solution[solution] = proposal


def _election(
    task_id: str, turn: int, voting: _Voting, deciders: list[_Speaker], spoken: _Spoken
) -> Election:
    deciding = "public" if voting.type == "consensus_voting" else "anonymous"
    if voting.type not in _PROTOCOLS or deciding not in voting.alterations:
        raise RefusedError(f"slowtui does not know the protocol {voting.type[:40]!r} in this form")
    result = voting.alterations[deciding]
    panel = _panel(deciders, voting)
    ballots = _ballots(voting, result, deciding, panel)
    votes = _votes(task_id, turn, ballots, panel)
    return Election(
        round=turn - 1,
        rule=_PROTOCOLS[voting.type].rule,
        candidates=list(_candidates(voting, [agent for agent, _ in panel], spoken)),
        votes=votes,
        # Without agreement the index is -1, or was drawn at random.
        winner_id=str(result.most_voted) if result.agreed else None,
        first_place_points=min(_MOST_RANKED, len(deciders) or len(voting.answers)),
        shown_in_order=True,
    )


def _panel(deciders: list[_Speaker], voting: _Voting) -> list[_Speaker]:
    """Those who stand and vote. Moderators come before them, but a panelist may have that name."""
    if voting.type != "consensus_voting" and len(deciders) == len(voting.answers):
        return deciders
    return list(dropwhile(lambda seat: _MODERATOR.fullmatch(seat.agent.label), deciders))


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


def _candidates(voting: _Voting, panel: Sequence[Agent], spoken: _Spoken) -> Iterator[Candidate]:
    """Answers stand in the order of the panel, unless consensus voting has merged equal ones."""
    by_seat = voting.type != "consensus_voting" and len(panel) == len(voting.answers)
    for index, answer in enumerate(voting.answers):
        if by_seat:
            yield Candidate(
                str(index), panel[index].name(), spoken.last_of.get(panel[index]), answer
            )
        else:
            yield Candidate(
                str(index), f"answer {index + 1}", spoken.by_solution.get(answer), answer
            )


def _ballots(
    voting: _Voting, result: _Result, alteration: str, panel: Sequence[_Speaker]
) -> Iterator[_Ballot]:
    """MALLM drops invalid ballots, so position tells the voter only if none is missing."""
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
    voters: Sequence[str | None] = [None] * len(ballots)
    if len(lines) == len(ballots):
        voters = [name for name, _ in lines]
    elif len(panel) == len(ballots):
        voters = [agent.label for agent, _ in panel]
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
_WITHOUT_IDS = MALLM._replace(has_own_ids=False)
"""For baselines and ablations, where a repeat can by chance be equal in every field."""

# These repeat what is read from elsewhere.
_REPEATS = {"agentMemory", "agreements", "input", "context", "instruction", "dataset", "paradigm"}
_IDS = {"exampleId", "coordinatorId"}


def _recognises(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(i, dict) and {"globalMemory", "finalAnswer"} <= i.keys() for i in items)


def _list_runs(value: Any, file: RunFile) -> Iterator[ListedRun]:
    discussions = value if isinstance(value, list) else [value]
    is_evaluated = any(isinstance(stored, dict) and "scores" in stored for stored in discussions)
    original = _original(file) if is_evaluated else file
    # A copy that was saved in another folder is matched with its original by id alone.
    is_apart = not os.path.exists(original.real_path)
    for number, stored in enumerate(discussions):
        head = _head(stored, original)
        if is_apart:
            head = head._replace(format=MALLM)
        yield _listed(stored, file.key(number, head.task_id), head, file)


def _read_item(value: Any, key: str, head: Head, file: RunFile) -> Run:
    return _listed(value[0], key, head, file).make()


def _listed(stored: Any, key: str, head: Head, file: RunFile) -> ListedRun:
    try:
        discussion = _Discussion.model_validate(stored)
    except ValidationError as error:
        where = f"discussion {number_in(key) + 1}"
        problem = Problem("damage", where, explain(error), stored=stored)
        return ListedRun.of(run_file.unreadable_run(key, file.stamp, head, problem))
    if discussion.final_answer is None:
        head = head._replace(status="undecided", state="failed")
    return ListedRun(key, head, partial(_read_run, key, file, head, discussion, stored))


def _original(evaluated: RunFile) -> RunFile:
    """The file that the evaluator copied. It need not be there any more."""
    path, real_path = (
        re.sub(r"-eval\.json\Z", ".json", each) for each in (evaluated.path, evaluated.real_path)
    )
    return evaluated._replace(path=path, real_path=real_path)


def _head(stored: Any, file: RunFile) -> Head:
    fields = stored if isinstance(stored, dict) else {}
    question, context = _lines(fields.get("input")), _lines(fields.get("context"))
    task_id, former_ids = _ids(stored, fields)
    return Head(
        format=MALLM if fields.get("coordinatorId") else _WITHOUT_IDS,
        task_id=task_id,
        status="completed",
        state="complete",
        prompt_key=run_file.question_key(f"{question}\n\n{context}"),
        title=title_of(question.partition("\n\n")[0]),
        configuration_key=file.configuration_key,
        label=file.label,
        former_ids=former_ids,
    )


def _ids(stored: Any, fields: Json) -> tuple[str, tuple[str, ...]]:
    """A run's id, and its former ids. Baselines and ablations are known by their content.

    An evaluated copy has the original's id. Its former id also makes it the copy that is shown.
    """
    if own_id := normal_id(fields.get("coordinatorId")).replace("/", "-"):
        return own_id, (content_id(own_id, "evaluated"),) if "scores" in fields else ()
    original = _without_scores(stored)
    return content_id(original), () if original == stored else (content_id(stored),)


def _without_scores(record: Any) -> Any:
    """A discussion, or one of its messages, as it was before the evaluator added to it."""
    if not isinstance(record, dict):
        return record
    unscored = {name: value for name, value in record.items() if name != "scores"}
    if isinstance(messages := record.get("globalMemory"), list):
        unscored["globalMemory"] = list(map(_without_scores, messages))
    return unscored


def _read_run(key: str, file: RunFile, head: Head, discussion: _Discussion, stored: Json) -> Run:
    parts = (_lines(stored.get(name)) for name in ("instruction", "input", "context"))
    statement = "\n\n".join(filter(None, parts))
    reader = AnswerReader(statement, run_file.short_truth((discussion.references or [""])[0]))
    proposals = _proposals(head.task_id, discussion, stored["globalMemory"] or (), reader)
    elections, problems = [], []
    deciders, spoken = discussion.deciders(), _Spoken(proposals)
    for turn, voting in sorted((discussion.votings or {}).items()):
        spoken.advance_to(turn)
        try:
            if voting and voting.type != "judge":
                elections.append(_election(head.task_id, turn, voting, deciders, spoken))
        except RefusedError as error:
            where = f"the vote of round {turn - 1}"
            problems.append(Problem("damage", where, str(error), stored=stored["votesEachTurn"]))
    undecided = discussion.final_answer is None
    settings = {name: stored.get(name) for name in ("dataset", "paradigm") if stored.get(name)}
    if protocols := [voting.type for voting in (discussion.votings or {}).values() if voting]:
        settings["protocol"] = protocols[-1]
    return Run(
        key=key,
        stamp=file.stamp,
        head=head,
        prompt=Prompt(statement=statement, statement_field="input"),
        settings=settings,
        proposals=proposals,
        elections=elections,
        outcome=_outcome(discussion, elections, reader, unreadable=bool(problems)),
        failure="The discussion ended without a final answer." if undecided else "",
        seconds=discussion.seconds,
        lacking=frozenset({"votes"} if problems else ()),
        reading_problems=problems,
        stored=stored,
        describe=partial(_describe_discussion, stored, file),
        read_setup=partial(
            dict, file=head.label, configuration=settings, input=stored.get("input")
        ),
    )


def _proposals(
    task_id: str, discussion: _Discussion, stored: Sequence[Json], reader: AnswerReader
) -> list[Proposal]:
    """An agent's answer is in its `solution`, which is what MALLM passes on and votes with."""
    messages = discussion.messages or []
    persona_ids = [persona.id for persona in discussion.personas or ()]
    speakers = dict(zip(persona_ids, discussion.speakers(), strict=True))
    # Turns count from 1, except in an ablation, where one model with no persona improves alone.
    first_turn = min([1, *(message.turn for message in messages)])
    ids = {m.message_id: content_id(task_id, number) for number, m in enumerate(messages)}
    proposals = []
    for number, (message, record) in enumerate(zip(messages, stored, strict=True)):
        stranger = Agent(label=message.persona) if message.persona else Agent(1), Llm()
        agent, llm = speakers.get(message.agent_id or "", stranger)
        text, solution, seen = message.message or "", message.solution or "", message.memory_ids
        stance = reader.stance(solution)
        proposals.append(
            Proposal(
                id=content_id(task_id, number),
                agent=agent,
                agent_label=agent.name(),
                round=message.turn - first_turn,
                llm=llm,
                text=text,
                answer=_short_answer(solution, reader),
                answer_span=_span_of(stance, text, reader),
                stance=stance,
                unanswered=bool(reader.kind) and not stance and not message.is_comment,
                correct=None if message.is_comment else reader.is_right(solution),
                available=None if seen is None else [ids.get(n, str(n)) for n in seen],
                stored=record,
                read_exchanges=partial(list, [Exchange(None, message.message)]),
                describe=partial(_describe_message, record),
            )
        )
    return sorted(proposals, key=lambda proposal: proposal.round)


def _short_answer(solution: str, reader: AnswerReader) -> str:
    """The letter or number that a solution gives or, where the task is free text, all of it."""
    if reader.kind is None:
        return solution
    found = reader.find(solution)
    return found.text if found else ""


def _span_of(stance: str, message: str, reader: AnswerReader) -> Span | None:
    """A solution is written apart from its message, which may give no answer or another."""
    found = reader.find(message) if stance else None
    return found.span if found and reader.stance(found.text) == stance else None


def _outcome(
    discussion: _Discussion,
    elections: Sequence[Election],
    reader: AnswerReader,
    *,
    unreadable: bool,
) -> Outcome:
    election = elections[-1] if elections and not unreadable else None
    answer = discussion.final_answer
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
    short = _short_answer(answer or "", reader)
    return Outcome(
        kind="none" if answer is None else "synthesised" if judged else "selected",
        method=method,
        winner_id=winner.id if winner else None,
        tie=bool(election and election.tied),
        text="" if answer == short else answer or "",
        answer=short,
        truth="\n".join(discussion.references or ()),
        correct=reader.is_right(answer or ""),
    )


_WITHOUT_A_VOTE = {
    True: "The agents reached a consensus, with no vote saved.",
    False: "The last solution, taken when the turns ran out with no decision.",
    None: "One model's answer, with no council.",
}


def _lines(value: Any) -> str:
    return "\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _describe_discussion(stored: Json, file: RunFile) -> list[Section]:
    read = {field.alias or name for name, field in _Discussion.model_fields.items()}
    others = run_file.other_fields(stored, read | _REPEATS | _IDS)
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
    known = {*_Message.model_fields, "agreement", "additional_args"}
    solution = as_text(stored.get("solution"))
    is_quoted = solution in as_text(stored.get("message"))
    return [
        Section("Its solution", None if is_quoted else solution, "written", field="solution"),
        Section("The draft that it was shown", draft, "written"),
        Section("Turn", facts, "facts"),
        Section("Other fields", run_file.other_fields(stored, known), field=""),
    ]


FILE_FORMAT = FileFormat(_recognises, _list_runs, Items(list, _read_item))
