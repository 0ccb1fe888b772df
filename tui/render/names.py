"""Agents and proposals, each agent in its own colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.model.agent import Agent
from slowtui.tui.kit.text import line

if TYPE_CHECKING:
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


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def agent_style(agent: Agent) -> str:
    return colour(agent.colour_number)


def agent_name(agent: Agent) -> Text:
    return line((agent.name(), agent_style(agent)))


def proposal_name(proposal: Proposal) -> Text:
    return line((proposal.name, agent_style(proposal.agent)))
