"""Adding to one task. A call that returns has stored its record, and one that raises has not."""

from collections.abc import Callable, Sequence
from types import TracebackType
from typing import Any, NamedTuple, Self

from slowtui.store.base.errors import NotFoundError, RefusedError, StoreError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.formats.slow_thinker.rules import says_failed, says_under_way
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.run import Run
from slowtui.store.recording.proposal_parser import Answer, Said, parse_proposal, text_of
from slowtui.store.recording.target import LlmUsed, Target, new_id, now, validated

_FIXED = ("task_id", "prompt_key", "configuration_key", "trace_version", "created_at")


class Recorded(NamedTuple):
    id: str
    stored: Json
    """The record as it was stored."""


class TaskRecorder:
    """Adds to one task. Keyword arguments beyond those named are stored as fields.

    As a context manager, it marks a task that is still under way at the end as `completed`,
    or as `failed` if the block raised. A failed task that is carried on with is `running` again.
    """

    def __init__(self, target: Target, task_id: str) -> None:
        self._target = target
        self.task_id = task_id
        self._has_added = False
        self._has_set_status = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        def finish(run: Run) -> StoredTask:
            ending = {"status": "failed" if kind else "completed"}
            return _touched(run, ending if self._ends(run, raised=kind is not None) else {})

        try:
            self._change(finish)
        except StoreError as failure:
            if error is None:
                raise
            error.add_note(f"The task could not be marked as failed: {failure}")

    def update(self, **fields: Any) -> None:
        """Set fields of the task, such as `status`, `final_output` or `evaluation_summary`."""
        changed = validated("task", {}, fields)
        if fixed := changed.keys() & _FIXED:
            raise RefusedError(f"A task's {min(fixed)} cannot be changed")
        self._change(lambda run: _touched(run, changed))
        self._has_set_status |= "status" in changed

    def add_proposal(
        self,
        agent: str,
        llm_used: LlmUsed,
        round_number: int,
        answer: Answer,
        *,
        sources: Sequence[str] = (),
        prompt: str | None = None,
        response: str | None = None,
        call: Json | None = None,
        **fields: Any,
    ) -> Recorded:
        """`answer` goes through `parse_proposal`. Its text, if any, is also the raw response."""
        content, notices = parse_proposal(answer)
        if response is None:
            response = text_of(answer)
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
        proposal = validated("proposals", own, fields)
        self._add("proposals", lambda _: proposal)
        self._target.notify(
            [f"{agent}, round {round_number} of {self.task_id[:8]}: {notice}" for notice in notices]
        )
        return Recorded(proposal["proposal_id"], proposal)

    def add_vote(
        self,
        agent: str,
        llm_used: LlmUsed,
        proposal_id: str | None,
        justification: Said,
        *,
        prompt: str | None = None,
        response: str | None = None,
        call: Json | None = None,
        **fields: Any,
    ) -> Recorded:
        """A vote for no proposal of this task is stored too, and shown as invalid."""
        said = text_of(justification)
        own = {
            "vote_id": new_id(),
            "voting_agent_id": agent,
            "voted_proposal_id": proposal_id,
            "justification": justification if said is None else said,
            **self._answer(llm_used, prompt, response),
            "llm_call_info": call,
            "timestamp": now(),
        }
        vote = validated("votes", own, fields)
        self._add("votes", lambda _: vote)
        return Recorded(vote["vote_id"], vote)

    def select_plan(self, proposal_id: str, **fields: Any) -> str:
        """Store the plan: the winner's steps, and its share of the ballots. Returns its id."""
        plan_id = new_id()

        def plan_of(run: Run) -> Json:
            if run.outcome.kind != "none":
                raise RefusedError(f"Task {self.task_id} already has a plan")
            own = {"plan_id": plan_id, "task_id": self.task_id, **_plan(run, proposal_id)}
            return validated("plan", own, fields)

        self._add("plan", plan_of)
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
    ) -> Recorded:
        """Every analysis is a new record. None is ever replaced."""
        own = {
            "analysis_id": new_id(),
            "content": content,
            **self._answer(llm_used, prompt, response),
            "llm_calls": calls,
            "created_at": now(),
        }
        analysis = validated("analyses", own, fields)
        self._add("analyses", lambda _: analysis)
        return Recorded(analysis["analysis_id"], analysis)

    def _answer(self, llm_used: LlmUsed, prompt: Any, response: Any) -> Json:
        return {
            "task_id": self.task_id,
            "llm_used": self._target.safe(llm_used, "llm_used"),
            "raw_llm_prompt_text": prompt,
            "raw_llm_response_text": response,
        }

    def _ends(self, run: Run, *, raised: bool) -> bool:
        """Whether leaving the block sets the status. One that the planner chose to end on stays."""
        status, has_plan = run.head.status, run.state == "complete"
        if says_failed(status):  # it broke off after its plan, and has now been carried through
            return has_plan and self._has_added and not (raised or self._has_set_status)
        return status == "running" or (says_under_way(status) and (raised or has_plan))

    def _add(self, part: str, record_of: Callable[[Run], Json]) -> None:
        def add(run: Run) -> StoredTask:
            if len(run.records()[part] or ()) >= MAX_RECORDS:
                raise RefusedError(f"A task holds at most {MAX_RECORDS:,} {part}")
            # An analysis may be a study of the failure, so it alone does not resume a run.
            resumes = (
                says_failed(run.head.status) and part != "analyses" and not self._has_set_status
            )
            addition = _touched(run, {"status": "running"} if resumes else {})
            addition.add(part, record_of(run))
            return addition

        self._change(add)
        self._has_added = True

    def _change(self, change: Callable[[Run], StoredTask]) -> None:
        def checked(current: StoredTask) -> StoredTask:
            run = interpret(current)
            if current.unread or current.format_1:
                raise RefusedError(f"Cannot add to task {self.task_id}: {current.problems[0]}")
            if current.task is None:
                raise NotFoundError(f"There is no task {self.task_id}")
            return change(run)

        self._target.write(self.task_id, checked)


def _touched(run: Run, fields: Json) -> StoredTask:
    return StoredTask(run.key, run.stored | {"updated_at": now()} | fields)


def _plan(run: Run, proposal_id: str) -> Json:
    winner = run.proposal_by_id.get(normal_id(str(proposal_id)))
    if winner is None:
        raise NotFoundError(f"Task {run.task_id} has no proposal {proposal_id}")
    return {
        "plan_type": "execution",
        "steps": winner.stored["proposal_content"].get("steps") or [],
        "selection_metadata": {
            "winning_proposal_id": winner.id,
            "proposing_agent_id": winner.agent_label,
            "votes_received": sum(winner.id in vote.picks for vote in run.votes),
            "total_votes": len(run.votes) - len(run.election.invalid if run.election else ()),
        },
        "created_at": now(),
    }
