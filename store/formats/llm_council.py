"""llm-council (karpathy/llm-council), and its forks. Each question in a conversation is a run.

    {id, created_at, title, messages: [{role: "user", content},
                                       {role: "assistant", stage1, stage2, stage3}, ...]}

The members answer (stage 1) and rank each other's answers under letters (stage 2), and a
chairman writes a new text (stage 3). Nobody wins, but someone is ranked first.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id, content_key
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.times import aware, parse_time
from slowtui.store.base.validation import explain
from slowtui.store.formats import run_file
from slowtui.store.formats.run_file import FileFormat, ListedRun, Members, RunFile
from slowtui.store.model.agent import UNNUMBERED, Agent, Llm
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Prompt, Proposal, Section, Vote
from slowtui.store.model.run import Run

LLM_COUNCIL = Format("llm-council", "llm-council", winner_word="ranked first")

_DEFAULT_TITLE = "New Conversation"
# An answer about an error message may begin like one, but goes on for more than a line.
_ERROR_MESSAGE = re.compile(r"Error: (?:(?s:Unable to generate.*)|.*)")


class Council(NamedTuple):
    members: tuple[str, ...]
    """The model of each seat, sorted."""
    chairman: str | None

    @property
    def key(self) -> str:
        return content_key(self._asdict()) if self.members else ""


class _Answer(BaseModel):
    """A member's answer, or the chairman's."""

    model: str
    response: str | None = None
    display_id: str | None = None
    error: Any = None
    error_message: Any = None

    @property
    def failure(self) -> str:
        if not self.error:
            return ""
        return (
            as_text(self.error_message)
            or (self.error is not True and as_text(self.error))
            or "error"
        )


class _Review(BaseModel):
    """Upstream keeps the text in `ranking`. One fork keeps the list there, and counts points."""

    model: str = Field(validation_alias=AliasChoices("model", "reviewer_model"))
    ranking: str | list[str] | None = None
    parsed_ranking: list[str] | None = None
    raw_text: str | None = None
    justification: dict[str, Any] | None = None
    error: Any = None


class _Metadata(BaseModel):
    label_to_model: dict[str, str | dict[str, Any]] | None = None
    aggregate_rankings: list[dict[str, Any]] | None = None


class _Turn(BaseModel):
    stage1: list[_Answer]
    stage2: list[_Review] | None = None
    stage3: _Answer | None = None
    metadata: _Metadata | None = None
    error: Any = None


def _recognises(value: Any) -> bool:
    if not (isinstance(value, dict) and "id" in value and "created_at" in value):
        return False
    if (messages := _messages(value)) is None:
        return False
    replies = [message for message in messages if message.get("role") == "assistant"]
    return any("stage1" in reply for reply in replies) if replies else "title" in value


def _messages(conversation: Json) -> list[Json] | None:
    nested = conversation.get("council_deliberation")
    messages = (nested if isinstance(nested, dict) else conversation).get("messages")
    if not isinstance(messages, list):
        return None
    return [message if isinstance(message, dict) else {} for message in messages]


def _list_runs(conversation: Any, file: RunFile) -> Iterator[ListedRun]:
    """A run is known by its question, so it keeps its id when the reply arrives."""
    messages = _messages(conversation) or []
    roles = [None, *(message.get("role") for message in messages), None]
    for number, message in enumerate(messages):
        before, role, after = roles[number : number + 3]
        if role == "user":
            reply = messages[number + 1] if after == "assistant" else None
            question = as_text(message.get("content"))
            yield ListedRun.of(_read_run(conversation, file, number, question, reply))
        elif role == "assistant" and before != "user":
            yield ListedRun.of(_read_run(conversation, file, number, "", message))


def _read_run(conversation: Json, file: RunFile, number: int, question: str, reply: Any) -> Run:
    created_at = parse_time(conversation.get("created_at"))
    head = Head(
        format=LLM_COUNCIL,
        task_id=content_id(conversation["id"], number),
        status="unanswered",
        state="unfinished",
        created_at=created_at and aware(created_at),
        prompt_key=run_file.question_key(question),
        title=_title(conversation, question) if number == 0 else title_of(question),
    )
    provenance = {
        "file": file.path,
        "conversation": as_text(conversation["id"]),
        "conversation began": head.created_at,
    }
    others = run_file.other_fields(reply or {}, ("role", "stage1", "stage2", "stage3"))
    sections = [Section("Provenance", provenance, "facts"), Section("Other fields", others)]
    run = Run(
        key=file.key(number, head.task_id),
        stamp=file.stamp,
        head=head,
        prompt=Prompt(statement=question),
        stored=reply or {"role": "user", "content": question},
        describe=partial(list, sections),
    )
    if reply is None:
        return run
    try:
        return _answered(run, _Turn.model_validate(reply))
    except (ValidationError, RefusedError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else str(error)
        message = f"a variant of llm-council that slowtui cannot read: {reason}"
        problem = Problem("damage", f"the reply to message {number + 1}", message, stored=reply)
        unreadable = run_file.unreadable_run(run.key, run.stamp, head, problem)
        return replace(unreadable, prompt=run.prompt, describe=run.describe)


def _title(conversation: Json, first_question: str) -> str:
    """A conversation is named after its first question. One fork also keeps that in short."""
    if (title := as_text(conversation.get("title"))) not in ("", _DEFAULT_TITLE):
        return title
    match conversation:
        case {"prompt_engineering": {"finalized_prompt": str(short)}} if short:
            return title_of(short)
    return title_of(first_question)


def _answered(run: Run, turn: _Turn) -> Run:
    letters = _letters(turn)
    proposals = [
        Proposal(
            id=content_id(run.task_id, "answer", seat),
            agent=Agent(seat + 1, answer.model),
            agent_label=answer.model,
            round=0,
            llm=Llm(model=answer.model),
            text="" if answer.failure else answer.response or "",
            alias=letters.get(seat, ""),
            failure=answer.failure,
            available=(),
            stored=stored,
            read_exchanges=partial(list, [Exchange(None, answer.response)]),
            describe=partial(_other_fields, stored, _Answer),
        )
        for seat, (answer, stored) in enumerate(zip(turn.stage1, run.stored["stage1"], strict=True))
    ]
    election = _election(run, turn, proposals) if turn.stage2 else None
    failure = _failure(turn)
    authors = Counter(answer.model for answer in turn.stage1)
    members = authors | Counter(review.model for review in turn.stage2 or ())
    council = Council(tuple(sorted(members.elements())), turn.stage3.model if turn.stage3 else None)
    answered = replace(
        run,
        head=run.head._replace(
            status="failed" if failure else "completed",
            state="failed" if failure else "complete",
        ),
        proposals=proposals,
        elections=[election] if election else [],
        outcome=_outcome(run, None if failure else turn.stage3, election),
        failure=failure,
    )
    return _with_council(answered, council)


def _letters(turn: _Turn) -> dict[int, str]:
    """What the reviewers knew each answer as, by its position. A saved map comes first."""
    if turn.metadata and turn.metadata.label_to_model is not None:
        letters: dict[int, str] = {}
        for letter, named in sorted(turn.metadata.label_to_model.items()):
            model = named if isinstance(named, str) else named.get("model")
            free = [n for n, a in enumerate(turn.stage1) if a.model == model and n not in letters]
            if not free:
                raise RefusedError(f"label_to_model gives {letter} to a model with no answer")
            letters[min(free, key=lambda n: bool(turn.stage1[n].error))] = letter
        return letters
    lettered = {seat: answer for seat, answer in enumerate(turn.stage1) if not answer.error}
    # Upstream gives a blank answer its letter, and some forks do not.
    is_fork = turn.metadata is not None or len(lettered) < len(turn.stage1)
    blanks = [not (answer.response or "").strip() for answer in lettered.values()]
    if is_fork and turn.stage2 and any(blanks[:-1]) and not turn.stage1[0].display_id:
        raise RefusedError("an answer is blank, and no label_to_model says which letter is whose")
    return {
        seat: answer.display_id or f"Response {chr(ord('A') + number)}"
        for number, (seat, answer) in enumerate(lettered.items())
    }


def _election(run: Run, turn: _Turn, proposals: Sequence[Proposal]) -> Election:
    reviews = turn.stage2 or []
    candidates = [Candidate(p.alias, p.agent_label, p) for p in proposals if p.alias]
    authors = list(proposals)
    votes = [
        _vote(content_id(run.task_id, "review", number), review, stored, _voter(review, authors))
        for number, (review, stored) in enumerate(zip(reviews, run.stored["stage2"], strict=True))
    ]
    by_points = any(isinstance(review.ranking, list) for review in reviews)
    election = Election(
        round=0,
        rule=Rule.RANKED_POINTS if by_points else Rule.MEAN_RANK,
        candidates=sorted(candidates, key=lambda candidate: candidate.id),
        votes=votes,
        first_place_points=len(candidates),
        shown_in_order=True,
        saved_scores=_saved_scores(turn, candidates, "score" if by_points else "average_rank"),
    )
    leaders = election.leaders
    return replace(election, winner_id=leaders[0].id) if len(leaders) == 1 else election


def _voter(review: _Review, yet_to_vote: list[Proposal]) -> Agent:
    """A voter is the next author with its model's name. A member with no answer may vote too."""
    for proposal in yet_to_vote:
        if proposal.agent_label == review.model:
            yet_to_vote.remove(proposal)
            return proposal.agent
    return Agent(UNNUMBERED, review.model)


