"""The way to each value of a task, and who might be speaking at each step of it.

A log keeps its speakers in one of three places: in a field (`{"speaker": "Ann"}`), in a key
(`{"agent_a_reply": …}`) or in the positions of a list.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice, pairwise
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.vocabulary import Words, words_of
from slowtui.store.formats.mapped.paths import escape, opened

AGENT = "{agent}"
_MOST_KEYS, _MOST_ITEMS = 200, 500
_LONGEST_NAME = 60
_SHORTEST_SPEECH = 100
_AROUND_A_NAME = words.SAID | words.THOUGHT | words.PHASE | words.ROUND
_NO_NAME = words.PROMPT | words.ASIDE | words.CONVERSATION | set(words.QUESTION)
_HOLDS_SPEAKERS = words.SAID | words.THOUGHT | words.PHASE | words.CONVERSATION | words.SPEAKER


class Certainty(IntEnum):
    """How a speaker was recognised, from the least sure way to the surest."""

    POSITION = 1
    LIKE_ITS_NEIGHBOURS = 2
    LIKELY_FIELD = 3
    NAMED = 4


class Speaker(NamedTuple):
    name: str
    certainty: Certainty
    pattern: str
    """The step as a part of a path. Unless there is a `field`, it holds `AGENT`."""
    field: tuple[str, ...] = ()
    """The keys that lead from the step's value to the name."""
    is_open: bool = True
    """Whether `pattern` matches nothing here but speakers."""


class TrailStep(NamedTuple):
    key: str | int
    value: Any
    position: int
    pattern: str
    """As a part of a path, with `*` for an index or the number of a round."""
    words: Words = frozenset()
    speaker: Speaker | None = None

    @property
    def repeats(self) -> bool:
        return "*" in self.pattern.replace("\\*", "")


Trail = tuple[TrailStep, ...]
_Field = tuple[tuple[str, ...], Certainty]


def trails(value: Any, *, short_names: bool = False, above: Trail = ()) -> Iterator[Trail]:
    """To each scalar but null. With `short_names`, the speaker of `agent_a` is called `a`."""
    if isinstance(value, dict):
        keys = islice(filter(None, value), _MOST_KEYS)  # no path can spell an empty key
        steps = _key_steps({key: value[key] for key in keys}, above, short_names)
    elif isinstance(value, list):
        steps = _index_steps(value[:_MOST_ITEMS], above[-1].words if above else None)
    else:
        yield from [above] if above and value is not None else []
        return
    is_spoken = any(step.speaker for step in above)
    for step in steps:
        # A string may hold JSON, as a CSV cell does. A reply that is JSON stays one text.
        is_reply = is_spoken or step.speaker or step.words & (words.SAID - words.LISTS_TURNS)
        inner = step if is_reply else step._replace(value=opened(step.value))
        yield from trails(inner.value, short_names=short_names, above=(*above, inner))


def with_cast(trail: Trail, names: Collection[str]) -> Trail:
    """Someone who speaks elsewhere in the task is a speaker under any key, whatever is above it."""
    *above, last = trail
    if last.key not in names or any(step.speaker for step in trail):
        return trail
    speaker = Speaker(str(last.key), Certainty.LIKE_ITS_NEIGHBOURS, AGENT, is_open=False)
    return *above, last._replace(words=frozenset(), speaker=speaker)


def path_of(trail: Trail) -> str:
    return ".".join(step.pattern for step in trail)


def any_of(names: Iterable[str]) -> str:
    """As the choices of a capture, or the values of a condition."""
    return "|".join(re.sub(r"[?|]", r"\\\g<0>", escape(name)) for name in names)


def prose_size(value: Any) -> int:
    """In bytes, since a Chinese character says as much as three letters. An id or URL has none."""
    if not isinstance(value, str) or (value.isascii() and " " not in value):
        return 0
    return len(value.encode(errors="replace"))


def is_name(value: Any) -> bool:
    return type(value) in (str, int) and 0 < len(str(value)) <= _LONGEST_NAME


def named_field(record: Any) -> str | None:
    """The field that says by its name that it holds the speaker, such as `agentName`."""
    fields = _fields_by_name(record) if isinstance(record, dict) else []
    return fields[0] if fields else None


def columns_of(records: Iterable[Json]) -> dict[str, list[Any]]:
    """The values under each key."""
    columns = defaultdict(list)
    for record in records:
        for key, value in record.items():
            columns[key].append(value)
    return {key: values for key, values in columns.items() if key}


