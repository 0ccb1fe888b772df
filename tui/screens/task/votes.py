"""Tab 3: why it won."""

from dataclasses import replace
from functools import partial

from slowtui.store.formats.slow_thinker.models import Vote
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import table
from slowtui.tui.kit.view import Hint, Host
from slowtui.tui.render.votes import ballot, ballot_columns, justifications, tally_lines, verdict
from slowtui.tui.screens.common.items import Item, answer_item
from slowtui.tui.screens.task.places import Place
from slowtui.tui.screens.task.tab import Reading, Tab


class VotesTab(Tab):
    name = "votes"

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host, reading)
        self._tally = Document(weight=3, fitted=True)
        self._ballots = RowList[Vote](
            "Ballots",
            identity=lambda vote: vote.id,
            text=lambda vote: f"{vote.voting_agent_id}\n{vote.justification}",
            fitted=True,
        )
        self._ballot = Document("Justification")
        self._reasons = Document("Justifications by candidate", weight=3, side=True)
        self._grouped = False
        self.active = self._ballots

    def arrange(self) -> list[Pane]:
        insight, tally, votes = self.insight, self.insight.tally, self.trace.votes
        self._ballots.placeholder = self.why_empty("votes", "No vote has been saved.")
        self._ballots.show(votes, partial(table, ballot_columns(tally), votes))
        if (vote := self._ballots.selected) is None:
            return [self._ballots]
        self._tally.title = verdict(tally)
        self._tally.show(partial(tally_lines, tally), version=insight)
        self._ballot.show(partial(ballot, vote, tally), subject=vote.id, version=insight)
        self._reasons.show(partial(justifications, tally), version=insight)
        if self._grouped:
            return [self._tally, self._reasons]
        return [self._tally, self._ballots, self._ballot, *[self._reasons] * self.wide]

    def hints(self) -> list[Hint]:
        if not self.trace.votes:
            return super().hints()
        if self._grouped:
            return [("view", "ballots"), ("winner", "winner"), ("find", "find"), ("back", "back")]
        view = ("view", "by candidate")
        first = [("open", "proposal"), view, ("winner", "winner"), ("raw", "raw"), ("copy", "copy")]
        return [*first, ("next_pane", "pane"), ("find", "find"), ("back", "back")]

    def item(self) -> Item:
        if (vote := self._ballots.selected) is None or self._grouped:
            return super().item()
        return replace(
            answer_item(self.trace, vote, lambda: vote.justification), noun="justification"
        )

    def go_to(self, place: Place) -> None:
        self._grouped, self.active = False, self._ballots
        self.arrange()
        self._ballots.select(place.record_id)

    def retreat(self) -> bool:
        if grouped := self._grouped:
            self.do_view()
        return grouped

    def do_view(self) -> None:
        self._grouped = not self._grouped
        self.active = self._reasons if self._grouped else self._ballots

    def do_open(self) -> None:
        vote = self._ballots.selected
        if self._grouped:
            self.do_view()
        elif vote and vote.voted_proposal_id in self.trace.proposal_by_id:
            self.reading.follow(vote.voted_proposal_id)
        elif vote:
            self.host.say("This vote names no readable proposal of this task.")
