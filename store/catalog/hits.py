"""Where a phrase stands in one task, and the words around it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slowtui.store.base.edited import Edited, Replacement
from slowtui.store.base.jsontext import Json, leaves
from slowtui.store.base.text import ESCAPE, fold, unescape
from slowtui.store.catalog.phrase import Phrase
from slowtui.store.model.place import Mode, Place
from slowtui.store.model.records import Reply, Section, Step
from slowtui.store.model.run import Run
from slowtui.store.model.summary import TaskRef

_BEFORE, _AFTER = 40, 160  # characters of context
_WINDOW = 13 * _AFTER  # an escaped emoji takes twelve characters
_JSON_STRING = re.compile(r'":\s*["\[{]|\["|^\s*"', re.MULTILINE)


class Spot(NamedTuple):
    """Where a text stands."""

    place: Place
    record_id: str
    record_name: str
    field: str = ""
    in_response: bool = False


_Text = tuple[Spot, int | None, str, str]
"""A text's record, its step's position if it is in one, its field, and the text itself."""


class Hit(NamedTuple):
    task: TaskRef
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
            "place": str(self.spot.place),
        }


def find_hits(task: TaskRef, run: Run, typed: str, *, raw: bool) -> list[Hit]:
    """The first occurrence in each field."""
    phrase, named = Phrase.of(typed), (task, run.task_id, run.head.title, run.head.label)
    hits, word = [], phrase.word
    for record, step, field, text in searched_texts(run):
        if word and word not in fold(text):
            continue
        if span := phrase.first_in(text, escapes=False):
            place = record.place
            place = place if step is None else Place(place.tab, place.record_id, step)
            spot = Spot(place, record.record_id, record.record_name, field)
            hits.append(Hit(*named, spot, *_excerpt(text, *span)))
    for spot, text in _raw_texts(run) if raw else ():
        if phrase.may_be_in_raw(text) and (span := phrase.first_in(text, escapes=True)):
            hits.append(Hit(*named, spot, *_decoded_excerpt(text, *span)))
    return hits


def _excerpt(text: str, start: int, end: int) -> tuple[str, str, str]:
    """What comes before a match, the match, and what follows."""
    before = f"…{text[start - _BEFORE : start]}" if start > _BEFORE else text[:start]
    after = f"{text[end : end + _AFTER]}…" if end + _AFTER < len(text) else text[end:]
    return before, text[start:end], after


def _decoded_excerpt(text: str, start: int, end: int) -> tuple[str, str, str]:
    """Escapes are read only in lines of JSON. Elsewhere, `\\times` is no tab."""
    first, last = max(start - _WINDOW, 0), end + _WINDOW
    while first and text[first - 1] == "\\":
        first -= 1
    if text.find("\\", first, last) < 0:
        return _excerpt(text, start, end)
    escapes = []
    line_start = text.rfind("\n", 0, first) + 1
    while line_start < min(last, len(text)):
        line_end = text.find("\n", line_start) + 1 or len(text)
        in_line = list(ESCAPE.finditer(text, max(line_start, first), min(line_end, last)))
        is_json = in_line and _JSON_STRING.search(text, line_start, min(line_end, last))
        for found in in_line:
            if is_json or found[0].startswith("\\u"):
                escapes.append(
                    Replacement(found.start() - first, found.end() - first, unescape(found[0]))
                )
        line_start = line_end
    window = Edited(text[first:last], escapes)
    return _excerpt(window.text, window.forward(start - first), window.forward(end - first))


def searched_texts(run: Run) -> Iterator[_Text]:
    """All but the raw exchanges."""
    if prompt := run.prompt:
        spot = Spot(Place(), run.head.prompt_key or run.task_id, "prompt")
        own = {"name": prompt.name, "about": prompt.about, prompt.statement_field: prompt.statement}
        yield from _fields(spot, own, prompt.describe())
    sections = [*run.describe_result(), *run.describe()]
    yield from _fields(Spot(Place(), run.task_id, "task"), {}, sections)
    for proposal in run.proposals:
        spot = _spot_of(proposal)
        yield from _steps(spot, proposal.steps)
        answer = "" if proposal.answer in proposal.text else proposal.answer
        own = {"text": proposal.text, "answer": answer, "error": proposal.failure}
        yield from _fields(spot, own, proposal.describe())
    for vote in run.votes:
        yield from _fields(_spot_of(vote), {"justification": vote.justification}, vote.describe())
    outcome = run.outcome
    spot = Spot(outcome.place, outcome.id or run.task_id, outcome.name)
    yield from _steps(spot, outcome.steps)
    yield from _fields(spot, {"text": outcome.text, "answer": outcome.answer}, outcome.describe())
    for analysis in run.analyses:
        yield from _fields(_spot_of(analysis), {"content": analysis.content}, analysis.describe())


def _spot_of(reply: Reply) -> Spot:
    return Spot(reply.place, reply.id, reply.name)


def _steps(spot: Spot, steps: Sequence[Step]) -> Iterator[_Text]:
    for number, step in enumerate(steps):
        name = f"steps[{number}]"
        yield spot, number, f"{name}.title", step.title
        yield spot, number, f"{name}.description", step.description
        if step.unknown_fields:
            for _, _, field, text in _fields(spot, {name: step.unknown_fields}, ()):
                yield spot, number, field, text


def _fields(spot: Spot, own: Json, sections: Sequence[Section]) -> Iterator[_Text]:
    searched = [(s.field, s.value) for s in sections if s.field is not None]
    for field, value in (*own.items(), *searched):
        for path, leaf in leaves(value, field) if value else ():
            if isinstance(leaf, str):
                yield spot, None, path, leaf


def _raw_texts(run: Run) -> Iterator[tuple[Spot, str]]:
    """A response that is the record's own text has been searched already."""
    for reply in run.reply_by_id.values():
        for number, exchange in enumerate(reply.exchanges):
            position = number if len(reply.exchanges) > 1 else None
            own = reply.place
            where = Place(own.tab, own.record_id, position, Mode.RAW), reply.id, reply.name
            if exchange.prompt:
                yield Spot(*where, exchange.fields[0]), exchange.prompt
            if exchange.response and run.format.has_plans:
                yield Spot(*where, exchange.fields[1], in_response=True), exchange.response
