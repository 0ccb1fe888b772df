"""What is shown beside any record: its sections, and the call that produced it."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from slowtui.store.base.jsontext import as_text
from slowtui.store.model.agent import Llm
from slowtui.store.model.records import Proposal, Section, Vote
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.pricing.rates import total_tokens
from slowtui.store.views.records import section_body
from slowtui.tui.kit.text import BLANK, Part, facts, section
from slowtui.tui.render.document import draw
from slowtui.tui.render.names import model_name


def sections(run: Run, described: Iterable[Section], width: int) -> Iterator[Text]:
    """One that is empty is left out. One without a title gives its weight to its facts' names."""
    for each in described:
        if each.value in (None, "", [], {}):
            continue
        if each.title:
            yield from section(each.title, draw(section_body(run, each), width, airy=False))
        else:
            yield BLANK
            yield from facts((((name, "bold"), fact) for name, fact in each.value.items()), width)


def call_facts(run: Run, reply: Proposal | Vote) -> list[tuple[Part, Part]]:
    if run.format.blind:
        return []
    if not run.format.has_usage:
        model = model_name(reply.llm) if reply.llm.model else units.NOT_RECORDED
        return [("model", model), ("tokens", units.NOT_RECORDED)]
    call = next(call for call in run.calls if call.record_id == reply.id)
    tokens = total_tokens(call.tokens)
    return [
        *model_facts(reply.llm),
        ("label", reply.agent_label if isinstance(reply, Proposal) else reply.voter_label),
        ("tokens", "not reported" if tokens is None else units.count(tokens)),
        ("duration", "" if call.seconds is None else units.duration(call.seconds)),
        ("saved", units.full_time(reply.saved_at)),
    ]


def model_facts(llm: Llm) -> list[tuple[Part, Part]]:
    settings = ((name, as_text(value) or "none") for name, value in llm.settings.items())
    return [("model", model_name(llm)), *settings]
