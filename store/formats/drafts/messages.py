"""Which of a task's texts are the council's messages.

Each text is credited to a speaker, and texts with one path make a series. The weightiest series
comes first. Others join it if they have its speakers, and say something new in a turn of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.trails import (
    AGENT,
    Certainty,
    Speaker,
    Trail,
    TrailStep,
    any_of,
    is_name,
    path_of,
    prose_size,
)
from slowtui.store.formats.drafts.vocabulary import Words, words_of
from slowtui.store.formats.mapped.paths import escape

_SHORTEST_MEAN = 30  # bytes: below this, texts are labels
_SHORTEST_BY_POSITION = 150  # as a list of short texts is more often one speaker's points
_MOST_SERIES = 40
_MOST_BY_POSITION = 16  # speakers
_NAMES_A_TEXT = words.SAID | words.THOUGHT | words.PHASE
_ANY = re.compile(r"(?<!\\)\*")


@dataclass(frozen=True, eq=False)
class Message:
    task: int
    trail: Trail
    """To the message, which may be a list or an object of several texts."""
    depth: int
    """The step that has the speaker."""
    speaker: Speaker
    text: str

    @property
    def is_prompt(self) -> bool:
        return bool(words.INSTRUCTION.match(self.text))

    @cached_property
    def site(self) -> tuple[object, ...]:
        """The speaker's place in the log."""
        has_own_key = bool(self.speaker.field) or self.trail[self.depth].repeats
        keys = (step.key for step in self.trail[: self.depth + has_own_key])
        return self.task, self.speaker.name, *keys

    @cached_property
    def letters(self) -> str:
        """The text as it is compared, since a copy may be escaped or wrapped differently."""
        return re.sub(r"\\[nt]|[\W_]+", "", self.text)

    @cached_property
    def turn(self) -> tuple[object, ...]:
        """Two texts of one turn, such as a raw reply and its parsed reasoning, are one message."""
        below = self.trail[self.depth :]
        named = [step for step in below if step.words != {"final", "answer"}]
        phases = _all_words(named) & words.PHASE
        return *self.site, phases, *(step.key for step in below[1:] if step.repeats)


@dataclass
class MessagePath:
    """The messages that one path matches."""

    parts: tuple[str, ...]
    messages: list[Message] = field(default_factory=list)
    has_strangers: bool = False
    """Whether the path also matches texts that none of its speakers wrote."""

    @property
    def first(self) -> Message:
        return self.messages[0]

    @cached_property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(message.speaker.name for message in self.messages))

    @cached_property
    def size(self) -> int:
        return sum(map(prose_size, {message.text for message in self.messages}))

    @property
    def place(self) -> tuple[object, ...]:
        """The path of what holds the speakers, and how they were recognised there."""
        return *self.parts[: self.first.depth], self.first.speaker.certainty

    @cached_property
    def own_words(self) -> Words:
        """Those from the speaker on, which say what kind of text it is."""
        return _all_words(self.first.trail[self.first.depth :])

    @property
    def is_by_position(self) -> bool:
        return self.first.speaker.certainty is Certainty.POSITION

    @property
    def is_aside(self) -> bool:
        """Whether it stands among reviews, verdicts or settings."""
        above = _all_words(self.first.trail[: self.first.depth])
        return bool(above & (words.ASIDE | words.PROMPT))

    @property
    def is_named(self) -> bool:
        """Whether its key says that it is a message, or says nothing but who spoke."""
        last = self.first.trail[-1]
        is_bare = (last.repeats or last.speaker) and last.words <= words.SPEAKER | words.ROUND
        return bool(is_bare or last.words & _NAMES_A_TEXT) and not self.own_words & words.ASIDE

    @property
    def is_a_stage(self) -> bool:
        """Whether it stands in a round or a phase, whatever its own key is called."""
        above = _all_words(self.first.trail[: self.first.depth])
        return bool(above & words.ROUND) and not self.own_words & words.ASIDE

    @property
    def weight(self) -> float:
        """Copies of one text count against it: they are a prompt, or snapshots of a state."""
        variety = len({(m.task, m.text) for m in self.messages}) / len(self.messages)
        is_said = self.first.trail[-1].words & words.SAID or not self.first.trail[-1].words
        kind = (3 if is_said else 1) if self.is_named else 0.3
        return self.size * variety * kind * self.first.speaker.certainty**2

    @property
    def path(self) -> str:
        parts, depth, speaker = list(self.parts), self.first.depth, self.first.speaker
        names = any_of(self.speakers)
        if not all(message.speaker.is_open for message in self.messages):
            parts[depth] = parts[depth].replace(AGENT, f"{{agent:{names}}}")
        if len(speaker.field) == 1 and self.has_strangers:
            parts[depth] += f"[{escape(speaker.field[0])}={names}]"
        if self._is_far_from_speaker:
            parts[: depth + 1] = [_with_captures(parts[: depth + 1])]
        return ".".join(parts)

    @property
    def agent_path(self) -> str | None:
        """None if `path` captures the speaker."""
        if not (keys := self.first.speaker.field):
            return None
        above = self.parts[: self.first.depth + 1]
        start = _with_captures(above) if self._is_far_from_speaker else ""
        return ".".join([start, *map(escape, keys)])

    @property
    def _is_far_from_speaker(self) -> bool:
        return bool(self.first.speaker.field) and len(self.parts) > self.first.depth + 2


