"""Agents, proposals and models as people know them, each agent in its own colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.model.agent import Agent, Llm
from slowtui.tui.kit.text import joined, line

if TYPE_CHECKING:
    from slowtui.store.derive.rounds import Seat
    from slowtui.store.model.records import Proposal

_COLOURS = (
    "blue",
    "magenta",
    "cyan",
    "bright_yellow",
    "bright_magenta",
    "bright_cyan",
    "bright_blue",
)


def agent_style(agent: Agent) -> str:
    return _COLOURS[agent.colour_number % len(_COLOURS)]


def agent_name(agent: Agent) -> Text:
    return line((agent.name(), agent_style(agent)))


def seat_name(seat: Seat) -> Text:
    """An agent that has a name goes by it. One that has only a number is given its models."""
    first = next(iter(seat.proposals.values()))
    style = agent_style(seat.agent)
    if seat.turn and first.text:
        return line((f"{seat.agent.name()} ({seat.turn + 1})", style))
    if seat.agent.label or not seat.models:
        return joined([(letter_of(first), f"bold {style}"), agent_name(seat.agent)], " ")
    return line((f"{seat.agent} {' → '.join(seat.models)}", style))


def letter_of(proposal: Proposal) -> str:
    """The "A" of "Response A"."""
    return proposal.alias.rpartition(" ")[2]


def proposal_name(proposal: Proposal) -> Text:
    return line((proposal.name, agent_style(proposal.agent)))


def proposal_title(proposal: Proposal) -> Text:
    """Its name, and its model where that adds something."""
    is_news = proposal.llm.model not in (None, proposal.agent.label)
    return joined([proposal_name(proposal), model_name(proposal.llm) if is_news else ""])


def model_name(llm: Llm) -> Text:
    return line((f"{llm.provider}/" if llm.provider else "", "dim"), llm.model or "unknown model")
