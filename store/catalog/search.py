"""Finding a phrase in one task."""

from collections.abc import Iterator
from typing import NamedTuple

from slowtui.store.base.text import Matches, fold
from slowtui.store.base.values import leaves
from slowtui.store.formats.slow_thinker.models import Step
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, Json
from slowtui.store.formats.slow_thinker.trace import Trace

_BEFORE, _AFTER = 40, 160  # characters of context


class Spot(NamedTuple):
    """Where a text stands."""

    place: str
    """As `--at` spells it."""
    record_id: str
    record_name: str
    field: str
    step: int | None = None
    exchange: int | None = None


class Hit(NamedTuple):
    key: str
    task_id: str
    title: str
    label: str
    spot: Spot
    before: str
    match: str
    after: str

    def as_json(self) -> Json:
        return {
            "task_id": self.task_id,
            "record_id": self.spot.record_id,
            "field": self.spot.field,
            "excerpt": self.before + self.match + self.after,
            "record": self.spot.record_name,
            "place": self.spot.place,
        }


def find_hits(trace: Trace, phrase: str, *, raw: bool) -> list[Hit]:
    """The first occurrence in each field."""
    hits = []
    words = fold(phrase).split()
    for spot, text in (*_texts(trace), *(_raw_texts(trace) if raw else ())):
        escapes = spot.exchange is not None
        if not escapes and not (words and words[0] in fold(text)):
            continue
        if matches := Matches(text, phrase, escapes=escapes):
            start, end = matches[0]
            before = "…" * (start > _BEFORE) + text[max(start - _BEFORE, 0) : start]
            after = text[end : end + _AFTER] + "…" * (end + _AFTER < len(text))
            task = trace.key, trace.task_id, trace.title, trace.label
            hits.append(Hit(*task, spot, before, text[start:end], after))
    return hits


def vocabulary(trace: Trace) -> bytes:
    """The task's distinct words, raw exchanges aside. Far smaller than the task itself."""
    distinct = {text for _, text in _texts(trace)}
    return _encode(" ".join(set(fold(" ".join(distinct)).split())))


def phrase_words(phrase: str) -> list[bytes]:
    """A task can hold the phrase only if each of these occurs in its `vocabulary`."""
    return [_encode(word) for word in fold(phrase).split()]


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _texts(trace: Trace) -> Iterator[tuple[Spot, str]]:
    if prompt := trace.prompt:
        spot = Spot("task", trace.task.prompt_key or trace.task_id, "prompt", "")
        yield from _fields(spot, prompt, "name", "about", "initial_prompt", "input_elements")
    for proposal in trace.proposals:
        spot = Spot(proposal.id, proposal.id, proposal.name, "")
        yield from _steps(spot, proposal.steps)
        yield from _fields(spot, proposal.proposal_content, "success_metrics", "notes")
    for vote in trace.votes:
        yield Spot(vote.id, vote.id, vote.name, "justification"), vote.justification
    if trace.plan:
        spot = Spot("plan", trace.plan.plan_id or trace.task_id, "plan", "")
        yield from _steps(spot, trace.plan_steps)
    for analysis in trace.analyses:
        yield from _fields(Spot(analysis.id, analysis.id, "analysis", ""), analysis, "content")


def _steps(spot: Spot, steps: tuple[Step, ...]) -> Iterator[tuple[Spot, str]]:
    for number, step in enumerate(steps):
        at = f"{spot.place}:{number + 1}", spot.record_id, spot.record_name
        yield Spot(*at, f"steps[{number}].title", number), step.title
        yield Spot(*at, f"steps[{number}].description", number), step.description


def _fields(spot: Spot, record: object, *names: str) -> Iterator[tuple[Spot, str]]:
    for name in names:
        for path, value in leaves(getattr(record, name), name):
            if isinstance(value, str):
                yield spot._replace(field=path), value


def _raw_texts(trace: Trace) -> Iterator[tuple[Spot, str]]:
    for answer in trace.answer_by_id.values():
        for number, exchange in enumerate(answer.exchanges):
            for name, text in zip(RAW_FIELDS, (exchange.prompt, exchange.response), strict=True):
                if text:
                    yield Spot(f"{answer.id}:raw", answer.id, answer.name, name, None, number), text
