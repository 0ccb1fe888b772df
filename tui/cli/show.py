"""slowtui show"""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from slowtui.store.derive.examined import Examined
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.derive.tally import ballot_in_words, verdict
from slowtui.store.facade import Store
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.reports import times, units
from slowtui.store.reports.blocks import Layout
from slowtui.store.sources import Source
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import SOURCE, SourceCommand, json_option, prices_option
from slowtui.tui.cli.reading import tell_if_rows_may_be_hidden
from slowtui.tui.kit.text import clip, facts, joined, section
from slowtui.tui.render import marks
from slowtui.tui.render.answer import final_answer
from slowtui.tui.render.document import draw
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.overview import outcome, setup
from slowtui.tui.render.records import sections
from slowtui.tui.render.steps import GraphRows
from slowtui.tui.render.votes import justifications


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("task")
@json_option
@prices_option
def show(source: Source, task: str, as_json: bool, prices: Path | None) -> None:
    """Print one task, with any problems it has.

    \b
    Example:
      slowtui show runs/ 8c6a --json | jq -r '.proposals[0].raw_llm_prompt_text'
    """
    store = Store([source], prices)
    examined = store.examine(store.find_task(task))
    if as_json:
        output.print_json(examined.as_json())
    else:
        output.print_lines(_whole_task(examined, output.page_width()))
    tell_if_rows_may_be_hidden(store)


def _whole_task(examined: Examined, width: int) -> Iterator[Text]:
    run = examined.run
    yield joined([(run.head.title or run.task_id, "bold"), run.head.label])
    yield from outcome(examined, width, most_problems=len(examined.problems))
    proposals = ((proposal_name(p), _proposal_line(run, p)) for p in run.proposals)
    yield from section("Proposals", facts(proposals, width))
    if run.format.has_plans:
        graph = build_graph(run.outcome.steps)
        yield from section(
            "Plan", GraphRows(run.outcome.steps, graph).drawing(width).lines(graph.order)
        )
        yield from sections(run, run.outcome.describe(), width)
    else:
        yield from section("Final answer", final_answer(run, width))
    for election in run.elections:
        if any(vote.justification for vote in election.votes) or run.format.has_plans:
            yield from justifications(run, election, width)
        else:
            ballots = ((vote.name, ballot_in_words(election, vote)) for vote in election.votes)
            yield from section(
                f"Round {election.round}: {verdict(election)}", facts(ballots, width)
            )
    for analysis in run.analyses:
        title = joined(["Analysis", times.full_time(analysis.saved_at)])
        yield from section(title, draw(Layout(run.name_of).blocks(analysis.content), width))
    yield from setup(examined, width)


def _proposal_line(run: Run, proposal: Proposal) -> Text:
    model = str(proposal.llm) if proposal.llm.model not in (None, proposal.agent.label) else ""
    size = units.size_of(proposal, has_plans=run.format.has_plans)
    answer = joined([clip(proposal.answer), marks.rightness(proposal.correct)], " ")
    return joined([model, size, answer, (proposal.id[:8], "dim")])