def _vote(vote_id: str, review: _Review, stored: Json, voter: Agent) -> Vote:
    if isinstance(review.ranking, list):
        picks, response = review.ranking, review.raw_text
        reasons = (review.justification or {}).items()
        text = "\n\n".join(f"**{letter}:** {as_text(reason)}" for letter, reason in reasons)
    elif review.parsed_ranking is not None or review.error:
        picks, response, text = review.parsed_ranking or [], review.ranking, ""
    else:
        raise RefusedError(f"the review by {review.model} has no parsed_ranking")
    return Vote(
        id=vote_id,
        voter=voter,
        voter_label=review.model,
        round=0,
        llm=Llm(model=review.model),
        picks=picks,
        justification=text or response or "",
        stored=stored,
        read_exchanges=partial(list, [Exchange(None, response)]),
        describe=partial(_other_fields, stored, _Review),
    )


def _saved_scores(
    turn: _Turn, candidates: Sequence[Candidate], field: str
) -> dict[str, float] | None:
    """Some forks save their aggregate, by model. Upstream works it out anew each time."""
    saved = turn.metadata and turn.metadata.aggregate_rankings
    letters = {candidate.model: candidate.id for candidate in candidates}
    if not saved or len(letters) < len(candidates):
        return None
    scores = {}
    for entry in saved:
        letter, score = letters.get(as_text(entry.get("model"))), entry.get(field)
        if letter is None or not isinstance(score, int | float) or not 0 <= score < 1e9:
            raise RefusedError(f"aggregate_rankings does not give each model's {field}")
        scores[letter] = score
    return scores


