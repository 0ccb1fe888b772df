"""Where an idea came from, and who held it when."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.rounds import Seat, round_numbers, seats
from slowtui.store.derive.steps.evolution import Appearance, Evolution, Idea
from slowtui.store.formats.slow_thinker.models import Proposal
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import BLANK, Part, clip, facts, joined, line, section, wrap
from slowtui.tui.render import palette
from slowtui.tui.render.names import agent_with_model, proposal_name

_GLYPHS = {"first seen": "◆", "kept": "●", "reworded": "~", "copied": "=", "taken up": "+"}


def first_seen(idea: Idea) -> Text:
    if len({proposal.agent for proposal in idea.origins}) == 1:
        return proposal_name(idea.origins[0])
    return line("agents ", _originators(idea), f", round {idea.origins[0].round_number}")


def source_of(idea: Idea | None) -> Part:
    """The shortest account of a step's origin."""
    if idea is None:
        return "in no proposal", palette.WARNING
    return line((f"r{idea.origins[0].round_number} by ", "dim"), _originators(idea))


def arrival(idea: Idea, proposal: Proposal) -> Part:
    """How a step came to be in a proposal, if it was not simply kept."""
    how = next(seen.how for seen in idea.appearances if seen.proposal is proposal)
    if how == "first seen":
        return "new" * bool(proposal.round_number), palette.GOOD
    if how in ("copied", "taken up"):
        return line((f"{how}, ", "dim"), source_of(idea))
    return "reworded" * (how == "reworded"), "dim"


def _originators(idea: Idea) -> Text:
    agents = sorted({proposal.agent for proposal in idea.origins})
    return joined([(str(agent), palette.agent_style(agent)) for agent in agents], ("+", "dim"))


def origin(idea: Idea, width: int) -> Iterator[Text]:
    adopters = [
        line(proposal_name(seen.proposal), (" (word for word)" * (seen.how == "copied"), "dim"))
        for seen in idea.adoptions
    ]
    taken_up = joined(adopters) or ("nobody", "dim")
    return facts([("first seen", first_seen(idea)), ("taken up by", taken_up)], width)


def presence(idea: Idea, trace: Trace, evolution: Evolution, width: int) -> Iterator[Text]:
    by_proposal = {seen.proposal.id: seen for seen in idea.appearances}

    def cell(number: int, seat: Seat) -> Part:
        if number not in seat.proposals:
            return "no record", "dim"
        if seen := by_proposal.get(seat.proposals[number].id):
            return _how(seen)
        earlier = [proposal.id for n, proposal in seat.proposals.items() if n < number]
        return (
            ("− dropped", palette.BAD) if earlier and earlier[-1] in by_proposal else ("·", "dim")
        )

    rows = seats(trace)
    columns: list[Column[Seat]] = [
        Column("agent", lambda seat: agent_with_model(seat.agent, seat.model), least=8),
        *(Column(f"round {n}", partial(cell, n), least=2) for n in round_numbers(trace)),
    ]
    yield from table(columns, rows, width).lines(rows)
    yield BLANK
    yield from origin(idea, width)
    if idea in evolution.plan:
        yield line((f"★ Step {evolution.plan.index(idea) + 1} of the plan", palette.GOOD))
    elif trace.plan:
        yield line(("It never reached the plan.", palette.WARNING))


def appearance_columns() -> list[Column[Appearance]]:
    return [
        Column("", lambda seen: proposal_name(seen.proposal)),
        Column("", _how),
        Column("", lambda seen: (str(seen.position + 1), "dim"), right=True),
        Column("", lambda seen: clip(seen.step.title), least=10),
    ]


def lost_columns() -> list[Column[Idea]]:
    return [
        Column("idea", lambda idea: clip(idea.latest.title), least=20),
        Column("first seen", first_seen),
        Column("held by", lambda idea: plural(len(idea.appearances), "proposal"), optional=1),
    ]


def lost_details(idea: Idea, width: int) -> Iterator[Text]:
    yield from wrap((idea.latest.title, "bold"), width)
    yield from prose(idea.latest.description, width)
    yield from section("Origin (estimated)", origin(idea, width))


def _how(seen: Appearance) -> Part:
    return f"{_GLYPHS[seen.how]} {seen.how}", palette.agent_style(seen.proposal.agent)