def all_series(tasks: Sequence[Sequence[Trail]]) -> list[MessagePath]:
    """Every path that may hold messages, the likeliest first."""
    found: dict[tuple[object, ...], MessagePath] = {}
    strangers = set()
    for number, task in enumerate(tasks):
        for trail in task:
            if not isinstance(trail[-1].value, str):
                continue
            if (message := _message(number, trail)) is None:
                strangers.add(path_of(trail))
                continue
            parts = [step.pattern for step in message.trail]
            parts[message.depth] = message.speaker.pattern
            key = *parts, message.speaker.field
            found.setdefault(key, MessagePath(tuple(parts))).messages.append(message)
    likely = sorted(filter(_is_prose, found.values()), key=lambda s: -s.weight)[:_MOST_SERIES]
    complete = [_only_replies(_with_objects(series, likely)) for series in likely]
    complete = [s for s in complete if sum(m.is_prompt for m in s.messages) * 2 <= len(s.messages)]
    for series in complete:
        series.has_strangers = path_of(series.first.trail) in strangers
    return sorted(complete, key=lambda series: (series.is_aside, -series.weight))


def _with_objects(series: MessagePath, others: Sequence[MessagePath]) -> MessagePath:
    """A path that leads to a text in one round may lead to an object in another."""
    length = len(series.parts)
    inside = [
        replace(message, trail=message.trail[:length])
        for other in others
        if other.parts[:length] == series.parts and len(other.parts) > length
        for message in other.messages
        if message.depth < length
    ]
    return MessagePath(series.parts, series.messages + inside)


def _only_replies(series: MessagePath) -> MessagePath:
    """A log of events may also hold each reply's prompt or copy, which a field tells from it."""
    firsts: dict[tuple[int, str], Message] = {}
    others = [
        message
        for message in series.messages
        if message.is_prompt
        or firsts.setdefault((message.task, message.text), message) is not message
    ]
    if not firsts or len(others) * 3 < len(series.messages):
        return series
    for at, step in enumerate(series.first.trail[: series.first.depth + 1]):
        are_objects = all(isinstance(message.trail[at].value, dict) for message in series.messages)
        for key in step.value if step.repeats and are_objects else ():
            kept, dropped = (
                {str(message.trail[at].value.get(key)) for message in messages}
                for messages in (firsts.values(), others)
            )
            if is_name(step.value[key]) and len(kept) * 2 <= len(firsts) and not kept & dropped:
                parts = list(series.parts)
                parts[at] += f"[{escape(key)}={any_of(sorted(kept))}]"
                return MessagePath(tuple(parts), list(firsts.values()))
    return series


def council(candidates: Sequence[MessagePath]) -> list[MessagePath]:
    """The series that make up the debate, in its order. Nothing, if no two speakers meet."""
    for seed in candidates:
        chosen = _grown(seed, candidates)
        if count_debates(chosen):
            return sorted(chosen, key=_order)
    return []


def count_debates(chosen: Sequence[MessagePath]) -> int:
    """The tasks in which two speakers meet."""
    speakers = defaultdict(set)
    for message in (message for series in chosen for message in series.messages):
        speakers[message.task].add(message.speaker.name)
    return sum(len(names) > 1 for names in speakers.values())


def text_paths(chosen: Sequence[MessagePath]) -> list[str]:
    """Paths that differ in one word within a round become one, so that turns keep their order."""
    merged: list[list[list[str]]] = []  # for each path, the alternatives for each of its pieces
    for series in chosen:
        pieces = re.findall(r"\\.|\{.*?\}|\[.*?\]|[^\W_]+|.", series.path, re.DOTALL)
        for other in merged:
            if (at := _only_difference(other, pieces)) is not None:
                other[at].append(pieces[at])
                break
        else:
            merged.append([[piece] for piece in pieces])
    return [
        "".join(each[0] if len(each) == 1 else f"{{part:{'|'.join(each)}}}" for each in path)
        for path in merged
    ]


def _only_difference(merged: list[list[str]], pieces: list[str]) -> int | None:
    if len(merged) != len(pieces):
        return None
    differing = [at for at, piece in enumerate(pieces) if merged[at] != [piece]]
    if len(differing) != 1:
        return None
    [at] = differing
    return at if "*" in pieces[:at] and (pieces[at] + merged[at][0]).isalnum() else None


