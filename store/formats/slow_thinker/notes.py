"""Where a task's records are at odds with each other, in ways that only this format can be."""

from collections.abc import Iterator

from slowtui.store.base.ids import normal_id
from slowtui.store.formats.slow_thinker import content_keys
from slowtui.store.model.election import Election
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run


def find_notes(run: Run) -> Iterator[Problem]:
    yield from _records_of_other_tasks(run)
    # Without the proposals, every reference to one would dangle: one problem says it all.
    if run.election and run.outcome.kind == "selected" and "proposals" not in run.lacking:
        for message in _plan_oddities(run, run.election):
            yield Problem("note", "plan", message, Place(Tab.PLAN))


def key_notes(run: Run) -> Iterator[Problem]:
    """Keys may have been hashed over another wrapper than ours, so only `check` says this."""
    computed = {}
    if run.prompt:
        inputs = run.prompt.stored.get("input_elements")
        computed["prompt"] = content_keys.prompt_key(run.prompt.statement, inputs)
    if run.settings is not None:
        computed["configuration"] = content_keys.configuration_key(run.settings)
    for part, key in computed.items():
        named = normal_id((run.stored or {}).get(f"{part}_key"))
        if named and named != key:
            message = f"the key {named} is not the hash that slowtui computes for this content"
            yield Problem("note", part, message)


def _records_of_other_tasks(run: Run) -> Iterator[Problem]:
    if not (run.stored or {}).get("task_id"):
        return
    for reply in run.reply_by_id.values():
        owner = reply.stored.get("task_id")
        if type(owner) in (str, int) and normal_id(owner) not in ("", run.task_id):
            yield Problem(
                "note", reply.name, f"names another task, {normal_id(owner)}", reply.place
            )


def _plan_oddities(run: Run, election: Election) -> Iterator[str]:
    if election.winner is None:
        yield "selection_metadata does not single out one of this task's proposals"
        return
    recorded = run.outcome.stored["selection_metadata"]
    if winner := run.winner:
        own, winners = ([step[:4] for step in holder.steps] for holder in (run.outcome, winner))
        if own != winners and not winner.step_damage:
            yield "its steps differ from the winning proposal's"
        agent = normal_id(recorded.get("proposing_agent_id"))
        if agent not in ("", winner.agent_label):
            yield f"credits {agent}, not the winning proposal's agent"
    counted = {
        "votes_received": election.score(election.winner),
        "total_votes": len(election.votes) - len(election.invalid),
    }
    for name, count in counted.items():
        if not election.partial and recorded.get(name) not in (None, count, str(count)):
            yield f"records {name} {recorded[name]}, but the ballots give {count}"
