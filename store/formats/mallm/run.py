"""A file of discussions, read as runs."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id, normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.text import fold
from slowtui.store.base.validation import explain
from slowtui.store.formats import run_file
from slowtui.store.formats.mallm.records import Discussion, Message
from slowtui.store.formats.mallm.voting import read_election
from slowtui.store.formats.run_file import FileFormat, RunFile
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.election import Election
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Prompt, Proposal, Section
from slowtui.store.model.run import Run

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
            yield _read_run(key, file, head, Discussion.model_validate(stored), stored)
        except ValidationError as error:
            problem = Problem("damage", f"discussion {number + 1}", explain(error), stored=stored)
            yield run_file.unreadable_run(key, file.stamp, head, problem)


def _read_run(key: str, file: RunFile, head: Head, discussion: Discussion, stored: Json) -> Run:
    proposals = _proposals(head.task_id, discussion, stored["globalMemory"] or ())
    elections, problems = [], []
    for turn, voting in sorted((discussion.votings or {}).items()):
        try:
            if voting and voting.type != "judge":
                elections.append(read_election(head.task_id, turn, voting, discussion, proposals))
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


def _proposals(task_id: str, discussion: Discussion, stored: Sequence[Json]) -> list[Proposal]:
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


def _outcome(discussion: Discussion, elections: Sequence[Election], *, unreadable: bool) -> Outcome:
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
    read = {field.alias or name for name, field in Discussion.model_fields.items()}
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
    known = {*Message.model_fields, "contribution", "agreement", "additional_args"}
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