def _failure(turn: _Turn) -> str:
    """A chairman's failure is saved as ordinary text."""
    chairman = turn.stage3
    if turn.error:
        return as_text(turn.error)
    if not any(answer.response and not answer.error for answer in turn.stage1):
        said = chairman and chairman.model == "error" and chairman.response
        return said or ("" if _synthesised(chairman) else "No member answered.")
    if chairman and not _synthesised(chairman):
        return f"The chairman failed: {chairman.response or chairman.failure or 'no text'}"
    return ""


def _synthesised(chairman: _Answer | None) -> bool:
    if chairman is None or chairman.error or chairman.model == "error":
        return False
    text = (chairman.response or "").strip()
    return bool(text) and not _ERROR_MESSAGE.fullmatch(text)


def _outcome(run: Run, chairman: _Answer | None, election: Election | None) -> Outcome:
    first = election.winner.proposal if election and election.winner else None
    outcome = Outcome(winner_id=first.id if first else None, tie=bool(election and election.tied))
    if chairman is None:
        return outcome
    return replace(
        outcome,
        id=content_id(run.task_id, "synthesis"),
        kind="synthesised",
        method="A new text by the chairman, who read every answer and review.",
        llm=Llm(model=chairman.model),
        text=chairman.response or "",
        stored=run.stored["stage3"],
        read_exchanges=partial(list, [Exchange(None, chairman.response)]),
        describe=partial(_other_fields, run.stored["stage3"], _Answer),
    )


