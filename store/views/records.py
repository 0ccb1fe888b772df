"""What any record is shown with: its name, its sections, its call, or why it is missing."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.rounds import Seat
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.records import Proposal, Section, Vote
from slowtui.store.model.run import Part, Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Fact,
    Phrase,
    Toned,
    fields,
    joined,
    quiet,
    section,
    strong,
)
from slowtui.store.pricing.rates import total_tokens
from slowtui.store.views.nested_values import NestedValues

_EMPTY: tuple[Any, ...] = (None, "", [], {})


def agent_name(agent: Agent) -> Toned:
    return Toned(agent.name(), agent=agent)


def seat_name(seat: Seat) -> Phrase:
    """An agent that has a name goes by it. One that has only a number is given its models."""
    first, agent = next(iter(seat.proposals.values())), seat.agent
    if seat.turn and first.text:
        return Toned(f"{agent.name()} ({seat.turn + 1})", agent=agent)
    if agent.label or not seat.models:
        return joined([letter_of(first), agent_name(agent)], " ")
    return Toned(f"{agent} {' → '.join(seat.models)}", agent=agent)


def letter_of(proposal: Proposal) -> Toned:
    """The "A" of "Response A"."""
    return Toned(proposal.alias.rpartition(" ")[2], "strong", proposal.agent)


def reply_title(reply: Proposal | Vote) -> Phrase:
    """Its name, and its model where that adds something."""
    agent = reply.agent if isinstance(reply, Proposal) else reply.voter
    name = Toned(reply.name, agent=agent if isinstance(reply, Proposal) else None)
    is_news = reply.llm.model not in (None, agent.label)
    return joined([name, model_name(reply.llm) if is_news else ""])


def model_name(llm: Llm) -> Phrase:
    return [quiet(f"{llm.provider}/" if llm.provider else ""), llm.model or "unknown model"]


def model_facts(llm: Llm) -> list[Fact]:
    settings = ((name, as_text(value) or "none") for name, value in llm.settings.items())
    return [("model", model_name(llm)), *settings]


def call_facts(run: Run, reply: Proposal | Vote) -> list[Fact]:
    if run.format.blind:
        return []
    call = next((call for call in run.calls if call.record_id == reply.id), None)
    if call is None:
        model = model_name(reply.llm) if reply.llm.model else units.absence(run.format)
        return [("model", model), ("tokens", units.NOT_RECORDED)]
    tokens = total_tokens(call.tokens)
    return [
        *model_facts(reply.llm),
        ("label", reply.agent_label if isinstance(reply, Proposal) else reply.voter_label),
        ("tokens", "not reported" if tokens is None else units.count(tokens)),
        ("duration", "" if call.seconds is None else units.duration(call.seconds)),
        ("saved", units.full_time(reply.saved_at)),
    ]


def described(run: Run, sections: Iterable[Section]) -> Iterator[Block]:
    """One that is empty is left out. One without a title gives its weight to its facts' names."""
    for title, value, style, _ in sections:
        if value in _EMPTY:
            continue
        if style == "facts":
            facts = value.items()
            body = fields((name if title else strong(name), _fact(fact)) for name, fact in facts)
        else:
            name_of = run.name_of if style == "named" else None
            body = list(NestedValues(name_of, formatted=style == "written").blocks(value))
        yield from section(title, body) if title else body


def as_stored(value: Any) -> list[Block]:
    """Fields that we know nothing about, with their keys and text as they are."""
    return [] if value in _EMPTY else list(NestedValues(formatted=False).blocks(value))


def why_missing(run: Run, part: Part) -> str:
    """A file that cannot be read is not the same as one that is not there yet."""
    outcome = "plan" if run.format.has_plans else "final answer"
    if part in run.lacking:
        return f"The {outcome if part == 'outcome' else part} could not be read."
    return {
        "proposals": "No proposal has been saved.",
        "votes": "No vote has been saved.",
        "outcome": f"No {outcome} has been {'selected' if run.format.has_plans else 'saved'}.",
        "analyses": "This task has not been analysed.",
    }[part]


def not_recorded(run: Run, what: str) -> str:
    if run.format.blind:
        return f"{what.capitalize()}: not shown in blind mode."
    return f"{what.capitalize()}: {units.NOT_RECORDED} by {run.format.title}."


def _fact(value: str | datetime | None) -> str:
    return value if isinstance(value, str) else units.full_time(value)
