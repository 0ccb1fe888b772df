"""One task of a mapped log, as a `Run`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.mapped.ballots import elections_of
from slowtui.store.formats.mapped.known import with_file_settings
from slowtui.store.formats.mapped.mapping import TASK_RULES, USAGE_RULES, Mapping
from slowtui.store.formats.mapped.messages import first_match, matches, readable, texts_of, value_of
from slowtui.store.formats.mapped.other_fields import task_record, unread_of_task
from slowtui.store.formats.mapped.outcome import StoredResult, outcome_of
from slowtui.store.formats.mapped.replies import LogReplies, has_figures, read_time
from slowtui.store.formats.mapped.scoring import AnswerScorer
from slowtui.store.formats.mapped.tasks import Entry
from slowtui.store.formats.run_file import RunFile, question_key, question_title, unreadable_run
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Prompt, Section
from slowtui.store.model.run import Run

MAPPED = Format("mapped", "mapped log", has_ballots=False, has_own_ids=False)
"""Each task has the flags of what it really holds."""


def read_head(mapping: Mapping, first: Entry, task_id: str, file: RunFile) -> Head:
    """From a task's first entry alone. The run's own head may know more, from later rows."""
    question, label = (value_of(mapping, rule, first) for rule in ("question", "label"))
    head = _head(mapping, first, task_id, file, readable(question), as_text(label))
    if (text := next(texts_of(mapping, first), None)) is None:
        return head
    has_usage = any(first_match(mapping, rule, first, text) for rule in USAGE_RULES)
    return head._replace(
        format=MAPPED._replace(has_usage=True) if has_usage else MAPPED,
        created_at=read_time(value_of(mapping, "time", first, text)),
    )


def read_run(
    mapping: Mapping, entries: Sequence[Entry], task_id: str, file: RunFile, key: str
) -> Run:
    """It never raises: a task that cannot be read is an `unreadable_run`."""
    try:
        return with_file_settings(_read_run(mapping, entries, task_id, file, key), mapping, file)
    except StoreError as error:
        return unreadable_task(task_id, file, key, str(error), entries[0].value)


def unreadable_task(task_id: str, file: RunFile, key: str, cause: str, stored: Any = None) -> Run:
    head = Head(MAPPED, task_id, "", "unfinished", label=file.label)
    head = head._replace(configuration_key=content_key([file.configuration_key, ""]))
    return unreadable_run(
        key, file.stamp, head, Problem("damage", "the task", cause, stored=stored)
    )


def _head(
    mapping: Mapping, first: Entry, task_id: str, file: RunFile, question: str, label: str
) -> Head:
    """With no question, rows are known by their `task`, and any other task shares no prompt."""
    name = question or as_text(value_of(mapping, "task", first))
    opening = None if name else next(texts_of(mapping, first), None)
    return Head(
        format=MAPPED,
        task_id=task_id,
        status="completed",
        state="complete",
        prompt_key=question_key(name or task_id),
        title=question_title(readable(opening.value) if opening else name),
        configuration_key=content_key([file.configuration_key, label]),
        label=label or file.label,
    )


def _read_run(
    mapping: Mapping, entries: Sequence[Entry], task_id: str, file: RunFile, key: str
) -> Run:
    values, row_notes = _task_values(mapping, entries)
    question, label = readable(values["question"]), as_text(values["label"])
    scorer = AnswerScorer(question, readable(values["truth"]), mapping.answer_pattern)
    replies = LogReplies(mapping, entries, task_id, scorer)
    proposals = replies.proposals
    elections = elections_of(replies.votes, proposals, scorer)
    stored = _stored_result(mapping, entries, values)
    outcome, score_notes = outcome_of(task_id, stored, proposals, elections, scorer)
    if elections and outcome.winner_id in elections[-1].by_id:
        elections[-1] = replace(elections[-1], winner_id=outcome.winner_id)

    times = [call.saved_at for call in replies.calls if call.saved_at]
    head = _head(mapping, entries[0], task_id, file, question, label)._replace(
        format=MAPPED._replace(
            has_usage=any(map(has_figures, replies.calls)),
            has_ballots=bool(elections),
            derives_answer=outcome.kind in ("derived", "none"),
        ),
        created_at=min(times, default=None),
    )
    return Run(
        key=key,
        stamp=file.stamp,
        head=head if proposals else head._replace(status="no messages", state="unfinished"),
        prompt=Prompt(statement=question),
        proposals=proposals,
        elections=elections,
        outcome=outcome,
        calls=replies.calls if head.format.has_usage else (),
        last_write=max(times, default=None),
        reading_problems=list(dict.fromkeys(row_notes + replies.notes + score_notes)),
        stored=task_record(mapping, entries),
        describe=partial(_describe, mapping, entries, file, replies.before_speakers),
        read_setup=partial(dict, file=file.label, label=head.label, question=question),
    )


def _task_values(
    mapping: Mapping, entries: Sequence[Entry]
) -> tuple[dict[str, Any], list[Problem]]:
    """What each rule of a task finds, and notes on those that its rows disagree on.

    A `correct` that differs from row to row is each message's own, and says nothing of the task.
    """
    values, notes = {}, []
    for rule in TASK_RULES:
        found = [value_of(mapping, rule, entry) for entry in entries]
        different = {as_text(value): value for value in found if value is not None}
        values[rule] = next(iter(different.values()), None)
        if len(different) > 1 and rule == "truth":
            raise RefusedError(
                f"its rows have {len(different)} values of `{rule}`, so they are of several tasks."
                " Give each task a `task` value of its own"
            )
        if len(different) > 1:
            values[rule] = None if rule == "correct" else values[rule]
            used = "none is used" if values[rule] is None else "the first is used"
            message = f"the task's rows have {len(different)} different values, and {used}"
            notes.append(Problem("note", rule, message))
    return values, notes


def _stored_result(
    mapping: Mapping, entries: Sequence[Entry], values: dict[str, Any]
) -> StoredResult:
    """A row's empty cell is no empty answer: the row with the answer may be yet to come."""
    paths = mapping.paths.get("final_answer", ())
    return StoredResult(
        correct=values["correct"],
        winner=as_text(values["winner"]),
        answer=readable(values["final_answer"]).strip(),
        text=readable(values["final_text"]),
        has_answer=values["final_answer"] is not None
        or (not mapping.joins_rows and any(matches(path, entries[0]) for path in paths)),
        is_expected=bool(paths)
        and (not mapping.is_plain or any(matches(paths[0], row) for row in entries)),
    )


def _describe(
    mapping: Mapping, entries: Sequence[Entry], file: RunFile, before_speakers: str
) -> list[Section]:
    task = as_text(value_of(mapping, "task", entries[0]))
    return [
        Section("Before the first speaker", before_speakers, "written"),
        Section("Provenance", {"file": file.path, "mapping": mapping.name, "task": task}, "facts"),
        unread_of_task(mapping, entries),
    ]
