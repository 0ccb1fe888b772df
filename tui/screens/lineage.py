"""The lineage screen: who held an idea in each round, and how its wording changed."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.rounds import Seat, seats
from slowtui.store.derive.steps.evolution import Appearance, Evolution, Idea
from slowtui.store.model.run import Run
from slowtui.store.views.records import seat_name
from slowtui.tui import routes
from slowtui.tui.items import Item, reply_item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import literal
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Column, table, table_lines
from slowtui.tui.kit.text import BLANK, Legend, Part, clip, joined, line, styled, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.diff import rewording
from slowtui.tui.render.names import agent_style, proposal_name
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.steps import copied_from, origin
from slowtui.tui.screens.common.tasks import TaskNames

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
        Column("agent", lambda seat: phrase_line(seat_name(seat)), min_width=14, is_name=True),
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


class LineageScreen(Page):
    def __init__(self, host: Browser, route: routes.Lineage) -> None:
        super().__init__(host)
        self._ref, self._run, self._idea = route.ref, route.run, route.idea
        self._presence = Document(weight=3.5, fitted=True)
        self._presence.show(partial(presence, route.idea, route.run, route.evolution))
        self._list = RowList[Appearance]("Appearances", identity=id, fitted=True)
        appearances = route.idea.appearances
        self._list.show(appearances, partial(table, appearance_columns(route.idea), appearances))
        self._wording = Document("Wording, against the first", side=True)
        self._wordings = Document("Every wording", weight=2, side=True)
        self._wordings.show(partial(wordings, route.idea))
        self._names = TaskNames(host.index)
        self.active = self._list

    def crumbs(self) -> list[Part]:
        return [self._names.crumb(self._run.head.title, self.host.columns // 2), "lineage"]

    def status(self) -> Part:
        return "estimated by matching text", "dim"

    def arrange(self) -> list[Pane]:
        self._presence.title = clip(self._seen.step.title)
        self._wording.show(self._changes, subject=self._list.cursor)
        panes: list[Pane] = [self._presence, self._list, self._wording]
        return [*panes, self._wordings] if self.wide else panes

    def hints(self) -> list[Hint]:
        return [
            (Basic.OPEN, "go to the proposal"),
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        return LINEAGE_LEGEND

    def item(self) -> Item:
        seen = self._seen
        return reply_item(self._ref, self._run.task_id, seen.proposal, lambda: seen.step.text)

    def do_open(self) -> None:
        place = self._seen.proposal.place._replace(position=self._seen.position)
        self.host.go(routes.Task(self._ref, place))

    @property
    def _seen(self) -> Appearance:
        return self._idea.appearances[self._list.cursor]

    def _changes(self, width: int) -> Iterator[Text]:
        return rewording(self._idea.appearances[0].step, self._seen.step, width)
