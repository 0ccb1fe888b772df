"""Where an idea came from, in the words of the Rounds and Plan tabs and of its lineage."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.evolution import Appearance, Idea
from slowtui.store.model.records import Proposal
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Legend, Part, facts, joined, line
from slowtui.tui.render.names import agent_name, agent_style, proposal_name

ORIGIN_LEGEND: Legend = {
    "r0 by 1+3": "The step was first seen in round 0, from agents 1 and 3 (estimated)"
}
ARRIVAL_LEGEND: Legend = ORIGIN_LEGEND | {
    "copied from 2": "It has agent 2's earlier wording exactly",
    "taken up": "Another agent had it earlier, in other words",
}


def first_seen(idea: Idea) -> Text:
    if len({proposal.agent for proposal in idea.origins}) == 1:
        return proposal_name(idea.origins[0])
    return line("agents ", _numbers(idea.origins), f", round {idea.origins[0].round}")


def source_of(idea: Idea | None) -> Part:
    """The shortest account of a step's origin."""
    if idea is None:
        return "in no proposal", styles.WARNING
    return line((f"r{idea.origins[0].round} by ", "dim"), _numbers(idea.origins))


def arrival(idea: Idea, proposal: Proposal) -> Part:
    """How a step came to be in a proposal, if it was not simply kept."""
    seen = next(seen for seen in idea.appearances if seen.proposal is proposal)
    how = seen.how
    if how == "first seen":
        return "new" if proposal.round else "", styles.GOOD
    if how == "copied":
        return line(("copied from ", "dim"), _numbers(idea.authors_of(seen)))
    if how == "taken up":
        return line(("taken up, ", "dim"), source_of(idea))
    return "reworded" if how == "reworded" else "", "dim"


def copied_from(idea: Idea, seen: Appearance) -> Text:
    """Whose wording a copied step has, who need not be the one that had the idea."""
    agents = sorted({author.agent for author in idea.authors_of(seen)})
    return line(("copied from ", "dim"), joined(map(agent_name, agents), (" and ", "dim")))


def _numbers(proposals: Sequence[Proposal]) -> Text:
    agents = sorted({proposal.agent for proposal in proposals})
    return joined([(str(agent), agent_style(agent)) for agent in agents], ("+", "dim"))


def origin(idea: Idea, width: int) -> Iterator[Text]:
    adopters = [
        line(
            proposal_name(seen.proposal),
            line((" (", "dim"), copied_from(idea, seen), (")", "dim"))
            if seen.how == "copied"
            else "",
        )
        for seen in idea.adoptions
    ]
    taken_up = joined(adopters) or ("nobody", "dim")
    return facts([("first seen", first_seen(idea)), ("taken up by", taken_up)], width)
