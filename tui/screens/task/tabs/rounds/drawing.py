"""The agent × round grid: its widths, its cells, and the figures under each round."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.short_names import FIGURE
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.rounds import Seat, changed_its_mind, seats
from slowtui.store.derive.steps.evolution import Evolution
from slowtui.store.derive.usage import add_up, round_calls
from slowtui.store.model.election import Rule
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import Phrase, text_of
from slowtui.store.views.answers import opening
from slowtui.store.views.records import seat_name
from slowtui.store.views.rounds import (
    ANSWER_CELLS,
    PLAN_CELLS,
    answer_figures,
    empty_cell,
    proposal_cell,
)
from slowtui.tui.kit import styles
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Drawing, more
from slowtui.tui.kit.text import Legend, Part, clip, fit, joined, line, styled
from slowtui.tui.render.index import PENDING
from slowtui.tui.render.names import agent_style
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.screens.task.tabs.rounds.convergence import overlap_chart, verbatim_share

_NARROWEST_NAME = 15


class Widths(NamedTuple):
    """The widths that a column can do with, its gaps included."""

    least: int
    most: int


class Needs(NamedTuple):
    name: int
    cell: Widths
    score: int


class Geometry(NamedTuple):
    name_width: int
    cell_width: int
    rounds: Sequence[int]
    """Those that fit. They scroll with the cursor."""

    def round_at(self, column: int) -> int | None:
        if column < self.name_width:
            return None
        return self.rounds[min((column - self.name_width) // self.cell_width, len(self.rounds) - 1)]


def geometry(needs: Needs, rounds: Sequence[int], current: int, width: int) -> Geometry:
    """As many rounds as possible come first, then whole names, and then roomier cells."""
    room = width - needs.score
    count = max((room - min(needs.name, _NARROWEST_NAME)) // needs.cell.least, 1)
    first = max(rounds.index(current) + 1 - count, 0) if current in rounds else 0
    shown = rounds[first : first + count]
    name = max(min(needs.name, room - needs.cell.least * len(shown)), 4)
    cell = min((room - name) // max(len(shown), 1), needs.cell.most)
    return Geometry(name, max(cell, needs.cell.least), shown)


_GRID_LEGEND: Legend = {
    "▸ ◆": "The selected proposal; a marked one",
    "■■■ 3 ★": "What the agent got in the last vote; ★ is the recorded winner",
    "!": "Its raw prompt lacks all or part of a proposal that was available",
    "‹ ›": "There are more rounds on that side",
}
PLAN_GRID_LEGEND: Legend = {
    **PLAN_CELLS,
    "~5": "Steps that were reworded, moved or given other dependencies. An experiment's “changed”"
    " counts only wording",
    **_GRID_LEGEND,
    "■■□□···· 52%": "The steps that two plans have in common: ■ word for word, □ reworded",
    "6% 14 copied": "The overlap in identical steps, and how many took another agent's wording",
    "≥": "A total that lacks some calls. Costs are estimates",
}
TEXT_GRID_LEGEND: Legend = {
    **ANSWER_CELLS,
    **_GRID_LEGEND,
    "agreeing": "How many agents give the commonest answer",
    "rank": "The mean place that the voters gave, 1 being best",
}
_BAR = 4
_WIDEST_NAME = 40
_CELL_GAPS = 2  # the cursor's mark, and a space after
_USUAL_PLAN_CELL = len("■■□□···· 52%")
_NARROWEST_TEXT_CELL, _WIDEST_ANSWER_CELL, _WIDEST_OPENING_CELL = 11, 40, 200
_WORTH_AN_OPENING = 24

Figure = tuple[str, Callable[[int], Part]]
"""A row under the grid: its name, and what it says of each round."""


class Cursor(NamedTuple):
    seat: Seat | None = None
    round: int = 0
    style: str = ""


def needs_of(examined: CheckedRun, evolution: Evolution | None) -> Needs:
    """Measured from what the cells say, so that no figure is cut."""
    run, rows = examined.run, seats(examined.run)
    name = max([len("overlap (est.)"), *(cell_len(text_of(seat_name(seat))) for seat in rows)])
    score = max([len(_score_title(run)), *(_score(run, seat).cell_len for seat in rows)])
    if run.format.has_plans:
        cells = [_cell(run, evolution, proposal, 0) for proposal in run.proposals]
        cells += (cell(n) for _, cell in _plan_figures(examined, evolution) for n in run.rounds)
        least = max([_USUAL_PLAN_CELL, *(line(cell).cell_len for cell in cells)]) + _CELL_GAPS
        widths = Widths(least, least + 4)
    else:
        widths = _text_widths(run)
    return Needs(min(name, _WIDEST_NAME) + 1, widths, score)


def grid(
    examined: CheckedRun,
    evolution: Evolution | None,
    needs: Needs,
    width: int,
    cursor: Cursor,
    marked: Collection[str],
    short_prompts: Collection[str],
) -> Drawing[Seat]:
    run = examined.run
    name_width, cell_width, shown = geometry(needs, run.rounds, cursor.round, width)
    names = Names(text_of(seat_name(seat)) for seat in seats(run))

    def row(first: Part, cell: Callable[[int], Part], last: Part = "") -> Text:
        cells = (fit(cell(number), cell_width) for number in shown)
        return line(fit(first, name_width - 1), " ", *cells, last)

    def seat_row(seat: Seat) -> Text:
        name = names.shorten(phrase_line(seat_name(seat)), name_width - 1)
        return row(name, partial(seat_cell, seat), _score(run, seat))

    def seat_cell(seat: Seat, number: int) -> Text:
        proposal = seat.proposals.get(number)
        here = cursor.seat is seat and cursor.round == number
        mark = "◆" if proposal and proposal.id in marked else "▸" if here else " "
        text = (
            _cell(run, evolution, proposal, cell_width - _CELL_GAPS)
            if proposal
            else phrase_line(empty_cell(run, seat, number))
        )
        if proposal and proposal.id in short_prompts:
            room = min(line(text).cell_len + 1, cell_width - _CELL_GAPS)
            text = line(fit(text, room), ("!", f"bold {styles.WARNING}"))
        cell = line((mark, styles.ACCENT), fit(text, cell_width - 1))
        return styled(cell, cursor.style) if here and cursor.style else cell

    def heading(number: int) -> Part:
        before = "‹" if number == shown[0] != run.rounds[0] else " "
        after = " ›" if number == shown[-1] != run.rounds[-1] else ""
        return f"{before}round {number}{after}", "dim"

    def figure_row(name: str, cell: Callable[[int], Part]) -> Text:
        return row((name, "dim"), lambda n: line(" ", fit(cell(n), cell_width - _CELL_GAPS)))

    if run.format.has_plans:
        figures = _plan_figures(examined, evolution)
    else:
        figures = _text_figures(run, cell_width - _CELL_GAPS)
    return Drawing(
        row=seat_row,
        head=[row(("agent", "dim"), heading, (_score_title(run), "dim"))],
        foot=[figure_row(name, cell) for name, cell in figures],
        hidden=more(len(run.rounds) - len(shown), "round"),
    )


def _text_widths(run: Run) -> Widths:
    """A cell holds an answer between → and ✓ or, where there are none, how its text begins."""
    answers = {clip(proposal.answer) for proposal in run.proposals} - {""}
    if not answers:
        return Widths(len("1,234 words") + _CELL_GAPS, _WIDEST_OPENING_CELL)
    around = len("→ ✓") + _CELL_GAPS
    figures = (len(answer) + around for answer in answers if FIGURE.fullmatch(answer))
    least = max([_NARROWEST_TEXT_CELL, *figures])
    longest = min(max(map(cell_len, answers)) + around + 1, _WIDEST_ANSWER_CELL)
    return Widths(least, max(longest, least + 4))


def _cell(run: Run, evolution: Evolution | None, proposal: Proposal, width: int) -> Part:
    """A long answer gives way to its stance. A roomy cell with no answer shows how it begins."""
    room = width - changed_its_mind(run, proposal) if proposal.answer else width
    room -= 0 if proposal.correct is None else len(" ✓")
    answer = line(clip(proposal.answer))
    if answer.cell_len > room >= cell_len(proposal.stance) > 0:
        answer = line(proposal.stance)
    diff = evolution.diffs.get(proposal.id) if evolution else None
    shown = fit(answer, min(answer.cell_len, room)).plain
    cell = phrase_line(proposal_cell(run, proposal, diff, shown))
    has_only_text = proposal.text and not (proposal.answer or proposal.unanswered)
    if has_only_text and width >= _WORTH_AN_OPENING:
        size = fit(cell, max(cell.cell_len, len("123 words")), right=True)
        return fit(joined([size, opening(proposal.text)], "  "), width)
    return cell


def _plan_figures(examined: CheckedRun, evolution: Evolution | None) -> Iterator[Figure]:
    def overlap(number: int) -> Part:
        return overlap_chart(evolution.rounds[number].mean, 8) if evolution else PENDING

    def copies(number: int) -> Part:
        if evolution is None:
            return PENDING
        overlap = evolution.rounds[number]
        copied = f" {overlap.copied} copied" if overlap.copied else ""
        return line(verbatim_share(overlap.mean), (copied, "dim"))

    def spent(number: int) -> Part:
        totals = add_up(round_calls(examined.calls, number))
        return joined([units.short_tokens(totals), units.short_cost(totals)], " ")

    if len({proposal.agent for proposal in examined.run.proposals}) > 1:
        yield "overlap (est.)", overlap
        yield "word for word", copies
    if examined.run.format.has_usage:
        yield "tokens, cost", spent


def _text_figures(run: Run, width: int) -> Iterator[Figure]:
    agents = Names(proposal.agent.name() for proposal in run.proposals)

    def cell(figure: Callable[[int], Phrase], number: int) -> Text:
        return agents.shorten(phrase_line(figure(number)), width)

    return ((name, partial(cell, figure)) for name, figure in answer_figures(run))


def _score_title(run: Run) -> str:
    if run.election is None or not run.votes:
        return "votes" if run.format.has_plans else ""
    return {Rule.MEAN_RANK: "rank", Rule.CHOICE: "votes", Rule.APPROVAL: "votes"}.get(
        run.election.rule, "points"
    )


def _score(run: Run, seat: Seat) -> Text:
    """What the seat's proposals got in the last vote."""
    election = run.election
    if election is None:
        return line()
    own = [c for c in election.candidates if c.proposal in seat.proposals.values()]
    scores = [score for score in map(election.score, own) if score is not None]
    star = " ★" if election.winner in own else ""
    if election.rule is Rule.MEAN_RANK:
        return line(f"{scores[0]:.2f}{star}" if scores else (units.UNKNOWN, "dim"))
    if not (sum(scores) or star):
        return line(("0" if run.votes and (own or run.format.has_plans) else "", "dim"))
    most = max([_BAR, *election.scores.values()])
    length = math.ceil(_BAR * sum(scores) / most)
    return line(("■" * length, agent_style(seat.agent)), f" {sum(scores):g}{star}")
