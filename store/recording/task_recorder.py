"""Adding to one task. A call that returns has stored its record."""

from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self

from slowtui.store.base.errors import NotFoundError, RefusedError, StoreError
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.derive.tally import count_votes
from slowtui.store.formats.slow_thinker import models
from slowtui.store.formats.slow_thinker.parse import parse_trace
from slowtui.store.formats.slow_thinker.rules import normal_id
from slowtui.store.formats.slow_thinker.stored import Json, StoredTask
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.recording.answer import parse_proposal
from slowtui.store.recording.target import Target
from slowtui.store.recording.values import LlmUsed, new_id, now, validated

_FIXED = ("task_id", "prompt_key", "configuration_key", "trace_version", "created_at")


class TaskRecorder:
    """Adds to one task. Keyword arguments beyond those named are stored as fields.

    As a context manager, it marks a task that is still `running` at the end as `completed`,
    or as `failed` if the block raised.
    """

    def __init__(self, target: Target, task_id: str) -> None:
        self._target = target
        self.task_id = task_id

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        def finish(trace: Trace) -> StoredTask:
            ending = {"status": "failed" if kind else "completed"}
            return _touched(trace, ending if trace.status == "running" else {})

        try:
            self._change(finish)
        except StoreError as failure:
            if error is None:
                raise
            error.add_note(f"The task could not be marked as failed: {failure}")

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
        self._target.notify(
            [f"{proposal.name} of {self.task_id[:8]}: {notice}" for notice in notices]
        )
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
            "llm_used": self._target.safe(llm_used, "llm_used"),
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

        self._target.write(self.task_id, checked)


def _touched(trace: Trace, fields: Json) -> StoredTask:
    return StoredTask(trace.key, trace.task.stored | {"updated_at": now()} | fields)


def _with_record(trace: Trace, part: str, record: models.Record) -> StoredTask:
    if len(trace.stored.records(part)) >= MAX_RECORDS:
        raise RefusedError(f"A task holds at most {MAX_RECORDS:,} {part}")
    addition = _touched(trace, {})
    addition.add(part, record.stored)
    return addition


def _plan(trace: Trace, proposal_id: str) -> Json:
    winner = trace.proposal_by_id.get(normal_id(str(proposal_id)))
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
