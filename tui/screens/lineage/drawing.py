"""Who held an idea in each round."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.rounds import Seat, seats
from slowtui.store.derive.steps.evolution import Appearance, Evolution, Idea
from slowtui.store.model.run import Run
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import literal
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import BLANK, Legend, Part, clip, joined, line, styled, wrap
from slowtui.tui.render.names import agent_style, proposal_name, seat_name
from slowtui.tui.screens.common.origins import copied_from, origin

LINEAGE_LEGEND: Legend = {
    "◆ first seen": "Nobody had the step in an earlier round",
    "● kept": "As in the agent's previous round",
    "~ reworded": "The agent had it before, in other words",
    "= copied": "It has another agent's earlier wording exactly",
    "+ taken up": "Another agent had it earlier, in other words",
    "− dropped": "The agent had it in its previous round",
    "·": "The proposal does not have it",
    "? no record": "The agent has no readable proposal in that round",
    "agents 1+3": "Agents 1 and 3",
    "★": "Where it stands in the plan",
}
_GLYPHS = {"first seen": "◆", "kept": "●", "reworded": "~", "copied": "=", "taken up": "+"}


def presence(idea: Idea, run: Run, evolution: Evolution, width: int) -> Iterator[Text]:
    by_proposal = {seen.proposal.id: seen for seen in idea.appearances}

    def cell(number: int, seat: Seat) -> Part:
        if number not in seat.proposals:
            return "? no record", "dim"
        if seen := by_proposal.get(seat.proposals[number].id):
            return _how(seen)
        earlier = [proposal.id for n, proposal in seat.proposals.items() if n < number]
        return ("− dropped", styles.BAD) if earlier and earlier[-1] in by_proposal else ("·", "dim")

    def round_column(number: int) -> Column[Seat]:
        brief = Column[Seat](f"r{number}", lambda seat: line(cell(number, seat))[:1])
        return Column(f"round {number}", partial(cell, number), priority=1, brief=brief)

    rows = seats(run)
    columns: list[Column[Seat]] = [
        Column("agent", seat_name, min_width=14, is_name=True),
        *map(round_column, run.rounds),
    ]
    yield from table_lines(columns, rows, width)
    yield BLANK
    yield from origin(idea, width)
    if idea in evolution.plan:
        yield line((f"★ Step {evolution.plan.index(idea) + 1} of the plan", styles.GOOD))
    elif run.outcome.kind != "none":
        yield line(("It never reached the plan.", styles.WARNING))


def appearance_columns(idea: Idea) -> list[Column[Appearance]]:
    return [
        Column("", lambda seen: proposal_name(seen.proposal), min_width=18, is_name=True),
        Column("", partial(_how_in_full, idea), min_width=21),
        Column("", lambda seen: (str(seen.position + 1), "dim"), right=True),
        Column("", lambda seen: clip(seen.step.title), min_width=10),
    ]


def wordings(idea: Idea, width: int) -> Iterator[Text]:
    """Each distinct wording, under the proposal in which it first stood."""
    firsts: dict[str, Appearance] = {}
    for seen in idea.appearances:
        firsts.setdefault(seen.step.text, seen)
    for seen in firsts.values():
        title = joined([proposal_name(seen.proposal), clip(seen.step.title)])
        yield BLANK
        yield from wrap(styled(title, "bold"), width)
        yield from literal(seen.step.description, width)


def _how_in_full(idea: Idea, seen: Appearance) -> Part:
    if seen.how != "copied":
        return _how(seen)
    return line(
        (f"{_GLYPHS[seen.how]} ", agent_style(seen.proposal.agent)), copied_from(idea, seen)
    )


def _how(seen: Appearance) -> Part:
    return f"{_GLYPHS[seen.how]} {seen.how}", agent_style(seen.proposal.agent)
