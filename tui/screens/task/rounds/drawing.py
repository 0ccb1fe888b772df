"""The agent × round grid: what each cell says, and the figures under each round."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.derive.examined import Examined
from slowtui.store.derive.rounds import Seat, changed_its_mind, seats
from slowtui.store.derive.steps.evolution import Evolution
from slowtui.store.derive.usage import add_up, round_calls
from slowtui.store.model.election import Rule
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.reports import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Drawing
from slowtui.tui.kit.text import Part, clip, fit, joined, line, styled
from slowtui.tui.render import marks
from slowtui.tui.render.answer import opening
from slowtui.tui.render.diff import diff_counts
from slowtui.tui.render.names import agent_name, agent_style, seat_name
from slowtui.tui.render.votes import candidate_name
from slowtui.tui.screens.task.rounds.convergence import overlap_chart, verbatim_share

_PLAN_CELL, _VOTES, _BAR = 16, 9, 4
_NARROWEST_TEXT_CELL, _WIDEST_TEXT_CELL = 11, 24
_WORTH_AN_OPENING = 24
_PENDING = ("·", "dim")

Figure = tuple[str, Callable[[int], Part]]
"""A row under the grid: its name, and what it says of each round."""


class Cursor(NamedTuple):
    seat: Seat | None = None
    round: int = 0
    style: str = ""


class Geometry(NamedTuple):
    name_width: int
    cell_width: int
    rounds: list[int]
    """Those that fit. They scroll with the cursor."""

    def round_at(self, column: int) -> int | None:
        if column < self.name_width:
            return None
        return self.rounds[min((column - self.name_width) // self.cell_width, len(self.rounds) - 1)]


def geometry(run: Run, width: int, current: int) -> Geometry:
    names = (seat_name(seat).cell_len for seat in seats(run))
    natural = min(max([15, *names]) + 1, 36)
    least = min(natural, 18)
    room = width - least - (_VOTES if run.votes or run.format.has_plans else 1)
    if run.format.has_plans:
        cell = _PLAN_CELL
    elif any(proposal.answer for proposal in run.proposals):
        cell = _answer_cell_width(run, room)
    else:  # a cell holds how its text begins, in whatever room the names leave
        cell = max((room - (natural - least)) // max(len(run.rounds), 1), _NARROWEST_TEXT_CELL)
    count = max(room // cell, 1)
    first = max(run.rounds.index(current) + 1 - count, 0) if current in run.rounds else 0
    shown = run.rounds[first : first + count]
    spare = room - cell * len(shown)
    return Geometry(max(min(natural, least + spare), 4), cell, shown)


def grid(
    examined: Examined,
    evolution: Evolution | None,
    width: int,
    cursor: Cursor,
    marked: Collection[str],
) -> Drawing[Seat]:
    run = examined.run
    name_width, cell_width, shown = geometry(run, width, cursor.round)

    def row(first: Part, cell: Callable[[int], Part], last: Part = "") -> Text:
        cells = (fit(cell(number), cell_width) for number in shown)
        return line(fit(first, name_width - 1, keep_end=3), " ", *cells, " ", last)

    def seat_cell(seat: Seat, number: int) -> Text:
        proposal = seat.proposals.get(number)
        here = cursor.seat is seat and cursor.round == number
        mark = "◆" if proposal and proposal.id in marked else "▸" if here else " "
        text = (
            _cell(run, evolution, proposal, cell_width - 2) if proposal else _gap(run, seat, number)
        )
        cell = line((mark, styles.ACCENT), fit(text, cell_width - 1))
        return styled(cell, cursor.style) if here and cursor.style else cell

    def heading(number: int) -> Part:
        before = "‹" if number == shown[0] != run.rounds[0] else " "
        after = " ›" if number == shown[-1] != run.rounds[-1] else ""
        return f"{before}round {number}{after}", "dim"

    def figure_row(name: str, cell: Callable[[int], Part]) -> Text:
        return row(
            (name, "dim"),
            lambda number: line(" ", fit(cell(number), cell_width - 2 + run.format.has_plans)),
        )

    if run.format.has_plans:
        figures = _plan_figures(examined, evolution)
    else:
        figures = _text_figures(run, cell_width - 2)
    return Drawing(
        row=lambda seat: row(seat_name(seat), lambda n: seat_cell(seat, n), _score(run, seat)),
        head=[row(("agent", "dim"), heading, (_score_title(run), "dim"))],
        foot=[figure_row(name, cell) for name, cell in figures],
    )


def _answer_cell_width(run: Run, room: int) -> int:
    """As wide as the answers, but narrower if that lets more rounds be seen."""
    longest = max((cell_len(proposal.answer[:40]) for proposal in run.proposals), default=0)
    natural = min(max(longest + 6, _NARROWEST_TEXT_CELL + 4), _WIDEST_TEXT_CELL)
    return max(min(natural, room // max(len(run.rounds), 1)), _NARROWEST_TEXT_CELL)


def _cell(run: Run, evolution: Evolution | None, proposal: Proposal, width: int) -> Part:
    size = units.size_of(proposal, has_plans=run.format.has_plans)
    if proposal.step_damage or proposal.failure:
        return f"✗ {size}", styles.BAD
    if diff := evolution and evolution.diffs.get(proposal.id):
        return line(f"{len(proposal.steps):<2} ", diff_counts(diff))
    if run.format.has_plans:
        return size
    if not proposal.answer:
        start = opening(proposal.text) if width >= _WORTH_AN_OPENING else ""
        return fit(joined([(f"{size:>9}" if start else size, "dim"), start], "  "), width)
    changed = changed_its_mind(run, proposal)
    right = line(marks.rightness(proposal.correct))
    room = width - changed - (2 if right else 0)
    answer = line(clip(proposal.answer))
    if answer.cell_len > room >= cell_len(proposal.stance):
        answer = line(proposal.stance)
    text = fit(answer, min(answer.cell_len, room))
    if changed:
        text = styled(line("→", text), f"bold {styles.WARNING}")
    return joined([text, right], " ")


def _gap(run: Run, seat: Seat, number: int) -> Part:
    if any((p.agent, p.round) == (seat.agent, number) for p in run.damaged_proposals):
        return "✗ damaged", styles.BAD
    return "no record", "dim"


def _plan_figures(examined: Examined, evolution: Evolution | None) -> Iterator[Figure]:
    def overlap(number: int) -> Part:
        return overlap_chart(evolution.rounds[number].mean, 8) if evolution else _PENDING

    def copies(number: int) -> Part:
        if evolution is None:
            return _PENDING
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
    """Each counts an agent's last word in the round."""
    elections = {election.round: election for election in run.elections}

    def last_words(number: int) -> Collection[Proposal]:
        return {p.agent: p for p in run.proposals if p.round == number}.values()

    def agreeing(number: int) -> Part:
        stances = Counter(proposal.stance for proposal in last_words(number) if proposal.stance)
        return f"{max(stances.values())} of {len(last_words(number))}" if stances else units.UNKNOWN

    def right(number: int) -> Part:
        return f"{sum(bool(p.correct) for p in last_words(number))} of {len(last_words(number))}"

    def chosen(number: int) -> Part:
        if (election := elections.get(number)) is None:
            return ""
        if election.winner is None:
            return "tie" if election.tied else "nobody", styles.WARNING
        proposal = election.winner.proposal
        name = agent_name(proposal.agent) if proposal else candidate_name(election.winner)
        return fit(name, width, keep_end=2)  # personas are often numbered

    if any(proposal.stance for proposal in run.proposals) and len(seats(run)) > 1:
        yield "agreeing", agreeing
    if any(proposal.correct is not None for proposal in run.proposals):
        yield "right", right
    if len(elections) > 1:
        yield "won the vote", chosen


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
