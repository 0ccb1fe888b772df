"""The details of a proposal or a plan, and what all answers have in common."""

from collections.abc import Iterable, Iterator
from typing import Any

from rich.text import Text

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.usage import Usage
from slowtui.store.formats.slow_thinker.models import Proposal, Record, Vote
from slowtui.store.formats.slow_thinker.rules import Llm
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.reports import units
from slowtui.store.reports.blocks import Layout
from slowtui.tui.kit.text import BLANK, Part, facts, joined, section, wrap
from slowtui.tui.render import palette, times
from slowtui.tui.render.document import draw, generic
from slowtui.tui.render.names import model_name, proposal_name


def proposal_details(proposal: Proposal, trace: Trace, width: int) -> Iterator[Text]:
    yield from _assessment(proposal, width)
    yield from section("Call", answer_facts(proposal, width))
    yield from section("Available to it (not necessarily used)", _sources(proposal, trace, width))
    yield from other_fields(width, proposal, proposal.proposal_content, proposal.llm_call_info)


def plan_details(trace: Trace, width: int) -> Iterator[Text]:
    if trace.winner:
        yield from _assessment(trace.winner, width)
    if plan := trace.plan:
        selection = Layout(trace.name_of).blocks(plan.selection_metadata)
        yield from section("Selection", draw(selection, width, formatted=False, airy=False))
        kind = as_text(plan.plan_type)
        kind += " (which does not mean that it was executed)" * (kind == "execution")
        pairs = [("plan type", kind), ("saved", times.full_time(plan.created_at))]
        yield from section("Record", facts(pairs, width))
        yield from other_fields(width, plan)


def answer_facts(answer: Proposal | Vote, width: int, *more: tuple[Part, Part]) -> Iterator[Text]:
    info = answer.llm_call_info
    tokens = Usage(info).total if info else None
    label = answer.proposing_agent_id if isinstance(answer, Proposal) else answer.voting_agent_id
    pairs = [
        *model_facts(answer.llm_used),
        ("label", label),
        ("tokens", "not reported" if tokens is None else units.count(tokens)),
        ("duration", units.duration(info.duration_seconds) if info else ""),
        ("saved", times.full_time(answer.timestamp)),
    ]
    return facts([*pairs, *more], width)


def model_facts(llm: Llm) -> list[tuple[Part, Part]]:
    settings = ((name, as_text(value) or "none") for name, value in llm.settings.items())
    return [("model", model_name(llm)), *settings]


def other_fields(width: int, *records: Record | None) -> Iterator[Text]:
    rows = (row for record in records if record for row in generic(record.extra, width))
    return section("Other fields", rows)


def _assessment(proposal: Proposal, width: int) -> Iterator[Text]:
    content = proposal.proposal_content
    yield BLANK
    yield from facts([(("Complexity", "bold"), as_text(content.estimated_complexity))], width)
    yield from section("Success metrics", _written(content.success_metrics, width))
    yield from section("Notes", _written(content.notes, width))


def _written(value: Any, width: int) -> Iterable[Text]:
    return () if value in (None, "") else draw(Layout().blocks(value), width, airy=False)


def _sources(proposal: Proposal, trace: Trace, width: int) -> Iterator[Text]:
    names: list[Part] = [
        proposal_name(source) if source else ("an unreadable proposal", palette.WARNING)
        for source in map(trace.proposal_by_id.get, proposal.source_proposal_ids)
    ]
    return wrap(joined(names) or ("No earlier proposal.", "dim"), width)
