"""The Votes tab: one round's tally and ballots at a time, beginning with the one that decided."""

from dataclasses import replace
from functools import partial

from slowtui.store.derive.tally import ballot_in_words
from slowtui.store.model.election import Election
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.records import Proposal, Vote
from slowtui.store.views.outcome import not_recorded
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import table
from slowtui.tui.kit.text import Legend, joined, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.votes import TALLY_LEGEND, justifications, tally_lines
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView
from slowtui.tui.screens.task.votes.drawing import (
    BALLOTS_LEGEND,
    MATRIX_TITLES,
    ballot,
    ballot_matrix,
    verdict_line,
)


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
        self._tally.title = joined([which, verdict_line(election)])
        self._tally.show(partial(tally_lines, run, election), version=election)
        self._ballot.title = "Justification" if self._has_reasons else "Ballot"
        self._ballot.show(partial(ballot, run, election, vote), subject=vote.id, version=election)
        self._reasons.show(partial(justifications, run, election), version=election)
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
            number = rounds.index(election.round) + direction
            self._round = rounds[max(min(number, len(rounds) - 1), 0)]

    def _why_no_ballots(self) -> str:
        run, answer_key = self.run, self.host.keymap.key(TabKey.TAB_4)
        if not run.format.has_ballots:
            derived = f" Press {answer_key} for the majority that is derived from the last answers."
            return not_recorded(run, "ballots") + (derived if run.outcome.kind == "derived" else "")
        how = "" if run.format.has_plans else run.outcome.method
        return self.why_empty("votes", f"No vote has been saved. {how}".strip())


def _first_choice(election: Election, vote: Vote) -> Proposal | None:
    return next(filter(None, (candidate.proposal for candidate in election.favourites(vote))), None)
