"""Where an idea came from, in the words of the Rounds and Plan tabs and of its lineage."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.derive.steps.evolution import Idea
from slowtui.store.model.records import Proposal
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, facts, joined, line
from slowtui.tui.render.names import agent_style, proposal_name


def first_seen(idea: Idea) -> Text:
    if len({proposal.agent for proposal in idea.origins}) == 1:
        return proposal_name(idea.origins[0])
    return line("agents ", _originators(idea), f", round {idea.origins[0].round}")


def source_of(idea: Idea | None) -> Part:
    """The shortest account of a step's origin."""
    if idea is None:
        return "in no proposal", styles.WARNING
    return line((f"r{idea.origins[0].round} by ", "dim"), _originators(idea))


def arrival(idea: Idea, proposal: Proposal) -> Part:
    """How a step came to be in a proposal, if it was not simply kept."""
    how = next(seen.how for seen in idea.appearances if seen.proposal is proposal)
    if how == "first seen":
        return "new" if proposal.round else "", styles.GOOD
    if how in ("copied", "taken up"):
        return line((f"{how}, ", "dim"), source_of(idea))
    return "reworded" if how == "reworded" else "", "dim"


def _originators(idea: Idea) -> Text:
    agents = sorted({proposal.agent for proposal in idea.origins})
    return joined([(str(agent), agent_style(agent)) for agent in agents], ("+", "dim"))


def origin(idea: Idea, width: int) -> Iterator[Text]:
    adopters = [
        line(
            proposal_name(seen.proposal),
            (" (word for word)" if seen.how == "copied" else "", "dim"),
        )
        for seen in idea.adoptions
    ]
    taken_up = joined(adopters) or ("nobody", "dim")
    return facts([("first seen", first_seen(idea)), ("taken up by", taken_up)], width)
