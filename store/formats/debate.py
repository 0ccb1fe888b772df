"""Multi-agent debate (Du et al., composable-models/llm_multiagent_debate), and its forks.

    {"<question>": [[[{role, content}, ...], ...one chat for each agent], "<truth>"]}

There are no ballots, models, ids or dates. The result is the vote of the agents' last replies.
One fork saves the question with no role, and each reply as a bare string.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from slowtui.store.base.ids import content_id, number_in
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.derive.answers import AnswerReader, commonest_answer
from slowtui.store.formats.run_file import (
    FileFormat,
    Items,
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


_MOST_FAULTS_NAMED = 3

_Chat = Sequence[Json]
"""An agent's messages. Each has a `role`, and may have a `content`."""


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


def _faults(chats: Sequence[Any]) -> Iterator[str]:
    """Written out, since importing pydantic would take as long as reading 10 MB of debates."""
    if not chats:
        yield "agents should be a list"
    for seat, chat in enumerate(chats):
        if not isinstance(chat, list):
            yield f"agents[{seat}] should be a list"
            continue
        for number, message in enumerate(chat):
            if not isinstance(message, dict):
                yield f"agents[{seat}][{number}] should be an object"
                continue
            if not isinstance(message.get("role"), str):
                fault = "should be text" if "role" in message else "is missing"
                yield f"agents[{seat}][{number}].role {fault}"
            if (content := message.get("content")) is not None and not isinstance(content, str):
                yield f"agents[{seat}][{number}].content should be text"


def _list_runs(value: Any, file: RunFile) -> Iterator[ListedRun]:
    configuration_key, label = file.configuration_key, file.label
    for number, (question, entry) in enumerate(value.items()):
        head = Head(
            format=DEBATE,
            task_id=content_id(question, entry),
            status="completed",
            state="complete",
            prompt_key=question_key(question),
            title=question_title(question),
            configuration_key=configuration_key,
            label=label,
        )
        yield _listed(question, entry, file.key(number, head.task_id), head, file)


def _read_item(value: Any, key: str, head: Head, file: RunFile) -> Run:
    [(question, entry)] = value.items()
    return _listed(question, entry, key, head, file).make()


def _listed(question: str, entry: Any, key: str, head: Head, file: RunFile) -> ListedRun:
    agents = list(map(_with_roles, _parts(entry)[0]))
    if not (faults := list(_faults(agents))):
        return ListedRun(key, head, partial(_read_run, key, file, head, question, entry, agents))
    message = "; ".join(faults[:_MOST_FAULTS_NAMED])
    if len(faults) > _MOST_FAULTS_NAMED:
        message += f" (and {len(faults) - _MOST_FAULTS_NAMED} more)"
    problem = Problem("damage", f"question {number_in(key) + 1}", message, stored=entry)
    return ListedRun.of(unreadable_run(key, file.stamp, head, problem))


def _read_run(
    key: str, file: RunFile, head: Head, question: str, entry: Any, agents: Sequence[_Chat]
) -> Run:
    chats, rest = _parts(entry)
    truth = short_truth(as_text(rest[0])) if rest else ""
    reader = AnswerReader(question, truth)
    proposals = _proposals(head.task_id, agents, chats, reader)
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
    task_id: str, chats: Sequence[_Chat], stored: Sequence[Any], reader: AnswerReader
) -> list[Proposal]:
    """An agent's n-th reply is its proposal in round n - 1. It saw the others' round before."""
    replies = [[n for n, m in enumerate(chat) if m["role"] == "assistant"] for chat in chats]
    proposals: list[Proposal] = []
    earlier: list[str] = []
    for round_ in range(max(map(len, replies))):
        current = []
        for seat, chat in enumerate(chats):
            if round_ >= len(replies[seat]):
                continue
            position, agent = replies[seat][round_], Agent(seat + 1)
            since = replies[seat][round_ - 1] + 1 if round_ else position
            new = partial(_new_exchange, chat, since, position) if since < position else None
            text = chat[position].get("content") or ""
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
                available=earlier,
                stored=stored[seat][position],
                read_exchanges=partial(_exchange, chat, position),
                read_new_exchanges=new,
            )
            current.append(proposal)
        proposals += current
        earlier = [proposal.id for proposal in current]
    return proposals


def _exchange(chat: _Chat, position: int) -> list[Exchange]:
    """The prompt is every message before the reply. If there are several, each has its role."""
    before = chat[:position]
    if before and before[-1]["role"] == "assistant":
        prompt = None  # What the agent was asked between two replies was not saved.
    elif len(before) == 1:
        prompt = before[0].get("content")
    else:
        prompt = _under_roles(before)
    return [Exchange(prompt or None, chat[position].get("content"))]


def _new_exchange(chat: _Chat, since: int, position: int) -> list[Exchange]:
    """Of its prompt, only the messages since the agent's previous reply."""
    return [Exchange(_under_roles(chat[since:position]), chat[position].get("content"))]


def _under_roles(messages: _Chat) -> str:
    return chat_text((message["role"], message.get("content") or "") for message in messages)


FILE_FORMAT = FileFormat(_recognises, _list_runs, Items(dict, _read_item))
