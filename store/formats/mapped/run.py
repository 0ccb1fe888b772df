"""One task of a mapped log, as a `Run`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import content_id, content_key
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.limits import MAX_RECORDS, MAX_SECONDS, MAX_TOKENS
from slowtui.store.base.times import aware, parse_time
from slowtui.store.formats import run_file
from slowtui.store.formats.mapped.ballots import election_of, picks_of
from slowtui.store.formats.mapped.known import with_file_settings
from slowtui.store.formats.mapped.mapping import MESSAGE_RULES, TASK_RULES, USAGE_RULES, Mapping
from slowtui.store.formats.mapped.messages import (
    LogMessage,
    first_match,
    matches,
    messages_of,
    readable,
    texts_of,
    value_of,
)
from slowtui.store.formats.mapped.outcome import StoredResult, outcome_of
from slowtui.store.formats.mapped.paths import Found, Trail
from slowtui.store.formats.mapped.scoring import Scorer
from slowtui.store.formats.mapped.tasks import Entry, task_key, typed
from slowtui.store.formats.run_file import RunFile
from slowtui.store.formats.slow_thinker.replies import read_llm
from slowtui.store.model.agent import UNNUMBERED, Agent, Llm
from slowtui.store.model.call import Call, Role, Tokens
from slowtui.store.model.election import Election
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Prompt, Proposal, Section, Vote
from slowtui.store.model.run import Run

MAPPED = Format("mapped", "mapped log", has_ballots=False, has_own_ids=False)

_ROUND = re.compile(r"(?i)(?:r|round|turn)?[ _-]?([0-9]{1,4})(?:\.0)?")
_SINCE_1970 = (10**8, 10**10)  # a number of seconds in this range is a time


def read_head(mapping: Mapping, first: Entry, task_id: str, file: RunFile) -> Head:
    """From a task's first entry alone. The run's own head may know more, from later rows."""
    text = next(texts_of(mapping, first), None)
    has_usage = any(first_match(mapping, rule, first, text) for rule in USAGE_RULES if text)
    head = _head(mapping, [first], task_id, file)
    return head._replace(
        format=MAPPED._replace(has_usage=has_usage),
        created_at=_time(value_of(mapping, "time", first, text)) if text else None,
    )


def read_run(
    mapping: Mapping, entries: Sequence[Entry], task_id: str, file: RunFile, key: str
) -> Run:
    """It never raises: a task that cannot be read is an `unreadable_run`."""
    try:
        run = _TaskReader(mapping, entries, task_id).run(file, key)
        return with_file_settings(run, mapping, file)
    except StoreError as error:
        problem = Problem("damage", "the task", str(error), stored=entries[0].value)
        head = Head(MAPPED, task_id, "", "unfinished", label=file.label)
        head = head._replace(configuration_key=file.configuration_key)
        return run_file.unreadable_run(key, file.stamp, head, problem)


def _head(mapping: Mapping, entries: Sequence[Entry], task_id: str, file: RunFile) -> Head:
    """With no question, rows are known by their `task`, and any other task shares no prompt."""
    question = readable(_first_value(mapping, "question", entries))
    name = question or (task_key(mapping, entries[0]) if mapping.joins_rows else "")
    label = as_text(_first_value(mapping, "label", entries))
    opening = None if name else next(texts_of(mapping, entries[0]), None)
    return Head(
        format=MAPPED,
        task_id=task_id,
        status="completed",
        state="complete",
        prompt_key=run_file.question_key(name or task_id),
        title=title_of(readable(opening.value) if opening else name),
        configuration_key=content_key([file.configuration_key, label]),
        label=label or file.label,
    )


def _first_value(mapping: Mapping, rule: str, entries: Sequence[Entry]) -> Any:
    values = (value_of(mapping, rule, entry) for entry in entries)
    return next((value for value in values if value is not None), None)


class _TaskReader:
    def __init__(self, mapping: Mapping, entries: Sequence[Entry], task_id: str) -> None:
        self._mapping, self._entries, self._task_id = mapping, entries, task_id
        self._agents: dict[str, Agent] = {}
        self._rounds: dict[str, int] = {}
        self._calls: list[Call] = []
        self._times: list[datetime] = []
        self._counted: set[tuple[str, int, Trail]] = set()
        self._notes: list[Problem] = []

    def run(self, file: RunFile, key: str) -> Run:
        mapping, entries = self._mapping, self._entries
        found = [messages_of(mapping, entry) for entry in entries]
        messages = [message for own, _ in found for message in own]
        if len(messages) > MAX_RECORDS:
            raise RefusedError(f"it has more than the limit of {MAX_RECORDS:,} messages")
        values = {rule: self._task_value(rule) for rule in TASK_RULES}
        question = readable(values["question"])
        scorer = Scorer(question, readable(values["truth"]), mapping.answer_pattern)
        proposals = scorer.scored(self._proposals(messages))
        elections = self._elections(proposals, scorer)
        stored = StoredResult(
            correct=values["correct"],
            winner=as_text(values["winner"]),
            answer=readable(values["final_answer"]),
            text=readable(values["final_text"]),
            has_answer=self._has_place_for("final_answer"),
            is_expected=not mapping.is_plain and "final_answer" in mapping.paths,
        )
        outcome, notes = outcome_of(self._task_id, stored, proposals, elections, scorer)
        if elections and outcome.winner_id in elections[-1].by_id:
            elections[-1] = replace(elections[-1], winner_id=outcome.winner_id)
        head = _head(mapping, entries, self._task_id, file)._replace(
            format=MAPPED._replace(
                has_usage=any(map(_has_figures, self._calls)),
                has_ballots=bool(elections),
                derives_answer=outcome.kind in ("derived", "none"),
            ),
            created_at=min(self._times, default=None),
        )
        openings = "\n\n".join(text for _, own in found for text in own)
        return Run(
            key=key,
            stamp=file.stamp,
            head=head if proposals else head._replace(status="no messages", state="unfinished"),
            prompt=Prompt(statement=question),
            proposals=proposals,
            elections=elections,
            outcome=outcome,
            calls=self._calls if head.format.has_usage else (),
            last_write=max(self._times, default=None),
            reading_problems=list(dict.fromkeys(self._notes + notes)),
            stored=_stored(mapping, entries),
            describe=partial(_describe_task, mapping, entries, file, openings),
            read_setup=partial(dict, file=file.label, label=head.label, question=question),
        )

    def _task_value(self, rule: str) -> Any:
        """Rows that disagree on a score or a truth hold each message's own, or several tasks'."""
        values = (value_of(self._mapping, rule, entry) for entry in self._entries)
        different = {as_text(value): value for value in values if value is not None}
        if len(different) > 1:
            is_unusable = rule in ("truth", "correct")
            used = "none is used" if is_unusable else "the first is used"
            self._note(rule, f"the task's rows have {len(different)} different values, and {used}")
            if is_unusable:
                return None
        return next(iter(different.values()), None)

    def _has_place_for(self, rule: str) -> bool:
        paths = self._mapping.paths.get(rule, ())
        return any(matches(path, entry) for path in paths for entry in self._entries)

    def _proposals(self, messages: Sequence[LogMessage]) -> list[Proposal]:
        sharing = Counter(id(message.found.holder) for message in messages)
        next_round: Counter[Agent] = Counter()
        proposals = []
        for number, (entry, found, text) in enumerate(messages):
            value = partial(value_of, self._mapping, entry=entry, text=found)
            model = as_text(value("model")).strip()
            name = as_text(value("agent")).strip() or model
            agent = self._agents.setdefault(name, Agent(len(self._agents) + 1, _label(name)))
            round_ = self._round(value("round"), next_round[agent])
            next_round[agent] = round_ + 1
            is_alone = isinstance(found.holder, dict) and sharing[id(found.holder)] == 1
            proposal = Proposal(
                id=content_id(self._task_id, number),
                agent=agent,
                agent_label=name or agent.name(),
                round=round_,
                llm=read_llm(model),
                saved_at=self._time(entry, found),
                text=text,
                answer=readable(value("answer")).strip(),
                stored=found.holder if is_alone else {"text": found.value},
                read_exchanges=partial(_exchange, value("prompt"), found.value, text),
                describe=partial(_describe_message, self._mapping, entry, found)
                if is_alone and (self._mapping.joins_rows or found.holder is not entry.value)
                else tuple,
            )
            proposals.append(proposal)
            self._calls.append(self._call(proposal, "agent", agent, entry, found))
        return sorted(proposals, key=lambda proposal: proposal.round)

    def _round(self, stored: Any, default: int) -> int:
        """A stored number stays. A name, such as "rebuttal", comes after the rounds before it."""
        if stored is None:
            return default
        name = as_text(stored).strip()
        if name not in self._rounds:
            numbered = _ROUND.fullmatch(name) if not name.startswith("-") else None
            after_the_last = max(self._rounds.values(), default=-1) + 1
            self._rounds[name] = int(numbered[1]) if numbered else after_the_last
        return self._rounds[name]

    def _elections(self, proposals: Sequence[Proposal], scorer: Scorer) -> list[Election]:
        by_round = defaultdict(list)
        for vote in self._votes(proposals):
            by_round[vote.round].append(vote)
        elections = []
        for round_, votes in sorted(by_round.items()):
            last = {p.agent: p for p in proposals if p.round <= round_}
            elections.append(election_of(round_, votes, [last[a] for a in sorted(last)], scorer))
        return elections

    def _votes(self, proposals: Sequence[Proposal]) -> Iterator[Vote]:
        ballots = [
            (entry, found)
            for entry in self._entries
            for path in self._mapping.paths.get("vote", ())
            for found in matches(path, entry)
            if found.value is not None
        ]
        if len(ballots) > MAX_RECORDS:
            raise RefusedError(f"it has more than the limit of {MAX_RECORDS:,} ballots")
        last_round = max((proposal.round for proposal in proposals), default=0)
        llms = {proposal.agent: proposal.llm for proposal in proposals}
        for number, (entry, found) in enumerate(ballots):
            own = partial(self._ballot_value, entry, found)
            name = found.captures.get("voter") or own("agent") or own("model") or str(number + 1)
            voter = self._agents.get(name) or Agent(UNNUMBERED, _label(name, "voter"))
            vote = Vote(
                id=content_id(self._task_id, "vote", number),
                voter=voter,
                voter_label=name,
                round=min(self._round(own("round") or None, last_round), last_round),
                llm=read_llm(own("model")) if own("model") else llms.get(voter, Llm()),
                picks=picks_of(found.value),
                stored=found.holder if "voter" not in _last_names(found) else {name: found.value},
            )
            if self._mapping.joins_rows and next(texts_of(self._mapping, entry), None) is None:
                self._calls.append(self._call(vote, "voter", voter, entry, found))
            yield vote

    def _ballot_value(self, entry: Entry, ballot: Found, rule: str) -> str:
        """A message's rule applies to a ballot where it finds what is stored right beside it."""
        found = first_match(self._mapping, rule, entry, ballot)
        is_beside = found is not None and found.holder is ballot.holder
        return as_text(found.value if found and is_beside else ballot.captures.get(rule)).strip()

    def _call(
        self, reply: Proposal | Vote, role: Role, agent: Agent, entry: Entry, text: Found
    ) -> Call:
        figure = partial(self._figure, entry, text)
        counts = figure("input_tokens", MAX_TOKENS), figure("output_tokens", MAX_TOKENS)
        return Call(
            record_id=reply.id,
            role=role,
            stage=f"round {reply.round}" if role == "agent" else "voting",
            round=reply.round,
            agent=agent,
            llm=reply.llm,
            tokens=Tokens(*(None if count is None else int(count) for count in counts)),
            seconds=figure("seconds", MAX_SECONDS),
            saved_at=reply.saved_at,
        )

    def _figure(self, entry: Entry, text: Found, rule: str, most: int) -> float | None:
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
            self._note(rule, f"“{title_of(as_text(number))}” is no such figure, and is left out")
        return None

    def _time(self, entry: Entry, text: Found) -> datetime | None:
        stored = value_of(self._mapping, "time", entry, text)
        if time := _time(stored):
            self._times.append(time)
        elif stored is not None:
            self._note("time", "is neither in ISO 8601 nor in seconds since 1970, and is left out")
        return time

    def _note(self, rule: str, message: str) -> None:
        self._notes.append(Problem("note", rule, message))


