"""The Votes tab: one round's tally and ballots at a time, beginning with the one that decided."""

from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.derive.tally import ballot_in_words
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.head import Format
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.records import Proposal, Vote
from slowtui.store.views.records import letter_of
from slowtui.store.views.votes import (
    TALLY_LEGEND,
    ballot,
    candidate_name,
    choice,
    justifications,
    oddities,
    result,
    tally,
)
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column, Drawing, dropped_from, more, table
from slowtui.tui.kit.text import Legend, Part, joined, line, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView, turned

_MOST_COLUMNS = 16  # of candidates in the matrix; every ballot also names its choice
_FEW = 5
_MARK_WIDTH = 3
_BRIEF_NAME = 7
BALLOTS_LEGEND: Legend = {
    "● ·": "The voter of that row chose the candidate of that column, or did not",
    "1 2 3": "In a ballot, places or points. As headings, the agents of those numbers",
    "same model": "The voter chose a proposal that its own model wrote",
    "▸": "The round whose vote is shown",
}
MATRIX_TITLES = {
    Rule.CHOICE: "Ballots",
    Rule.APPROVAL: "Ballots: whom each voter approved",
    Rule.POINTS: "Ballots: the points that each voter gave",
    Rule.RANKED_POINTS: "Ballots: the place that each voter gave, 1 being best",
    Rule.MEAN_RANK: "Ballots: the place that each voter gave, 1 being best",
}


def ballot_matrix(election: Election, width: int) -> Drawing[Vote]:
    matrix = _candidate_columns(election)
    columns = _around(matrix, election)
    dropped = dropped_from(columns, election.votes, width)
    shown = sum(column not in dropped for column in matrix)
    hidden = more(len(election.candidates) - shown, "candidate")
    return table(columns, election.votes, width)._replace(hidden=hidden)


def _candidate_columns(election: Election) -> list[Column[Vote]]:
    """Their headings are shortened before any is dropped, and then those with no score go."""
    names = Names(candidate.name for candidate in election.candidates)

    def column(candidate: Candidate) -> Column[Vote]:
        letter = letter_of(candidate.proposal).text if candidate.proposal else ""
        name = letter or candidate.name
        short = names.shorten(name.removeprefix("agent "), _BRIEF_NAME).plain
        star = "★" if candidate is election.winner else ""
        whole, brief = (line(_in_its_colour(candidate, text), star) for text in (name, short))
        mark = partial(_mark, election, candidate)
        priority = 1 if election.scores.get(candidate.id) else 2
        return Column(whole, mark, priority=4, brief=Column(brief, mark, priority=priority))

    leading = election.ranked[:_MOST_COLUMNS]
    return [column(candidate) for candidate in election.candidates if candidate in leading]


def _around(matrix: list[Column[Vote]], election: Election) -> list[Column[Vote]]:
    """The voter before the matrix, and what is to be said of the ballot after it."""
    voter = Column[Vote]("voter", lambda vote: str(vote.voter), min_width=14, is_name=True)
    model = Column[Vote](
        "model", lambda vote: vote.llm.model or "unknown", min_width=14, is_name=True
    )
    names_tell = all(vote.voter.label for vote in election.votes) and (
        len({vote.llm.model for vote in election.votes}) == 1
        or all(vote.llm.model == vote.voter.label for vote in election.votes)
    )
    # A named voter's row has no room to repeat its choice, unless the matrix leaves some out.
    if election.rule is Rule.CHOICE and (not names_tell or len(election.candidates) > _FEW):
        last = Column[Vote]("chose", lambda v: phrase_line(choice(election, v)), min_width=20)
    else:
        last = Column[Vote]("", lambda v: phrase_line(oddities(election, v)), min_width=12)
    if names_tell or not any(vote.llm.model for vote in election.votes):
        return [voter, *matrix, last]
    return [voter, model, *matrix, last]


def _mark(election: Election, candidate: Candidate, vote: Vote) -> Part:
    """A dot for a choice or an approval, and otherwise the places or the points."""
    places = [place for place, pick in enumerate(vote.picks) if pick == candidate.id]
    if not places:
        return f"{'·':>{_MARK_WIDTH}}", "dim"
    if election.rule.is_ranking:
        text = ",".join(str(place + 1) for place in places)
    elif election.rule is Rule.POINTS:
        text = f"{vote.points[places[0]]:g}"
    else:
        text = "●"
    on_top = candidate in election.favourites(vote)
    return _in_its_colour(candidate, text, is_strong=True) if on_top else text.rjust(_MARK_WIDTH)


def _in_its_colour(candidate: Candidate, text: str, *, is_strong: bool = False) -> Text:
    name = candidate_name(candidate, is_strong=is_strong)
    return phrase_line(name._replace(text=text.rjust(_MARK_WIDTH)))


