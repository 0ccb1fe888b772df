"""Multi-agent debate (Du et al., composable-models/llm_multiagent_debate), and its forks.

    {"<question>": [[[{role, content}, ...], ...one chat for each agent], "<truth>"]}

There are no ballots, models, ids or dates. The result is derived from the agents' last replies,
by the rules of the writer's scoring scripts. Unlike them, this reads a number as it is written,
with its minus sign and its thousands.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.text import plural
from slowtui.store.base.validation import explain
from slowtui.store.formats.run_file import FileFormat, RunFile, question_key, unreadable_run
from slowtui.store.model.agent import Agent
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Prompt, Proposal, Section
from slowtui.store.model.run import Run

DEBATE = Format("debate", "multi-agent debate", has_ballots=False, derives_answer=True)

_MMLU_OPENING = "Can you answer the following question as accurately as possible?"
_NUMBER = re.compile(
    r"(?:(?<![\w)}\]%-])-\$?)?"  # a minus sign, but not the one in 5-3
    r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?"
)
_IN_BRACES = re.compile(r"\{(-?[0-9.,$\\]+)\}")
_IN_BRACKETS = re.compile(r"\((\w)\)")


class _Message(BaseModel):
    role: str
    content: str | None = None


class _Debate(BaseModel):
    agents: list[list[_Message]]


class _Scorer(NamedTuple):
    """How answers are found in replies, and compared with the truth."""

    truth: str
    find_answer: Callable[[str], str] = lambda reply: ""
    is_right: Callable[[str], bool | None] = lambda answer: None
    rule: str = ""


def _recognises(value: Any) -> bool:
    return isinstance(value, dict) and any(_parts(entry)[0] for entry in value.values())


def _parts(entry: Any) -> tuple[list[Any], list[Any]]:
    """The agents' chats and what follows them. A biography has only the chats."""
    match entry:
        case [[[{"role": _}, *_], *_] as chats, *rest]:
            return chats, rest
        case [[{"role": _}, *_], *_]:
            return entry, []
    return [], []


def _read_runs(value: Any, file: RunFile) -> Iterator[Run]:
    for number, (question, entry) in enumerate(value.items()):
        head = Head(
            format=DEBATE,
            task_id=content_id(question, entry),
            status="completed",
            state="complete",
            prompt_key=question_key(question),
            title=title_of(question.removeprefix(_MMLU_OPENING)),
            configuration_key=file.configuration_key,
            label=file.label,
        )
        key, (chats, rest) = file.key(number, head.task_id), _parts(entry)
        try:
            debate = _Debate.model_validate({"agents": chats or None})
        except ValidationError as error:
            problem = Problem("damage", f"question {number + 1}", explain(error), stored=entry)
            yield unreadable_run(key, file.stamp, head, problem)
            continue
        scorer = _scorer(as_text(rest[0]) if rest else "")
        proposals = _proposals(head.task_id, debate.agents, chats, scorer)
        sections = [Section("Stored truth", rest[:1] and rest[0]), Section("Other items", rest[1:])]
        yield Run(
            key=key,
            stamp=file.stamp,
            head=head,
            prompt=Prompt(statement=question),
            proposals=proposals,
            outcome=_outcome(proposals, scorer),
            stored={question: entry},
            describe=partial(
                list, [Section("Provenance", {"file": file.path}, "facts"), *sections]
            ),
            read_setup=partial(dict, file=file.label, question=question),
        )


def _proposals(
    task_id: str, chats: Sequence[Sequence[_Message]], stored: Sequence[Any], scorer: _Scorer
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
            answer = scorer.find_answer(text)
            proposal = Proposal(
                id=content_id(task_id, seat, round_),
                agent=agent,
                agent_label=agent.name(),
                round=round_,
                text=text,
                answer=answer,
                stance=answer if (number := _as_number(answer)) is None else f"{number:f}",
                unanswered=bool(scorer.rule) and not answer,
                correct=scorer.is_right(answer),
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
    if len(before) == 1:
        prompt = before[0].content
    else:
        prompt = "\n\n".join(f"[{message.role}]\n{message.content or ''}" for message in before)
    return [Exchange(prompt or None, chat[position].content)]


def _outcome(proposals: Sequence[Proposal], scorer: _Scorer) -> Outcome:
    """The commonest last answer, compared as text. A tie goes to the earliest agent."""
    if not scorer.rule:
        method = (
            "No answer is derived: the file stores only the agents' replies, and slowtui knows"
            " how to read an answer from them only for GSM and MMLU."
        )
        return Outcome(method=method, truth=scorer.truth)
    last = {proposal.agent: proposal.answer for proposal in proposals}
    counts = Counter(answer for _, answer in sorted(last.items()) if answer).most_common()
    if not counts:
        method = f"No agent's last reply holds an answer. {scorer.rule}"
        return Outcome(method=method, truth=scorer.truth, correct=scorer.is_right(""))
    answer, count = counts[0]
    tie = len(counts) > 1 and counts[1][1] == count
    method = f"The commonest last answer, given by {count} of {plural(len(last), 'agent')}."
    if tie:
        method += " It is tied, and the earliest agent's answer stands."
    return Outcome(
        kind="derived",
        method=f"{method} {scorer.rule}",
        tie=tie,
        answer=answer,
        truth=scorer.truth,
        correct=scorer.is_right(answer),
    )


def _scorer(truth: str) -> _Scorer:
    """The kind of task is told by its truth: a worked solution for GSM, a letter for MMLU."""
    if "####" in truth:
        truth = truth.rpartition("####")[2].strip()
        number = _as_number(truth)
        rule = "An answer is the last number in braces, or else the last number."
        if number is None:
            return _Scorer(truth, _gsm_answer, rule=rule)
        return _Scorer(truth, _gsm_answer, lambda answer: _as_number(answer) == number, rule)
    if re.fullmatch("[A-Z]", truth):
        rule = "An answer is the last letter in round brackets, or else the last number."
        return _Scorer(truth, _mmlu_answer, lambda answer: answer == truth, rule)
    return _Scorer(truth)


def _gsm_answer(reply: str) -> str:
    reply = reply.replace("{,}", ",")  # LaTeX's comma between thousands
    braced = [found for found in _IN_BRACES.findall(reply) if _NUMBER.search(found)]
    return re.sub(r"[,$\\]", "", braced[-1] if braced else _last(_NUMBER, reply))


def _mmlu_answer(reply: str) -> str:
    return _last(_IN_BRACKETS, reply).upper() or _last(_NUMBER, reply)


def _last(pattern: re.Pattern[str], text: str) -> str:
    found: list[str] = pattern.findall(text)
    return found[-1] if found else ""


def _as_number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace(",", "").removeprefix("$"))
        return number.normalize() if number.is_finite() else None
    except ArithmeticError:
        return None


FILE_FORMAT = FileFormat(
    DEBATE, re.compile(r'\[\s*\[\s*\{\s*"(?:role|content)"\s*:'), _recognises, _read_runs
)
