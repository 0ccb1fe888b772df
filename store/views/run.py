"""A whole task, for `show` and `export`: what came of it first, and then how that came about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.exchanges import exchanges_of
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.derive.tally import verdict
from slowtui.store.derive.usage import subtotals
from slowtui.store.model.election import Election
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Fact,
    Folded,
    GridColumn,
    Paragraph,
    Phrase,
    Prose,
    StepGraph,
    Title,
    Titled,
    Toned,
    Verbatim,
    fields,
    joined,
    quiet,
    section,
    table,
    text_of,
)
from slowtui.store.views import overview
from slowtui.store.views.answers import correctness, final_answer, in_short
from slowtui.store.views.plan import plan_blocks
from slowtui.store.views.records import agent_name, described, why_missing
from slowtui.store.views.rounds import round_blocks
from slowtui.store.views.usage import subtotal_blocks, usage_facts
from slowtui.store.views.votes import election_blocks


def runs_blocks(tasks: Sequence[CheckedRun], *, exchanges: bool = False) -> list[Block]:
    """Several tasks follow a table of them all."""
    blocks = [block for task in tasks for block in run_blocks(task, exchanges=exchanges)]
    if len(tasks) == 1:
        return blocks
    names = "task", "prompt", "label", "status", "winner", "answer"
    listed = table([*names, GridColumn("cost (estimated)")], map(_in_a_row, tasks))
    return [Title(plural(len(tasks), "task")), *listed, *blocks]


def run_blocks(examined: CheckedRun, *, exchanges: bool = False) -> list[Block]:
    """The raw exchanges are many times the rest, so only a form that folds them asks for them."""
    run = examined.run
    facts: list[Fact] = [
        overview.cause(run, longest=None),
        overview.about(run),
        *overview.main_facts(examined, in_a_report=True),
        ("cost", units.cost_in_words(examined.summary.totals) if examined.calls else ""),
        ("created", units.full_time(run.head.created_at)),
        ("task", run.task_id),
    ]
    return [
        Title(run.head.title or "Untitled", text_of(joined([run.head.label, run.task_id[:8]]))),
        *fields(facts),
        *overview.problems(examined, most=None),
        *overview.prompt(run),
        *section("Plan", _plan(run) if run.format.has_plans else ()),
        *section("Final answer", () if run.format.has_plans else final_answer(run)),
        *described(run, run.describe_result()),
        *_elections(run),
        *_analyses(run),
        *section("Rounds", round_blocks(run)),
        *section("Usage", _usage(examined)),
        *section("Setup", overview.setup(run)),
        *section("Raw exchanges", _exchanges(run) if exchanges else ()),
    ]


def outcome_blocks(run: Run) -> list[Block]:
    """Only what was asked and what came of it: nothing of the council, and no truth."""
    outcome = run.outcome
    plan = plan_blocks(outcome.steps, build_graph(outcome.steps))
    answer = outcome.text or outcome.answer
    return [
        *section("Prompt", overview.statement(run)),
        *(section("Plan", plan) if run.format.has_plans else ()),
        *section("Final answer", [Prose(answer)] if answer and not run.format.has_plans else ()),
    ]


def run_json(examined: CheckedRun) -> Json:
    """The records as stored. Free-text formats store no tally, so they are given ours."""
    run = examined.run
    shown = run.records() | {
        "winner_proposal_id": run.outcome.winner_id,
        "problems": [problem.as_json(run.task_id) for problem in examined.problems],
    }
    if not run.format.has_plans:
        names = ("kind", "method", "text", "answer", "truth", "tie", "correct")
        shown["proposals"] = list(map(_proposal_json, run.proposals))
        shown["outcome"] = {name: getattr(run.outcome, name) for name in names}
        shown["elections"] = list(map(_election_json, run.elections))
    return shown


def _in_a_row(examined: CheckedRun) -> list[Phrase]:
    run, winner = examined.run, examined.run.winner
    return [
        quiet(run.task_id[:8]),
        run.head.title,
        run.head.label,
        overview.status(run),
        agent_name(winner.agent) if winner else "",
        joined([in_short(run.outcome.answer), correctness(run.outcome)]),
        units.short_cost(examined.summary.totals) if examined.calls else "",
    ]


def _plan(run: Run) -> Iterator[Block]:
    outcome = run.outcome
    if outcome.kind == "none" or outcome.step_damage:
        is_damaged = outcome.step_damage
        yield Paragraph(
            "The plan could not be read." if is_damaged else why_missing(run, "outcome")
        )
        return
    if outcome.steps:
        yield StepGraph(outcome.steps)
    yield from plan_blocks(outcome.steps, build_graph(outcome.steps))
    yield from section("About the plan", described(run, outcome.describe()))


def _elections(run: Run) -> Iterator[Block]:
    for election in run.elections:
        title = f"Votes in round {election.round}" if len(run.elections) > 1 else "Votes"
        yield from section(title, election_blocks(run, election) if election.votes else ())


def _analyses(run: Run) -> Iterator[Block]:
    for number, analysis in enumerate(run.analyses):
        blocks = *overview.analysis_blocks(run, analysis), *overview.about_analysis(run, analysis)
        yield Titled("Earlier analysis" if number else "Analysis", blocks)


def _usage(examined: CheckedRun) -> Iterator[Block]:
    yield from fields(usage_facts(examined))
    whole = subtotals(examined.calls, "task")
    for by in ("stage", "model") if examined.calls else ():
        yield from subtotal_blocks(subtotals(examined.calls, by), by, whole=whole)


def _exchanges(run: Run) -> Iterator[Block]:
    """Those with a side that was recorded. An agent's chat is given once, not in every round."""
    proposals = [
        replace(each, read_exchanges=each.read_new_exchanges) if each.read_new_exchanges else each
        for each in run.proposals
    ]
    for each in exchanges_of(replace(run, proposals=proposals)):
        reply = each.reply
        carries_on = isinstance(reply, Proposal) and reply.read_new_exchanges
        prompt = "Prompt, after its earlier prompts and responses" if carries_on else "Prompt"
        sides = {prompt: each.exchange.prompt, "Response": each.exchange.response}
        if all(text is None for text in sides.values()):
            continue
        blocks = [
            Titled(side, [Paragraph(quiet("Not recorded."))])
            if text is None
            else Titled(side, [Verbatim(text)], plural(len(text), "character"))
            for side, text in sides.items()
        ]
        name = Toned(each.name, agent=reply.agent if isinstance(reply, Proposal) else None)
        yield Folded(joined([name, quiet(str(reply.llm) if reply.llm.model else "")]), blocks)


def _proposal_json(proposal: Proposal) -> Json:
    """Only Slow Thinker stores the id that commands and SQL know a proposal by."""
    stored = proposal.stored if isinstance(proposal.stored, dict) else {"text": proposal.text}
    return stored | {"proposal_id": proposal.id}


def _election_json(election: Election) -> Json:
    candidates = [
        {
            "id": candidate.id,
            "name": candidate.name,
            "model": candidate.model,
            "score": election.score(candidate),
        }
        for candidate in election.ranked
    ]
    return {
        "round": election.round,
        "rule": election.rule,
        "verdict": verdict(election),
        "candidates": candidates,
    }
