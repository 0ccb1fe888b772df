"""What a mapping makes of a log: the counts, the speakers, and the texts that it leaves unread."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import as_text, leaves
from slowtui.store.base.text import plural
from slowtui.store.formats.drafts.trails import Certainty, TrailStep, prose_size, trails
from slowtui.store.formats.mapped.mapping import TASK_RULES, Mapping
from slowtui.store.formats.mapped.messages import LogMessage, first_match, messages_of, value_of
from slowtui.store.formats.mapped.paths import MappingError, opened
from slowtui.store.formats.mapped.run import read_run
from slowtui.store.formats.mapped.tasks import Entry, RowTasks, entries_of, task_id
from slowtui.store.formats.mapped.unmatched import UnmatchedRules
from slowtui.store.formats.run_file import RunFile
from slowtui.store.model.run import Run

_MOST_TASKS = 2_000
_MOST_LINES = 5_000  # of one text
_SEARCHED_TASKS = 30  # for unread texts
_SEARCHED_VALUES = 20_000
_LONG_TEXT = 200  # bytes


class Tally(NamedTuple):
    """The messages of one speaker, or the texts at one path."""

    name: str
    texts: int
    sample: str


class Preview(NamedTuple):
    tasks: int
    is_of_all: bool
    """Whether all of the log was counted."""
    speakers: Sequence[Tally]
    first_task: Run
    unread: Sequence[Tally]
    """Counted in the first few tasks, the longest first."""
    mistakes: Sequence[str]
    """Such as a rule that matches nothing."""

    @property
    def counts(self) -> str:
        messages = sum(speaker.texts for speaker in self.speakers)
        nouns = {"task": self.tasks, "message": messages, "speaker": len(self.speakers)}
        found = ", ".join(plural(number, noun) for noun, number in nouns.items())
        return found if self.is_of_all else f"{found} in the start of the file"


def preview_of(mapping: Mapping, log: Any, file: RunFile, *, is_whole: bool) -> Preview:
    """Raises StoreError if the mapping finds no message."""
    if not mapping.reads_logs:
        raise MappingError(f"{mapping.name} has no rule `text`, which says where the messages are.")
    if mapping.split and (start := _with_first_lines(log)) != log:
        log, is_whole = start, False
    tasks, mistakes = _tasks(mapping, log)
    unmatched = UnmatchedRules(mapping)
    unmatched.see(log)
    mistakes += unmatched.messages(file)
    counted = tasks[:_MOST_TASKS]
    messages = [[m for entry in task for m in messages_of(mapping, entry)[0]] for task in counted]
    first = next((task for task, own in zip(counted, messages, strict=True) if own), None)
    if first is None:
        raise MappingError(" ".join(f"{text}." for text in mistakes) or "It finds no message.")
    said = defaultdict(list)
    for message in (message for own in messages for message in own):
        said[_speaker(mapping, message)].append(message.text)
    searched = [entry for task in counted[:_SEARCHED_TASKS] for entry in task]
    return Preview(
        tasks=len(counted),
        is_of_all=is_whole and len(counted) == len(tasks),
        speakers=[Tally(name, len(own), next(filter(None, own), "")) for name, own in said.items()],
        first_task=read_run(mapping, first, task_id(mapping, first[0]), file, file.path),
        unread=long_texts([entry.value for entry in searched], set(_read(mapping, searched))),
        mistakes=mistakes,
    )


def long_texts(tasks: Sequence[Any], read: set[Any]) -> list[Tally]:
    """By path. A copy of a text that is `read` is left out, as nothing is lost with it."""
    found = defaultdict(list)
    for trail in islice((trail for task in tasks for trail in trails(task)), _SEARCHED_VALUES):
        if prose_size(text := trail[-1].value) >= _LONG_TEXT and text not in read:
            found[".".join(map(_for_any_speaker, trail))].append(text)
    in_order = sorted(found.items(), key=lambda each: -sum(map(len, each[1])))
    return [Tally(path, len(texts), texts[0]) for path, texts in in_order]


def _with_first_lines(value: Any) -> Any:
    """Each line of a text may be a message, so only the start of a very long one is previewed."""
    if isinstance(value, dict):
        return {key: _with_first_lines(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_first_lines(item) for item in value]
    if isinstance(value, str) and value.count("\n") > _MOST_LINES and opened(value) is value:
        return "\n".join(value.split("\n", _MOST_LINES)[:-1])
    return value


def _for_any_speaker(step: TrailStep) -> str:
    is_sure = step.speaker and step.speaker.certainty is Certainty.NAMED
    return step.speaker.pattern if step.speaker and is_sure else step.pattern


def _tasks(mapping: Mapping, log: Any) -> tuple[list[list[Entry]], list[str]]:
    """Each task's entries, and why any rows belong to none."""
    entries = entries_of(mapping, log)
    if not mapping.joins_rows:
        return [[entry] for entry in entries], []
    rows, tasks, left_out = RowTasks(mapping), defaultdict(list), Counter[str]()
    for entry in entries:
        try:
            tasks[rows.key(entry)].append(entry)
        except RefusedError as error:
            left_out[str(error)] += 1
    return [*tasks.values()], [f"{plural(n, 'row')} left out: {why}" for why, n in left_out.items()]


def _speaker(mapping: Mapping, message: LogMessage) -> str:
    names = (value_of(mapping, rule, message.entry, message.found) for rule in ("agent", "model"))
    return next(filter(None, map(as_text, names)), "(no name)")


def _read(mapping: Mapping, entries: Sequence[Entry]) -> Iterator[Any]:
    """Every text that some rule takes."""
    for entry in entries:
        found = [first_match(mapping, rule, entry) for rule in TASK_RULES]
        for message in messages_of(mapping, entry)[0][:_SEARCHED_VALUES]:
            beside = (first_match(mapping, r, entry, message.found) for r in ("prompt", "answer"))
            found += [message.found, *beside]
        for match in filter(None, found):
            yield from (leaf for _, leaf in leaves(match.value, "") if isinstance(leaf, str))