def speaker_field(records: Sequence[Json]) -> tuple[str, Certainty] | None:
    """The field that tells the speakers of a list of messages apart."""
    columns = columns_of(records)
    varied = {key: column[0] for key, column in columns.items() if _are_names(column)}
    if named := _fields_by_name(varied):
        return named[0], Certainty.NAMED
    likely = [key for name in words.MAYBE_SPEAKER for key in varied if _is_called(key, name)]
    alternating = [key for key in varied if _takes_turns(columns[key])]
    return next(((key, Certainty.LIKELY_FIELD) for key in likely + alternating), None)


def is_speaker_key(key: str) -> bool:
    return bool(words.NUMBERED_SPEAKER.search(key) or words.MODEL.search(key) or _side(key))


def _fields_by_name(record: Json) -> list[str]:
    """The plainest name first, so that `agent` comes before `agent_type`."""
    found = [
        key
        for key, value in record.items()
        if is_name(value)
        and any(not word.endswith("s") for word in words_of(key) & words.SPEAKER)
        and words_of(key) <= words.SPEAKER | words.OF_A_NAME
    ]
    return sorted(found, key=lambda key: (len(words_of(key)), not words_of(key) & {"id", "name"}))


def _is_called(key: str, name: str) -> bool:
    return name in words_of(key) and words_of(key) <= {name, "id", "name"}


def _are_names(column: Sequence[Any]) -> bool:
    if not all(value is None or value == "" or is_name(value) for value in column):
        return False
    names = {str(value).lower() for value in column if is_name(value)} - words.CHAT_ROLES
    return sum(not words_of(name) & (words.PHASE | words.ROUND) for name in names) > 1


def _takes_turns(column: Sequence[Any]) -> bool:
    """Whether a few words keep replacing each other, whatever the field is called."""
    changes = sum(one != other for one, other in pairwise(column))
    are_words = all(isinstance(value, str) and not value.isdigit() for value in column)
    return are_words and len(set(column)) * 2 <= len(column) and changes * 3 >= 2 * len(column)


def _index_steps(items: list[Any], own_words: Words | None) -> Iterator[TrailStep]:
    """`own_words` are those of the list's key. The task itself has none."""
    records = [record for item in items if (record := _as_record(item))]
    field = _way_to_names(records)
    is_chat = not field and any(record.get("role") == "assistant" for record in records)
    has_prompts = is_chat and any(record.get("role") != "assistant" for record in records)
    is_tuple = len({type(item) for item in items if item is not None} & {list, str}) > 1
    is_tuple = is_tuple or _is_pair(items)
    may_be_speakers = own_words is not None and not own_words & (words.CONVERSATION | words.ASIDE)
    for number, item in enumerate(items):
        pattern = str(number) if is_tuple else "*[role=assistant]" if has_prompts else "*"
        speaker = _in_field(_as_record(item), pattern, field)
        if not speaker and may_be_speakers and not (is_tuple or has_prompts) and len(items) > 1:
            speaker = Speaker(str(number), Certainty.POSITION, AGENT)
        is_prompt = has_prompts and isinstance(item, dict) and item.get("role") != "assistant"
        yield TrailStep(
            number, item, number, pattern, words_of("prompt" if is_prompt else ""), speaker
        )


def _way_to_names(records: Sequence[Json]) -> _Field | None:
    """The name is in a message itself, or in an object such as its `speaker` or `metadata`."""
    if found := speaker_field(records):
        return (found[0],), found[1]
    for key, column in columns_of(records).items():
        inner = [value for value in column if isinstance(value, dict)]
        if key in words.HOLDS_A_NAME and (found := speaker_field(inner)):
            return (key, found[0]), found[1]
    return None


def _is_pair(items: list[Any]) -> bool:
    """Whether a list is a name and then a text."""
    return len(items) == 2 and is_name(items[0]) and prose_size(items[1]) > len(str(items[0])) < 25


def _as_record(item: Any) -> Json | None:
    if isinstance(item, list) and _is_pair(item):
        return {"0": item[0]}
    return item if isinstance(item, dict) else None


def _in_field(item: Any, pattern: str, field: _Field | None) -> Speaker | None:
    if field is None and (key := named_field(item)):
        field = (key,), Certainty.NAMED
    if field is None:
        return None
    keys, certainty = field
    for key in keys:
        item = item.get(key) if isinstance(item, dict) else None
    return Speaker(str(item), certainty, pattern, keys) if is_name(item) else None