def _last_names(found: Found) -> list[str]:
    """The captures that are the last key of a match."""
    return [
        name for name, text in found.captures.items() if [text] == [*map(str, found.trail[-1:])]
    ]


def _label(name: str, role: str = "agent") -> str:
    """A number or a letter alone would not read as a name."""
    return f"{role} {name}" if name.isdigit() or len(name) == 1 else name


def _has_figures(call: Call) -> bool:
    return call.tokens != Tokens() or call.seconds is not None


def _time(stored: Any) -> datetime | None:
    if isinstance(stored, int | float):
        earliest, latest = _SINCE_1970
        seconds = next((s for s in (stored, stored // 1000) if earliest < s < latest), None)
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
    time = parse_time(stored)
    return time and aware(time)


def _exchange(prompt: Any, stored: Any, text: str) -> list[Exchange]:
    """A prompt that is a chat has each message under its role."""
    match prompt:
        case [{"role": _, "content": _}, *_] if all(isinstance(each, dict) for each in prompt):
            sent = "\n\n".join(f"[{m.get('role')}]\n{readable(m.get('content'))}" for m in prompt)
        case _:
            sent = readable(prompt)
    return [Exchange(sent or None, text if isinstance(stored, str) else as_text(stored))]


def _stored(mapping: Mapping, entries: Sequence[Entry]) -> Json:
    """The task's record, whose scalars are its `task.` fields. Of rows, those they agree on."""
    first = entries[0]
    if not mapping.joins_rows:
        own = first.value if isinstance(first.value, dict) else {"items": first.value}
        return first.captures | own
    rows = [entry.value for entry in entries]
    of_messages = _keys_read(mapping, entries, ("text", "vote", *MESSAGE_RULES))
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items() if isinstance(row, dict) else ():
            if value is not None and name not in of_messages:
                values[name].append(value)
    shared = {name: each[0] for name, each in values.items() if each.count(each[0]) == len(each)}
    return shared | {"rows": rows}


def _keys_read(mapping: Mapping, entries: Sequence[Entry], rules: Sequence[str]) -> set[Any]:
    """The entries' own keys that these rules lead into."""
    paths = [path for rule in rules for path in mapping.paths.get(rule, ()) if path.steps]
    literal = {path.steps[0].key for path in paths if not path.is_relative or mapping.joins_rows}
    return literal | {found.trail[0] for path in paths for found in matches(path, entries[0])}


def _describe_task(
    mapping: Mapping, entries: Sequence[Entry], file: RunFile, openings: str
) -> list[Section]:
    read = _keys_read(mapping, entries, [rule for rule in mapping.paths if rule != "tasks"])
    others = run_file.other_fields(_stored(mapping, entries), {*read, "rows", "items", "question"})
    provenance = {"file": file.path, "mapping": mapping.name}
    if mapping.joins_rows:
        provenance["task"] = task_key(mapping, entries[0])
    return [
        Section("Before the first speaker", openings, "written"),
        Section("Provenance", provenance, "facts"),
        Section("Other fields", others, field=""),
    ]


def _describe_message(mapping: Mapping, entry: Entry, text: Found) -> list[Section]:
    rules = (rule for rule in mapping.paths if rule != "tasks")
    found = (
        each for r in rules for path in mapping.paths[r] for each in matches(path, entry, text)
    )
    read = {each.trail[-1] for each in (text, *found) if each.holder is text.holder}
    return [Section("Other fields", run_file.other_fields(text.holder, read), field="")]
