"""Recording a run to a folder or a database. A call that returns has stored its record."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self

from slowtui.store.derive.tally import count_votes
from slowtui.store.recording.answer import parse_proposal
from slowtui.store.recording.values import LlmUsed, new_id, now, plain, safe_settings, validated
from slowtui.store.records import keys, models
from slowtui.store.records.errors import NotFoundError, RefusedError
from slowtui.store.records.limits import MAX_RECORDS
from slowtui.store.records.parse import parse_trace
from slowtui.store.records.rules import normal_id
from slowtui.store.records.stored import TRACE_VERSION, Json, StoredTask
from slowtui.store.records.trace import Trace
from slowtui.store.sources import Source

_log = logging.getLogger("slowtui")
_FIXED = ("task_id", "prompt_key", "configuration_key", "trace_version", "created_at")


class Recorder:
    """Writes to a runs folder, made if need be, or to the database that a .toml file names.

    Any number of threads and processes may record to one target. Every failure raises a
    `StoreError`. Notices are logged to "slowtui" as warnings, and collected in `notices`.
    """

    def __init__(self, target: str | os.PathLike[str]) -> None:
        self._writer = Source.at(target).writer()
        self.notices: list[str] = []

    def save_prompt(
        self,
        initial_prompt: str,
        input_elements: Sequence[Any] = (),
        *,
        name: str | None = None,
        about: str | None = None,
    ) -> str:
        """Returns the prompt's key. A name or description given here replaces a stored one."""
        identity = plain({"initial_prompt": initial_prompt, "input_elements": input_elements})
        key = keys.prompt_key(**identity)
        new = {"prompt_key": key, "name": None, "about": None, **identity, "created_at": now()}
        stored = self._writer.get_shared("prompt", key)
        metadata = {k: v for k, v in (("name", name), ("about", about)) if v is not None}
        prompt = validated(models.Prompt, (stored or new) | metadata, {}).stored
        if prompt != stored:
            self._writer.put_shared("prompt", key, prompt)
        return key

    def save_configuration(self, configuration: Mapping[str, Any]) -> str:
        """Returns the configuration's key. It is stored without secrets and `base_files`."""
        settings = {k: v for k, v in safe_settings(configuration).items() if k != "base_files"}
        key = keys.configuration_key(settings)
        if self._writer.get_shared("configuration", key) is None:
            record = {"configuration_key": key, "configuration": settings, "created_at": now()}
            self._writer.put_shared("configuration", key, record)
        return key

    def start_task(
        self,
        initial_prompt: str,
        configuration: Mapping[str, Any],
        *,
        input_elements: Sequence[Any] = (),
        name: str | None = None,
        about: str | None = None,
        **fields: Any,
    ) -> "TaskRecorder":
        """Store the prompt, the configuration and a `running` task that also holds `fields`."""
        task_id, started = new_id(), now()
        base_files = fields.pop("base_files", configuration.get("base_files", []))
        own = {
            "task_id": task_id,
            "prompt_key": self.save_prompt(initial_prompt, input_elements, name=name, about=about),
            "configuration_key": self.save_configuration(configuration),
            "trace_version": TRACE_VERSION,
            "base_files": safe_settings(base_files),
            "status": "running",
            "created_at": started,
            "updated_at": started,
        }
        task = validated(models.Task, own, fields).stored
        self._write(task_id, lambda _: StoredTask(task_id, task))
        return TaskRecorder(self, task_id)

    def task(self, task_id: str) -> "TaskRecorder":
        """Carry on with a task that was started earlier, or by another process."""
        return TaskRecorder(self, normal_id(task_id))

    def _write(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        self._writer.update(task_id, change)
        self._notify(self._writer.flush())

    def _notify(self, notices: Sequence[str]) -> None:
        for notice in notices:
            self.notices.append(notice)
            _log.warning("%s", notice)


class TaskRecorder:
    """Adds to one task. Keyword arguments beyond those named are stored as fields.

    As a context manager, it marks a task that is still `running` at the end as `completed`,
    or as `failed` if the block raised.
    """

    def __init__(self, recorder: Recorder, task_id: str) -> None:
        self._recorder = recorder
        self.task_id = task_id

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        def finish(trace: Trace) -> StoredTask:
            ending = {"status": "failed" if kind else "completed"}
            return _touched(trace, ending if trace.status == "running" else {})

        self._change(finish)

    def update(self, **fields: Any) -> None:
        """Set fields of the task, such as `status`, `final_output` or `evaluation_summary`."""
        changed = validated(models.Task, {}, fields).stored
        if fixed := changed.keys() & _FIXED:
            raise RefusedError(f"A task's {min(fixed)} cannot be changed")
        self._change(lambda trace: _touched(trace, changed))

    def add_proposal(
        self,
        agent: str,
        llm_used: LlmUsed,
        round_number: int,
        answer: str | Mapping[str, Any],
        *,
        sources: Sequence[str] = (),
        prompt: str | None = None,
        response: str | None = None,
        call: Json | None = None,
        **fields: Any,
    ) -> models.Proposal:
        """`answer` goes through `parse_proposal`. If it is text, it is also the raw response."""
        content, notices = parse_proposal(answer)
        if response is None and isinstance(answer, str):
            response = answer
        own = {
            "proposal_id": new_id(),
            "proposing_agent_id": agent,
            "round_number": round_number,
            "proposal_content": content,
            "source_proposal_ids": sources,
            **self._answer(llm_used, prompt, response),
            "llm_call_info": call,
            "timestamp": now(),
        }
        proposal = validated(models.Proposal, own, fields)
        self._change(lambda trace: _with_record(trace, "proposals", proposal))
        self._recorder._notify([f"{proposal.name}: {notice}" for notice in notices])
        return proposal

    def add_vote(
        self,
        agent: str,
        llm_used: LlmUsed,
        proposal_id: str | None,
        justification: str,
        *,
        prompt: str | None = None,
        response: str | None = None,
        call: Json | None = None,
        **fields: Any,
    ) -> models.Vote:
        """A vote for no proposal of this task is stored too, and shown as invalid."""
        own = {
            "vote_id": new_id(),
            "voting_agent_id": agent,
            "voted_proposal_id": proposal_id,
            "justification": justification,
            **self._answer(llm_used, prompt, response),
            "llm_call_info": call,
            "timestamp": now(),
        }
        vote = validated(models.Vote, own, fields)
        self._change(lambda trace: _with_record(trace, "votes", vote))
        return vote

    def select_plan(self, proposal_id: str, **fields: Any) -> str:
        """Store the plan: the winner's steps, and its share of the ballots. Returns its id."""
        plan_id = new_id()

        def add_plan(trace: Trace) -> StoredTask:
            if trace.plan:
                raise RefusedError(f"Task {self.task_id} already has a plan")
            own = {"plan_id": plan_id, "task_id": self.task_id, **_plan(trace, proposal_id)}
            return _with_record(trace, "plan", validated(models.Plan, own, fields))

        self._change(add_plan)
        return plan_id

    def add_analysis(
        self,
        llm_used: LlmUsed,
        content: Any,
        *,
        prompt: str | Sequence[str] | None = None,
        response: str | Sequence[str] | None = None,
        calls: Sequence[Json] = (),
        **fields: Any,
    ) -> models.Analysis:
        """Every analysis is a new record. None is ever replaced."""
        own = {
            "analysis_id": new_id(),
            "content": content,
            **self._answer(llm_used, prompt, response),
            "llm_calls": calls,
            "created_at": now(),
        }
        analysis = validated(models.Analysis, own, fields)
        self._change(lambda trace: _with_record(trace, "analyses", analysis))
        return analysis

    def _answer(self, llm_used: LlmUsed, prompt: Any, response: Any) -> Json:
        return {
            "task_id": self.task_id,
            "llm_used": safe_settings(llm_used),
            "raw_llm_prompt_text": prompt,
            "raw_llm_response_text": response,
        }

    def _change(self, change: Callable[[Trace], StoredTask]) -> None:
        def checked(current: StoredTask) -> StoredTask:
            trace = parse_trace(current)
            if current.unread or current.format_1:
                raise RefusedError(f"Cannot add to task {self.task_id}: {current.problems[0]}")
            if current.task is None:
                raise NotFoundError(f"There is no task {self.task_id}")
            return change(trace)

        self._recorder._write(self.task_id, checked)


def _touched(trace: Trace, fields: Json) -> StoredTask:
    return StoredTask(trace.key, trace.task.stored | {"updated_at": now()} | fields)


def _with_record(trace: Trace, part: str, record: models.Record) -> StoredTask:
    if len(trace.stored.records(part)) >= MAX_RECORDS:
        raise RefusedError(f"A task holds at most {MAX_RECORDS:,} {part}")
    addition = _touched(trace, {})
    addition.add(part, record.stored)
    return addition


def _plan(trace: Trace, proposal_id: str) -> Json:
    winner = trace.proposal_by_id.get(normal_id(proposal_id))
    if winner is None:
        raise NotFoundError(f"Task {trace.task_id} has no proposal {proposal_id}")
    return {
        "plan_type": "execution",
        "steps": [step.stored for step in winner.steps],
        "selection_metadata": {
            "winning_proposal_id": winner.id,
            "proposing_agent_id": winner.proposing_agent_id,
            "votes_received": sum(vote.voted_proposal_id == winner.id for vote in trace.votes),
            "total_votes": count_votes(trace).valid_votes,
        },
        "created_at": now(),
    }
