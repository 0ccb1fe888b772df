"""All of a task's problems: the damage that reading met, and notes on what was read."""

from collections.abc import Iterator, Sequence

from slowtui.store.derive.steps.graph import build_graph, cycle_name
from slowtui.store.derive.tally import Tally, count_votes
from slowtui.store.derive.usage import usages
from slowtui.store.formats.slow_thinker import content_keys as keys
from slowtui.store.formats.slow_thinker.models import Step
from slowtui.store.formats.slow_thinker.rules import normal_id
from slowtui.store.formats.slow_thinker.stored import Problem
from slowtui.store.formats.slow_thinker.trace import Trace


def findings(trace: Trace) -> list[Problem]:
    """Damage first."""
    found = [*trace.problems, *_usage_notes(trace), *_ownership_notes(trace)]
    for proposal in trace.proposals:
        found += _graph_notes(proposal.steps, proposal.name, proposal.id)
    if trace.plan and not (trace.winner and _same_steps(trace.plan_steps, trace.winner.steps)):
        found += _graph_notes(trace.plan_steps, "plan", "plan")
    # With a file unread, every reference into it would dangle: the damage says it all.
    if "proposals" not in trace.stored.unread:
        tally = count_votes(trace)
        found += [*_source_notes(trace), *_ballot_notes(trace, tally), *_plan_notes(trace, tally)]
    return sorted(found, key=lambda problem: problem.kind)


def key_notes(trace: Trace) -> Iterator[Problem]:
    """Keys may have been hashed over another wrapper than ours, so only `check` says this."""
    task, prompt, configuration = trace.task, trace.prompt, trace.configuration
    message = "the key {} is not the hash that slowtui computes for this content"
    if prompt and task.prompt_key:
        computed = keys.prompt_key(prompt.initial_prompt, prompt.input_elements)
        if computed != task.prompt_key:
            yield Problem("note", "prompt", message.format(task.prompt_key))
    if configuration and task.configuration_key:
        computed = keys.configuration_key(configuration.settings)
        if computed != task.configuration_key:
            yield Problem("note", "configuration", message.format(task.configuration_key))


def _graph_notes(steps: Sequence[Step], where: str, place: str) -> Iterator[Problem]:
    graph = build_graph(steps)
    for cycle in graph.cycles:
        yield Problem("note", where, f"dependency cycle {cycle_name(cycle)}", place)
    for number, unknown in enumerate(graph.dangling, 1):
        if unknown:
            message = f"step {number} depends on a step that does not exist ({unknown[0][:40]})"
            yield Problem("note", where, message, place)
    if len({step.step_id for step in steps}) < len(steps):
        yield Problem("note", where, "two steps share an id", place)


def _source_notes(trace: Trace) -> Iterator[Problem]:
    known = trace.invalid_proposal_ids.union(trace.proposal_by_id)
    for proposal in trace.proposals:
        if unknown := set(proposal.source_proposal_ids) - known:
            message = f"source proposals not in this task: {len(unknown)}"
            yield Problem("note", proposal.name, message, proposal.id)


def _ownership_notes(trace: Trace) -> Iterator[Problem]:
    for answer in trace.answer_by_id.values():
        if trace.task.task_id and answer.task_id not in (None, trace.task_id):
            yield Problem("note", answer.name, f"names another task, {answer.task_id}", answer.id)


def _usage_notes(trace: Trace) -> Iterator[Problem]:
    for record, stage, agent, usage in usages(trace):
        if inconsistency := usage.inconsistency:
            message = f"inconsistent usage: {inconsistency}"
            yield Problem("note", f"{agent}, {stage}", message, record.id)


def _ballot_notes(trace: Trace, tally: Tally) -> Iterator[Problem]:
    for vote in tally.invalid:
        yield Problem("note", vote.name, "invalid vote: it names no proposal of this task", vote.id)
    if trace.plan and not tally.partial and (tally.tied or tally.contradicted):
        yield Problem("note", "votes", tally.verdict, "votes")


def _plan_notes(trace: Trace, tally: Tally) -> Iterator[Problem]:
    if trace.plan is None:
        return
    if tally.winner is None:
        message = "selection_metadata does not single out one of this task's proposals"
        yield Problem("note", "plan", message, "plan")
        return
    if trace.winner and not _same_steps(trace.plan_steps, trace.winner.steps):
        yield Problem("note", "plan", "its steps differ from the winning proposal's", "plan")
    recorded = trace.plan.selection_metadata
    agent = normal_id(recorded.get("proposing_agent_id"))
    if trace.winner and agent not in ("", trace.winner.proposing_agent_id):
        yield Problem("note", "plan", f"credits {agent}, not the winning proposal's agent", "plan")
    counted = {"votes_received": len(tally.winner.votes), "total_votes": tally.valid_votes}
    for name, count in counted.items():
        if not tally.partial and recorded.get(name) not in (None, count, str(count)):
            message = f"records {name} {recorded[name]}, but the ballots give {count}"
            yield Problem("note", "plan", message, "plan")


def _same_steps(one: Sequence[Step], other: Sequence[Step]) -> bool:
    def content(steps: Sequence[Step]) -> list[object]:
        return [(step.step_id, step.title, step.description, step.dependencies) for step in steps]

    return content(one) == content(other)
