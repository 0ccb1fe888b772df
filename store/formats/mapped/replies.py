"""A mapped task's messages and ballots as proposals and votes, with the calls behind them."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.base.limits import MAX_RECORDS, MAX_SECONDS, MAX_TOKENS
from slowtui.store.base.times import aware, parse_time
from slowtui.store.formats.llms import read_llm
from slowtui.store.formats.mapped.ballots import picks_of
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.messages import (
    LogMessage,
    ballots_of,
    first_match,
    messages_of,
    readable,
    value_of,
)
from slowtui.store.formats.mapped.other_fields import unread_of_reply
from slowtui.store.formats.mapped.paths import PathMatch, Trail
from slowtui.store.formats.mapped.scoring import AnswerScorer, Reading
from slowtui.store.formats.mapped.tasks import Entry, typed
from slowtui.store.formats.run_file import chat_text
from slowtui.store.model.agent import UNNUMBERED, Agent, Llm
from slowtui.store.model.call import Call, Tokens
from slowtui.store.model.head import title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Proposal, Vote

_ROUND = re.compile(r"(?i)(?:(?:r|round|turn)[ _-]?)?([0-9]{1,4})(?:\.0)?")
_SINCE_1970 = (10**8, 10**10)  # a number of seconds in this range is a time


class LogReplies:
    """Reads one task. Its votes' picks are as written."""

    def __init__(
        self, mapping: Mapping, entries: Sequence[Entry], task_id: str, scorer: AnswerScorer
    ) -> None:
        self._mapping, self._task_id = mapping, task_id
        self._agents: dict[str, Agent] = {}
        self._rounds: dict[str, int] = {}
        self._counted: set[tuple[str, int, Trail]] = set()
        self.calls: list[Call] = []
        self.notes: list[Problem] = []

        found = [messages_of(mapping, entry) for entry in entries]
        messages = [message for own, _ in found for message in own]
        ballots = [(entry, ballot) for entry in entries for ballot in ballots_of(mapping, entry)]
        if max(len(messages), len(ballots)) > MAX_RECORDS:
            raise RefusedError(f"it has more than the limit of {MAX_RECORDS:,} messages or ballots")
        self._sharing = Counter(id(message.found.holder) for message in messages)
        self._sharing.update(id(ballot.holder) for _, ballot in ballots)

        self.before_speakers = "\n\n".join(text for _, own in found for text in own)
        self.proposals = self._proposals(messages, scorer)
        self._last_llms = {proposal.agent: proposal.llm for proposal in self.proposals}
        self.votes = [self._vote(number, *each) for number, each in enumerate(ballots)]
        if mapping.joins_rows:
            self._count_other_rows(entries)

    def _proposals(self, messages: Sequence[LogMessage], scorer: AnswerScorer) -> list[Proposal]:
        mapping, proposals = self._mapping, []
        next_round: dict[Agent, int] = {}
        readings = scorer.readings([(each.text, self._stored_answer(each)) for each in messages])
        for number, (entry, found, text) in enumerate(messages):
            model = value_of(mapping, "model", entry, found)
            name = as_text(value_of(mapping, "agent", entry, found)).strip() or as_text(model)
            if (agent := self._agents.get(name)) is None:
                agent = self._agents[name] = Agent(len(self._agents) + 1, _label(name))
            round_ = self._round(value_of(mapping, "round", entry, found), next_round.get(agent, 0))
            next_round[agent] = round_ + 1
            saved_at, prompt = self._time(entry, found), value_of(mapping, "prompt", entry, found)
            proposal = Proposal(
                id=content_id(self._task_id, number),
                agent=agent,
                agent_label=name or agent.name(),
                round=round_,
                llm=read_llm(model),
                saved_at=saved_at,
                text=text,
                read_exchanges=partial(_exchange, prompt, found.value, text),
                **readings[number]._asdict(),
                **self._record(entry, found, "text"),
            )
            proposals.append(proposal)
            call = partial(Call, proposal.id, "agent", f"round {round_}", round_, agent)
            self.calls.append(call(proposal.llm, **self._usage(entry, found)))
        return sorted(proposals, key=lambda proposal: proposal.round)

    def _stored_answer(self, message: LogMessage) -> Reading:
        stored = value_of(self._mapping, "answer", message.entry, message.found)
        answer = readable(stored).strip()
        return Reading(answer, unanswered=stored is not None and not answer)

    def _vote(self, number: int, entry: Entry, ballot: PathMatch) -> Vote:
        own = partial(self._beside, entry, ballot)
        names = value_of(self._mapping, "voter", entry, ballot), own("agent"), own("model")
        name = next(filter(None, map(as_text, names)), "").strip()
        stranger = Agent(UNNUMBERED, _label(name, "voter") or f"unnamed voter {number + 1}")
        voter = self._agents.get(name, stranger) if name else stranger
        last_round = self.proposals[-1].round if self.proposals else 0
        is_a_row = self._mapping.joins_rows and self._sharing[id(ballot.holder)] == 1
        vote = Vote(
            id=content_id(self._task_id, "vote", number),
            voter=voter,
            voter_label=name or voter.name(),
            round=min(self._round(own("round"), last_round), last_round),
            llm=read_llm(own("model")) if own("model") else self._last_llms.get(voter, Llm()),
            picks=picks_of(ballot.value),
            read_exchanges=partial(_exchange, own("prompt"), ballot.value, as_text(ballot.value)),
            **self._record(entry, ballot, "vote"),
        )
        if is_a_row:
            call = partial(Call, vote.id, "voter", "voting", vote.round, voter, vote.llm)
            self.calls.append(call(**self._usage(entry, ballot)))
        return vote

    def _count_other_rows(self, rows: Sequence[Entry]) -> None:
        """A row with no text, such as a failed call's, was paid for. One of totals names nobody."""
        for row in rows:
            if id(row.value) not in self._sharing:
                place = PathMatch(None, row.captures, ("",), row.value)
                value = partial(value_of, self._mapping, entry=row, text=place)
                llm = read_llm(value("model"))
                call = Call("", "agent", "other", llm=llm, **self._usage(row, place))
                if has_figures(call) and (llm.model or value("agent") is not None):
                    self.calls.append(call)

    def _record(self, entry: Entry, found: PathMatch, rule: str) -> dict[str, Any]:
        """A reply's stored record is the object that holds it, unless that holds more."""
        is_the_task = found.holder is entry.value and not self._mapping.joins_rows
        if is_the_task or not isinstance(found.holder, dict) or self._sharing[id(found.holder)] > 1:
            return {"stored": {rule: found.value}}
        describe = partial(unread_of_reply, self._mapping, entry, found)
        return {"stored": found.holder, "describe": describe}

    def _beside(self, entry: Entry, ballot: PathMatch, rule: str) -> Any:
        """A message's rule applies to a ballot where it finds what is stored right beside it."""
        found = first_match(self._mapping, rule, entry, ballot)
        return found.value if found and found.holder is ballot.holder else ballot.captures.get(rule)

    def _round(self, stored: Any, default: int) -> int:
        """A stored number stays. A name, such as "rebuttal", comes after the rounds before it."""
        if stored is None:
            return default
        name = as_text(stored).strip()
        if name not in self._rounds:
            numbered = _ROUND.fullmatch(name)
            after_the_last = max(self._rounds.values(), default=-1) + 1
            self._rounds[name] = int(numbered[1]) if numbered else after_the_last
        return self._rounds[name]

    def _usage(self, entry: Entry, text: PathMatch) -> dict[str, Any]:
        figure = partial(self._figure, entry, text)
        counts = figure("input_tokens", MAX_TOKENS), figure("output_tokens", MAX_TOKENS)
        return {
            "tokens": Tokens(*(None if count is None else int(count) for count in counts)),
            "seconds": figure("seconds", MAX_SECONDS),
            "saved_at": self._time(entry, text),
        }

    def _figure(self, entry: Entry, text: PathMatch, rule: str, most: int) -> float | None:
        """One stored figure is counted once, however many messages lead to it."""
        found = first_match(self._mapping, rule, entry, text)
        if found is None or (rule, id(entry), found.trail) in self._counted:
            return None
        self._counted.add((rule, id(entry), found.trail))
        number = typed(found.value) if isinstance(found.value, str) else found.value
        is_number = isinstance(number, int | float) and not isinstance(number, bool)
        if is_number and 0 <= number <= most and (rule == "seconds" or number % 1 == 0):
            return float(number)
        if number is not None:
            message = f"“{title_of(as_text(number))}” is not a number of them, and is left out"
            self.notes.append(Problem("note", rule, message))
        return None

    def _time(self, entry: Entry, text: PathMatch) -> datetime | None:
        stored = value_of(self._mapping, "time", entry, text)
        time = read_time(stored)
        if time is None and stored is not None:
            message = "it is neither in ISO 8601 nor in seconds since 1970, and is left out"
            self.notes.append(Problem("note", "time", message))
        return time


def has_figures(call: Call) -> bool:
    return call.tokens != Tokens() or call.seconds is not None


def read_time(stored: Any) -> datetime | None:
    """ISO 8601, or seconds or milliseconds since 1970."""
    stored = typed(stored) if isinstance(stored, str) else stored
    if isinstance(stored, int | float):
        earliest, latest = _SINCE_1970
        scale = next((n for n in (1, 1000) if earliest * n < stored < latest * n), None)
        return None if scale is None else datetime.fromtimestamp(stored / scale, UTC)
    time = parse_time(stored)
    return time and aware(time)


def _label(name: str, role: str = "agent") -> str:
    """A number or a letter alone would not read as a name."""
    return f"{role} {name}" if name.isdigit() or len(name) == 1 else name


def _exchange(prompt: Any, stored: Any, text: str) -> list[Exchange]:
    match prompt:
        case [{"role": _, "content": _}, *_] if all(isinstance(each, dict) for each in prompt):
            sent = chat_text((each.get("role"), readable(each.get("content"))) for each in prompt)
        case _:
            sent = readable(prompt)
    return [Exchange(sent or None, text if isinstance(stored, str) else as_text(stored))]
