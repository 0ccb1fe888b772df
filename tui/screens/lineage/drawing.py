"""Who held an idea in each round."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.rounds import Seat, seats
from slowtui.store.derive.steps.evolution import Appearance, Evolution, Idea
from slowtui.store.model.run import Run
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import BLANK, Part, clip, line
from slowtui.tui.render.names import agent_style, proposal_name, seat_name
from slowtui.tui.screens.common.origins import copied_from, origin

_GLYPHS = {"first seen": "◆", "kept": "●", "reworded": "~", "copied": "=", "taken up": "+"}


def presence(idea: Idea, run: Run, evolution: Evolution, width: int) -> Iterator[Text]:
    by_proposal = {seen.proposal.id: seen for seen in idea.appearances}

    def cell(number: int, seat: Seat) -> Part:
        if number not in seat.proposals:
            return "no record", "dim"
        if seen := by_proposal.get(seat.proposals[number].id):
            return _how(seen)
        earlier = [proposal.id for n, proposal in seat.proposals.items() if n < number]
        return ("− dropped", styles.BAD) if earlier and earlier[-1] in by_proposal else ("·", "dim")

    rows = seats(run)
    columns: list[Column[Seat]] = [
        Column("agent", seat_name, min_width=8),
        *(Column(f"round {n}", partial(cell, n), min_width=2) for n in run.rounds),
    ]
    yield from table(columns, rows, width).lines(rows)
    yield BLANK
    yield from origin(idea, width)
    if idea in evolution.plan:
        yield line((f"★ Step {evolution.plan.index(idea) + 1} of the plan", styles.GOOD))
    elif run.outcome.kind != "none":
        yield line(("It never reached the plan.", styles.WARNING))


def appearance_columns(idea: Idea) -> list[Column[Appearance]]:
    return [
        Column("", lambda seen: proposal_name(seen.proposal)),
        Column("", partial(_how_in_full, idea)),
        Column("", lambda seen: (str(seen.position + 1), "dim"), right=True),
        Column("", lambda seen: clip(seen.step.title), min_width=10),
    ]


def _how_in_full(idea: Idea, seen: Appearance) -> Part:
    if seen.how != "copied":
        return _how(seen)
    return line(
        (f"{_GLYPHS[seen.how]} ", agent_style(seen.proposal.agent)), copied_from(idea, seen)
    )


def _how(seen: Appearance) -> Part:
    return f"{_GLYPHS[seen.how]} {seen.how}", agent_style(seen.proposal.agent)