def _key_steps(record: Json, above: Trail, short_names: bool) -> Iterator[TrailStep]:
    speakers = _keyed_speakers(record, above, short_names)
    for position, (key, value) in enumerate(record.items()):
        pattern = "*" if key.isdecimal() else _with_any_round(key)
        speaker = speakers.get(key) or _in_field(value, pattern, None)
        own = speaker.pattern.replace(AGENT, " ") if speaker and not speaker.field else key
        yield TrailStep(key, value, position, pattern, words_of(own), speaker)


def _with_any_round(key: str) -> str:
    return words.ROUND_NUMBER.sub(r"\1*", escape(key))


class _Key(NamedTuple):
    """A key, cut around what may be a speaker's name."""

    before: str
    name: str
    after: str
    certainty: Certainty

    @property
    def pattern(self) -> str:
        return _with_any_round(self.before) + AGENT + _with_any_round(self.after)

    def matches(self, key: str) -> bool:
        return key.startswith(self.before) and key.endswith(self.after)


def _keyed_speakers(record: Json, above: Trail, short_names: bool) -> dict[str, Speaker]:
    around = next((step.words for step in reversed(above) if step.words), frozenset[str]())
    is_item = bool(above) and isinstance(above[-1].key, int)
    is_one_speaker = named_field(record) or record.keys() & words.MAYBE_SPEAKER
    are_alike = len(set(map(_shape, record.values()))) == 1
    is_cast = bool(around & words.SPEAKER) and are_alike and not is_one_speaker
    is_one_turn = is_item and len(record) == 1 and around & words.LISTS_TURNS  # [{"Ann": "…"}]
    cut = {
        key: found for key in record if (found := _cut(key, short_names, whole=is_cast)) is not None
    }
    cut = {key: part for key, part in cut.items() if _may_speak(part, record[key], around)}
    alike = Counter((part.pattern, _shape(record[key])) for key, part in cut.items())
    speakers = {
        key: part
        for key, part in cut.items()
        if part.certainty is Certainty.NAMED
        or alike[part.pattern, _shape(record[key])] > 1
        or (is_one_turn and isinstance(record[key], str))
    }
    others = [key for key in record if key not in speakers]
    is_open = {
        part.pattern: not any(map(part.matches, others))
        and all(o.pattern == part.pattern for key, o in speakers.items() if part.matches(key))
        for part in {part.pattern: part for part in speakers.values()}.values()
    }
    return {
        key: Speaker(part.name, part.certainty, part.pattern, is_open=is_open[part.pattern])
        for key, part in speakers.items()
    }


def _cut(key: str, short_names: bool, *, whole: bool) -> _Key | None:
    """Where in a key a speaker's name would be. With `whole`, every key here is a name."""

    def at(start: int, end: int, certainty: Certainty) -> _Key:
        return _Key(key[:start], key[start:end], key[end:], certainty)

    numbered = words.NUMBERED_SPEAKER.search(key)
    if numbered and short_names:
        return at(*numbered.span(1), Certainty.NAMED)
    blanked = words.ROUND_NUMBER.sub(lambda found: " " * len(found[0]), key)
    rest = [each for each in words.WORD.finditer(blanked) if each[0].lower() not in _AROUND_A_NAME]
    if not rest or len(key) > _LONGEST_NAME or key.endswith("?"):
        return None
    start, end = rest[0].start(), rest[-1].end()
    end = end if words.WORD.search(key, end) else len(key)
    if words.MODEL.search(key) or (whole and not key.isdecimal()):
        return at(start, end, Certainty.NAMED)
    if found := numbered or _side(key):
        return at(*found.span(), Certainty.NAMED)
    if words_of(key[start:end]) & _NO_NAME or key[start:end].isdecimal():
        return None
    return at(start, end, Certainty.LIKE_ITS_NEIGHBOURS)


def _side(key: str) -> re.Match[str] | None:
    """A side's name stands at one end of a key: `reason_for_winning` has none."""
    return next(
        (s for s in words.SIDE.finditer(key) if s.start() == 0 or s.end() == len(key)), None
    )


def _shape(value: Any) -> object:
    return frozenset(value) if isinstance(value, dict) else type(value)


def _may_speak(key: _Key, value: Any, around: Words) -> bool:
    """Any two objects of one shape may be speakers. Two texts or lists need a further sign."""
    if key.certainty is Certainty.NAMED:
        return True
    if isinstance(value, dict):
        return not any(map(is_speaker_key, value))
    is_long = isinstance(value, list) or prose_size(value) >= _SHORTEST_SPEECH
    is_said = words_of(key.before + " " + key.after) & (words.SAID | words.PHASE | words.ROUND)
    return is_long and bool(is_said or around & _HOLDS_SPEAKERS)