class VotesTab(TabView):
    tab, title = Tab.VOTES, "Votes"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._tally = Document(weight=3, fitted=True)
        self._ballots = RowList[Vote](
            "Ballots",
            identity=lambda vote: vote.id,
            text=lambda vote: f"{vote.voter_label}\n{vote.justification}",
            weight=1.3,
            fitted=True,
        )
        self._ballot = Document()
        self._reasons = Document("By candidate", weight=3, side=True)
        self._choice = Document(side=True)
        self._grouped = False
        self._round: int | None = None
        """The round whose vote is shown. None stands for the last."""
        self.active = self._ballots

    @staticmethod
    def suits(format_: Format) -> bool:
        return format_.has_ballots

    def arrange(self) -> list[Pane]:
        run, election = self.run, self._election
        if election is None or not election.votes:
            self._ballots.placeholder = self._why_no_ballots()
            self._ballots.show((), partial(table, (), ()))
            return [self._ballots]
        self._ballots.title = MATRIX_TITLES[election.rule]
        self._ballots.show(election.votes, partial(ballot_matrix, election))
        vote = self._ballots.selected or election.votes[0]
        which = f"Round {election.round}" if len(run.elections) > 1 else ""
        self._tally.title = joined([which, phrase_line(result(election))])
        self._tally.show(lambda width: draw(tally(run, election), width), version=election)
        self._ballot.title = "Justification" if self._has_reasons else "Ballot"
        self._ballot.show(
            lambda width: draw(ballot(run, election, vote), width),
            subject=vote.id,
            version=election,
        )
        self._reasons.show(
            lambda width: draw(justifications(run, election), width), version=election
        )
        if self._grouped:
            return [self._tally, self._reasons]
        panes: list[Pane] = [self._tally, self._ballots, self._ballot]
        if not self.wide:
            return panes
        return (
            [*panes, self._reasons] if self._has_reasons else [*panes, self._chosen(election, vote)]
        )

    def hints(self) -> list[Hint]:
        if not self.run.votes:
            return super().hints()
        winner = (Action.WINNER, self.run.format.winner_word)
        last = (Basic.FIND, "find"), (Basic.BACK, "back")
        if self._grouped:
            return [(Action.VIEW, "ballots"), winner, *last]
        hints: list[Hint] = [(Action.NEXT, "round")] if len(self.run.elections) > 1 else []
        hints.append((Basic.OPEN, "proposal"))
        if self._has_reasons:
            hints.append((Action.VIEW, "by candidate"))
        return [
            *hints,
            winner,
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.NEXT_PANE, "pane"),
            *last,
        ]

    def legend(self) -> Legend:
        return TALLY_LEGEND | BALLOTS_LEGEND

    def item(self) -> Item:
        vote, election = self._ballots.selected, self._election
        if vote is None or election is None or self._grouped:
            return super().item()
        if self._has_reasons:
            return replace(self.item_of(vote, lambda: vote.justification), noun="justification")
        item = self.item_of(vote, lambda: f"{vote.name} {ballot_in_words(election, vote)}")
        return replace(item, noun="ballot", exchanges=())

    def go_to(self, place: Place) -> None:
        self._grouped, self.active = False, self._ballots
        if isinstance(vote := self.run.reply_by_id.get(place.record_id), Vote):
            self._round = vote.round
        self.arrange()
        self._ballots.select(place.record_id)

    def retreat(self) -> bool:
        if grouped := self._grouped:
            self.do_view()
        return grouped

    def do_view(self) -> None:
        self._grouped = self._has_reasons and not self._grouped
        self.active = self._reasons if self._grouped else self._ballots

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    def do_open(self) -> None:
        vote, election = self._ballots.selected, self._election
        if self._grouped:
            self.do_view()
        elif vote and election:
            if proposal := _first_choice(election, vote):
                self.task.follow(proposal.place)
            else:
                self.host.say("This vote names no readable proposal of this task.")

    @property
    def _election(self) -> Election | None:
        chosen = (election for election in self.run.elections if election.round == self._round)
        return next(chosen, self.run.election)

    @property
    def _has_reasons(self) -> bool:
        return self.run.format.has_plans or any(vote.justification for vote in self.run.votes)

    def _chosen(self, election: Election, vote: Vote) -> Pane:
        """Where voters give no reasons, what the selected one put first stands in their place."""
        if (proposal := _first_choice(election, vote)) is None:
            self._choice.title = "Its first choice"
            self._choice.show(partial(wrap, ("It names no readable proposal.", "dim")))
        else:
            self._choice.title = joined(["Its first choice", proposal_name(proposal)])
            self._choice.show(partial(prose, proposal.text), subject=proposal.id)
        return self._choice

    def _turn(self, direction: int) -> None:
        if election := self._election:
            rounds = [each.round for each in self.run.elections]
            self._round = turned(rounds, election.round, direction)

    def _why_no_ballots(self) -> str:
        run = self.run
        how = "" if run.format.has_plans or "votes" in run.lacking else run.outcome.method
        return f"{self.why_empty('votes')} {how}".strip()


def _first_choice(election: Election, vote: Vote) -> Proposal | None:
    return next(filter(None, (candidate.proposal for candidate in election.favourites(vote))), None)


VIEWS = [VotesTab]