def _other_fields(stored: Json, shape: type[BaseModel]) -> list[Section]:
    known = {*shape.model_fields, "reviewer_model"} - {"error"}
    return [Section("Other fields", run_file.other_fields(stored, known), field="")]


# The council is not saved, and a member whose calls fail is left out of a reply without a trace.
# So only the other runs in its folder can tell that a run lost one.

_LASTING = 3
"""A council that sat for this many runs in a row, on average, was chosen and is no accident."""


def _council_of(run: Run) -> Council | None:
    """Those who took part."""
    if not (run.settings and run.settings["members"]):
        return None
    return Council(tuple(run.settings["members"]), run.settings["chairman"])


def _uncertain_councils(runs: Iterable[Run]) -> dict[str, Council]:
    """By key, but not for the forks that keep a member that failed, whose councils are certain."""
    return {
        run.key: council
        for run in runs
        if (council := _council_of(run)) and not any("error" in p.stored for p in run.proposals)
    }


def whole_councils(in_order: Mapping[str, Members]) -> dict[str, Council]:
    """From each run's council by key, in order of time: the whole one of each that lost members."""
    councils = {key: Council(*members) for key, members in in_order.items()}
    runs: Counter[Council] = Counter()
    stretches: Counter[Council] = Counter()
    for council, stretch in groupby(councils.values()):
        runs[council] += len(list(stretch))
        stretches[council] += 1
    whole: dict[Council, Council] = {}
    for council in sorted(runs, key=lambda council: -len(council.members)):
        larger = [other for other in runs if other not in whole and _is_most_of(council, other)]
        if larger and runs[council] < _LASTING * stretches[council]:
            whole[council] = max(larger, key=runs.__getitem__)
    return {key: whole[council] for key, council in councils.items() if council in whole}


def _is_most_of(part: Council, whole: Council) -> bool:
    return (
        part.chairman == whole.chairman
        and len(whole.members) <= 2 * len(part.members)
        and Counter(part.members) < Counter(whole.members)
    )


def with_lost_members(run: Run, whole: Council) -> Run:
    """The run as one of the whole council, with a note on each member that it lacks."""
    present = _council_of(run) or whole
    message = (
        "neither answered nor voted. It sits on this council in other runs of the folder,"
        " so it is taken to have failed"
    )
    lost = Counter(whole.members) - Counter(present.members)
    notes = [Problem("note", model, message) for model in lost]
    return replace(_with_council(run, whole), reading_problems=[*run.reading_problems, *notes])


def _with_council(run: Run, council: Council) -> Run:
    settings = {"members": list(council.members), "chairman": council.chairman}
    question = run.prompt and run.prompt.statement
    return replace(
        run,
        head=run.head._replace(configuration_key=council.key, label=", ".join(council.members)),
        settings=settings,
        read_setup=partial(dict, configuration=settings, question=question),
    )


FILE_FORMAT = FileFormat(_recognises, _list_runs, uncertain_councils=_uncertain_councils)