def _message(task: int, trail: Trail) -> Message | None:
    """The surest speaker on the way to a text has it, or of two such the outer one."""
    speakers = [(depth, step.speaker) for depth, step in enumerate(trail) if step.speaker]
    if not speakers:
        return None
    depth, speaker = max(speakers, key=lambda each: each[1].certainty)
    if speaker.name.lower() in words.CHAT_ROLES or _all_words(trail[depth:]) & words.PROMPT:
        return None
    return Message(task, trail[: _end(trail, depth)], depth, speaker, trail[-1].value)


def _end(trail: Trail, depth: int) -> int:
    """A list of points, or a structured reply, is one message, however many texts it has."""
    is_in_a_round = bool(_all_words(trail[:depth]) & words.CONVERSATION) and any(
        step.repeats for step in trail[: depth + 1]
    )
    for at, step in enumerate(trail[depth:], depth):
        if isinstance(step.value, list):
            lists_turns = at == depth or step.words & words.LISTS_TURNS
            item = trail[at + 1]
            is_chat = "role=" in item.pattern or (
                isinstance(item.value, dict) and item.value.get("type") == "text"
            )
            if item.repeats and not (
                is_chat or step.words & words.ROUND or (lists_turns and not is_in_a_round)
            ):
                return at + 1
        elif isinstance(step.value, dict) and at > depth and step.words & words.SAID:
            inner = words_of(" ".join(step.value))
            if not inner & (_NAMES_A_TEXT | words.ROUND):
                return at + 1
    return len(trail)


def _is_prose(series: MessagePath) -> bool:
    sizes: dict[tuple[object, ...], int] = defaultdict(int)
    for message in series.messages:
        sizes[message.turn] += prose_size(message.text)
    mean = sum(sizes.values()) / len(sizes)
    if series.is_by_position:
        is_few = len(series.speakers) <= _MOST_BY_POSITION
        return mean >= _SHORTEST_BY_POSITION and series.is_named and is_few
    return mean >= _SHORTEST_MEAN


def _grown(seed: MessagePath, candidates: Sequence[MessagePath]) -> list[MessagePath]:
    chosen = [seed]
    rest = [each for each in candidates if each is not seed and not each.is_aside]
    # A series that joins may bring speakers that let an earlier one join too.
    while joining := next(_joining(chosen, rest), None):
        chosen.append(joining)
        rest = [each for each in rest if each is not joining]
    return chosen


def _joining(
    chosen: Sequence[MessagePath], candidates: Sequence[MessagePath]
) -> Iterator[MessagePath]:
    messages = [message for series in chosen for message in series.messages]
    speakers = {message.speaker.name for message in messages}
    sites, turns = {m.site for m in messages}, {m.turn for m in messages}
    said: dict[int, list[str]] = defaultdict(list)
    for series in chosen:
        # A revision may repeat the original word for word, and the original is still a turn.
        for message in () if series.own_words & words.MIDDLE else series.messages:
            said[message.task].append(message.letters)

    def is_new(message: Message, series: MessagePath) -> bool:
        if message.turn in turns or (not series.is_named and message.site in sites):
            return False
        own = message.letters
        if series.own_words & words.PHASE:  # a rebuttal may quote it, or a revision repeat it
            return bool(series.own_words & words.MIDDLE) or own not in said[message.task]
        return not any(own in text for text in said[message.task])

    for series in sorted(candidates, key=lambda series: not series.is_named):
        is_beside = any(series.place == each.place for each in chosen)
        is_known = len(speakers.intersection(series.speakers)) * 2 >= len(series.speakers)
        is_known = is_known and series.is_by_position == chosen[0].is_by_position
        is_as_long = _mean_size(series) * 5 >= min(map(_mean_size, chosen))
        if (is_beside or (is_known and (series.is_named or series.is_a_stage))) and is_as_long:
            new = sum(is_new(message, series) for message in series.messages)
            if new * 2 > len(series.messages):
                yield series


def _mean_size(series: MessagePath) -> float:
    return series.size / len({message.turn for message in series.messages})


def _order(series: MessagePath) -> tuple[int, list[int]]:
    """As in the file, but a writer that sorts its keys puts `closing` before `opening`."""
    found = _all_words(series.first.trail)
    phase = -1 if found & words.OPENING else 1 if found & words.CLOSING else 0
    return phase, [step.position for step in series.first.trail]


def _with_captures(parts: Sequence[str]) -> str:
    """With names for its wildcards, so that two paths can speak of the same item."""
    numbers = count(1)
    return _ANY.sub(lambda _: f"{{n{next(numbers)}}}", ".".join(parts))


def _all_words(steps: Sequence[TrailStep]) -> Words:
    return frozenset[str]().union(*(step.words for step in steps))
