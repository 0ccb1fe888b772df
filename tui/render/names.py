"""Agents, proposals and models as people know them, each agent in its own colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.formats.slow_thinker.rules import Agent, Llm
from slowtui.tui.kit.text import line
from slowtui.tui.render.palette import agent_style

if TYPE_CHECKING:
    from slowtui.store.formats.slow_thinker.models import Proposal


def agent_name(agent: Agent) -> Text:
    return line((agent.name(), agent_style(agent)))


def agent_with_model(agent: Agent, model: str | None) -> Text:
    return line((f"{agent} {model or 'unknown model'}", agent_style(agent)))


def proposal_name(proposal: Proposal) -> Text:
    return line((proposal.name, agent_style(proposal.agent)))


def model_name(llm: Llm) -> Text:
    return line((f"{llm.provider}/" if llm.provider else "", "dim"), llm.model or "unknown model")
