"""Multi-agent debate (Du et al., composable-models/llm_multiagent_debate), and its forks.

    {"<question>": [[[{role, content}, ...], ...one chat for each agent], "<truth>"]}

There are no ballots, models, ids or dates. The result is the vote of the agents' last replies.
One fork saves the question with no role, and each reply as a bare string.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.validation import explain
from slowtui.store.derive.answers import AnswerReader, commonest_answer
from slowtui.store.formats.run_file import (
    FileFormat,
    ListedRun,
    RunFile,
    chat_text,
    question_key,
    question_title,
    short_truth,
    unreadable_run,
)
from slowtui.store.model.agent import Agent
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Prompt, Proposal, Section
from slowtui.store.model.run import Run

DEBATE = Format(
    "debate", "multi-agent debate", has_ballots=False, derives_answer=True, has_own_ids=False
)


class _Message(BaseModel):
    role: str
    content: str | None = None


class _Debate(BaseModel):
    agents: list[list[_Message]]


def _recognises(value: Any) -> bool:
    return isinstance(value, dict) and any(_parts(entry)[0] for entry in value.values())


def _parts(entry: Any) -> tuple[list[Any], list[Any]]:
    """The agents' chats and what follows them. A biography has only the chats."""
    match entry:
        case [[first, *_] as chats, *rest] if _is_a_chat(first):
            return chats, rest
        case [first, *_] if _is_a_chat(first):
            return entry, []
    return [], []


def _is_a_chat(value: Any) -> bool:
    match value:
        case [{"role": _}, *_] | [{"content": _}, str(), *_]:
            return True
    return False


def _with_roles(chat: Any) -> Any:
    """A chat of bare strings, as the messages that they stand for."""
    match chat:
        case [{"content": _} as question, *replies] if all(isinstance(r, str) for r in replies):
            answers = [{"role": "assistant", "content": reply} for reply in replies]
            return [{"role": "user", **question}, *answers]
    return chat


def _list_runs(value: Any, file: RunFile) -> Iterator[ListedRun]:
    for number, (question, entry) in enumerate(value.items()):
        head = Head(
            format=DEBATE,
            task_id=content_id(question, entry),
            status="completed",
            state="complete",
            prompt_key=question_key(question),
            title=question_title(question),
            configuration_key=file.configuration_key,
            label=file.label,
        )
        key, (chats, _) = file.key(number, head.task_id), _parts(entry)
        try:
            debate = _Debate.model_validate({"agents": list(map(_with_roles, chats)) or None})
        except ValidationError as error:
            problem = Problem("damage", f"question {number + 1}", explain(error), stored=entry)
            yield ListedRun.of(unreadable_run(key, file.stamp, head, problem))
        else:
            yield ListedRun(key, head, partial(_read_run, key, file, head, question, entry, debate))


def _read_run(
    key: str, file: RunFile, head: Head, question: str, entry: Any, debate: _Debate
) -> Run:
    chats, rest = _parts(entry)
    truth = short_truth(as_text(rest[0])) if rest else ""
    reader = AnswerReader(question, truth)
    proposals = _proposals(head.task_id, debate.agents, chats, reader)
    sections = [
        Section("Provenance", {"file": file.path}, "facts"),
        Section("Stored truth", rest[:1] and rest[0]),
        Section("Other items", rest[1:]),
    ]
    return Run(
        key=key,
        stamp=file.stamp,
        head=head,
        prompt=Prompt(statement=question),
        proposals=proposals,
        outcome=commonest_answer(proposals, truth, is_scored=reader.kind is not None),
        stored={question: entry},
        describe=partial(list, sections),
        read_setup=partial(dict, file=file.label, question=question),
    )


def _proposals(
    task_id: str, chats: Sequence[Sequence[_Message]], stored: Sequence[Any], reader: AnswerReader
) -> list[Proposal]:
    """An agent's n-th reply is its proposal in round n - 1. It saw the others' round before."""
    replies = [[n for n, m in enumerate(chat) if m.role == "assistant"] for chat in chats]
    proposals: list[Proposal] = []
    earlier: list[Proposal] = []
    for round_ in range(max(map(len, replies))):
        current = []
        for seat, chat in enumerate(chats):
            if round_ >= len(replies[seat]):
                continue
            position, agent = replies[seat][round_], Agent(seat + 1)
            text = chat[position].content or ""
            found = reader.find(text)
            answer = found.text if found else ""
            proposal = Proposal(
                id=content_id(task_id, seat, round_),
                agent=agent,
                agent_label=agent.name(),
                round=round_,
                text=text,
                answer=answer,
                answer_span=found.span if found else None,
                stance=reader.stance(answer),
                unanswered=reader.kind is not None and found is None,
                correct=reader.is_right(answer),
                available=[other.id for other in earlier],
                stored=stored[seat][position],
                read_exchanges=partial(_exchange, chat, position),
            )
            current.append(proposal)
        proposals += current
        earlier = current
    return proposals


def _exchange(chat: Sequence[_Message], position: int) -> list[Exchange]:
    """The prompt is every message before the reply. If there are several, each has its role."""
    before = chat[:position]
    if before and before[-1].role == "assistant":
        prompt = None  # What the agent was asked between two replies was not saved.
    elif len(before) == 1:
        prompt = before[0].content
    else:
        prompt = chat_text((message.role, message.content or "") for message in before)
    return [Exchange(prompt or None, chat[position].content)]


FILE_FORMAT = FileFormat(
    DEBATE, re.compile(r'\[\s*\[\s*\{\s*"(?:role|content)"\s*:'), _recognises, _list_runs
)
