"""The agent × round grid, and how far the agents agreed in each round."""

from collections.abc import Callable, Collection, Iterator

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.examined import Insight
from slowtui.store.derive.rounds import Seat, damaged_cells, round_numbers, seats
from slowtui.store.derive.steps.evolution import Evolution, Overlap
from slowtui.store.derive.usage import add_up, round_calls
from slowtui.store.reports import units
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import BLANK, Part, facts, fit, joined, line, section, styled, wrap
from slowtui.tui.render import palette
from slowtui.tui.render.diff import diff_counts
from slowtui.tui.render.names import agent_name, agent_with_model

_CELL, _VOTES, _BAR = 16, 9, 4
_LEGEND = (
    "Overlap is the share of steps that two plans have in common, averaged over pairs of agents: "
    "■ word for word, □ reworded. A step counts as copied in the round when an agent takes "
    "another's earlier wording exactly. All of it is estimated by matching text."
)


def grid(
    insight: Insight,
    evolution: Evolution | None,
    width: int,
    cursor: tuple[Seat | None, int, str] = (None, 0, ""),
    marked: Collection[str] = (),
) -> Drawing[Seat]:
    """`cursor` is a row, a round and a style. Rounds that do not fit scroll with it."""
    label, shown = grid_geometry(insight, width, cursor[1])
    numbers, damaged = round_numbers(insight.trace), damaged_cells(insight.trace)

    def row(first: Part, cell: Callable[[int], Part], last: Part = "") -> Text:
        return line(fit(first, label), *(fit(cell(number), _CELL) for number in shown), " ", last)

    def seat_cell(seat: Seat, number: int) -> Text:
        proposal = seat.proposals.get(number)
        here = cursor[0] == seat and cursor[1] == number
        text: Part = (
            ("✗ damaged", palette.BAD) if (seat.agent, number) in damaged else ("no record", "dim")
        )
        if proposal:
            diff = evolution.diffs.get(proposal.id) if evolution else None
            count = len(proposal.steps)
            text = line(f"{count:<2} ", diff_counts(diff)) if diff else plural(count, "step")
        mark = "◆" if proposal and proposal.id in marked else "▸" if here else " "
        cell = line((mark, palette.ACCENT), fit(text, _CELL - 1))
        return styled(cell, cursor[2]) if here and cursor[2] else cell

    def seat_row(seat: Seat) -> Text:
        name = agent_with_model(seat.agent, seat.model)
        return row(name, lambda number: seat_cell(seat, number), _votes(insight, seat))

    def heading(number: int) -> Part:
        before = "‹" if number == shown[0] != numbers[0] else " "
        return f"{before}round {number}{' ›' * (number == shown[-1] != numbers[-1])}", "dim"

    def figures(name: str, cell: Callable[[int], Part]) -> Text:
        return row((name, "dim"), lambda number: line(" ", cell(number)))

    foot = [figures(name, cell) for name, cell in _round_figures(insight, evolution)]
    return Drawing(seat_row, [row(("agent", "dim"), heading, ("votes", "dim"))], foot)


def grid_geometry(insight: Insight, width: int, current: int) -> tuple[int, list[int]]:
    """The width of the first column, and the rounds that are shown."""
    numbers = round_numbers(insight.trace)
    names = (agent_with_model(seat.agent, seat.model).cell_len for seat in seats(insight.trace))
    natural = min(max([15, *names]) + 1, 32)
    count = max((width - min(natural, 18) - _VOTES) // _CELL, 1)
    first = max(numbers.index(current) + 1 - count, 0) if current in numbers else 0
    shown = numbers[first : first + count]
    return max(min(natural, width - _VOTES - _CELL * len(shown)), 4), shown


def round_at(insight: Insight, width: int, current: int, column: int) -> int:
    label, shown = grid_geometry(insight, width, current)
    return shown[min((column - label) // _CELL, len(shown) - 1)] if column >= label else current


def convergence(insight: Insight, evolution: Evolution, width: int) -> Iterator[Text]:
    rounds = evolution.rounds
    totals = {number: add_up(round_calls(insight.calls, number)) for number in rounds}
    columns: list[Column[int]] = [
        Column("round", str),
        Column("overlap (estimated)", lambda number: _chart(rounds[number].mean, 20)),
        Column("word for word", lambda number: _verbatim(rounds[number].mean), right=True),
        Column("copied", lambda number: str(rounds[number].copied), right=True),
        Column("tokens", lambda number: units.short_tokens(totals[number]), right=True),
        Column("cost", lambda number: units.short_cost(totals[number]), right=True),
    ]
    yield from table(columns, list(rounds), width).lines(list(rounds))
    yield BLANK
    yield from wrap((_LEGEND, "dim"), width)
    for number, overlap in rounds.items():
        pairs = (
            (line(agent_name(one.agent), " and ", agent_name(other.agent)), _chart(shared, 20))
            for one, other, shared in overlap.pairs
        )
        yield from section(f"Round {number}", facts(pairs, width))


def _round_figures(
    insight: Insight, evolution: Evolution | None
) -> Iterator[tuple[str, Callable[[int], Part]]]:
    def copies(number: int) -> Part:
        if evolution is None:
            return "·", "dim"
        overlap = evolution.rounds[number]
        copied = f" {overlap.copied} copied" if overlap.copied else ""
        return line(_verbatim(overlap.mean), (copied, "dim"))

    def spent(number: int) -> Part:
        totals = add_up(round_calls(insight.calls, number))
        return joined([units.short_tokens(totals), units.short_cost(totals)], " ")

    if len({proposal.agent for proposal in insight.trace.proposals}) > 1:
        yield (
            "overlap (est.)",
            lambda number: _chart(evolution.rounds[number].mean, 8) if evolution else ("·", "dim"),
        )
        yield "word for word", copies
    yield "tokens, cost", spent


def _chart(overlap: Overlap | None, width: int) -> Text:
    if overlap is None:
        return line((units.UNKNOWN, "dim"))
    solid, whole = round(overlap.verbatim * width), round(overlap.shared * width)
    drawn = "■" * solid + "□" * (whole - solid)
    return line((drawn, palette.GOOD), ("·" * (width - whole), "dim"), f" {overlap.shared:.0%}")


def _verbatim(overlap: Overlap | None) -> str:
    return f"{overlap.verbatim:.0%}" if overlap else units.UNKNOWN


def _votes(insight: Insight, seat: Seat) -> Text:
    own = {proposal.id for proposal in seat.proposals.values()}
    candidates = [c for c in insight.tally.candidates if c.proposal_id in own]
    count = sum(len(candidate.votes) for candidate in candidates)
    won = any(candidate.won for candidate in candidates)
    if not (count or won):
        return line(("0" if insight.trace.votes else "", "dim"))
    most = max(len(candidate.votes) for candidate in insight.tally.candidates)
    length = -(-_BAR * count // max(most, _BAR))
    return line(("■" * length, palette.agent_style(seat.agent)), f" {count}", " ★" * won)
