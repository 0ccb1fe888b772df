"""The rules of a mapping that match nothing in a log, each with the nearest paths that would."""

import difflib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from slowtui.store.formats.mapped.known import file_settings
from slowtui.store.formats.mapped.mapping import MESSAGE_RULES, Mapping
from slowtui.store.formats.mapped.messages import (
    ballots_of,
    matches,
    messages_of,
    readable,
    texts_of,
    value_of,
)
from slowtui.store.formats.mapped.paths import LogPath, Trail, children, escape
from slowtui.store.formats.mapped.scoring import stored_verdict
from slowtui.store.formats.mapped.tasks import Entry, entries_of
from slowtui.store.formats.run_file import RunFile

_SUSPECT = 20  # tasks, all of them stored as incorrect
_SAMPLED = 5  # records
_MOST_VALUES = 5_000  # whose paths are listed, in each of those
_LONGEST_KEY = 60  # characters


class UnmatchedRules:
    """Is shown a file's records one by one. That costs nothing once every rule has matched."""

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        rules = {} if mapping.is_plain else mapping.paths
        self._waiting = [(rule, path) for rule, paths in rules.items() for path in paths]
        self._split_is_waiting = bool(mapping.split)
        self._records = 0
        self._incorrect: int | None = 0 if "correct" in rules else None
        """How many tasks are stored as incorrect, until one is stored as correct."""
        self._in_file: set[str] = set()
        self._in_task: set[str] = set()
        self._in_message: set[str] = set()

    def see(self, record: Any, trail: Trail = ()) -> None:
        """Takes what `entries_of` does."""
        if not (self._waiting or self._split_is_waiting or self._incorrect is not None):
            return
        self._records += 1
        entries = entries_of(self._mapping, record, trail)
        for entry in entries:
            self._see_entry(entry)
        if self._waiting and self._records <= _SAMPLED:
            self._note_paths(record, trail, entries)

    def messages(self, file: RunFile) -> list[str]:
        """One sentence for each, but none for what only follows from having no tasks or texts."""
        mapping, waiting = self._mapping, self._waiting if self._records else []
        if any(rule == "tasks" for rule, _ in waiting):
            waiting = [(rule, path) for rule, path in waiting if rule == "tasks"]
        has_texts = sum(rule == "text" for rule, _ in waiting) < len(mapping.paths.get("text", ()))
        found = [
            self._message(rule, path)
            for rule, path in waiting
            if has_texts or rule not in MESSAGE_RULES
        ]
        if self._split_is_waiting and self._records and has_texts and not waiting:
            found.append(f"`split` in {mapping.name} fits the start of no line of any text")
        if (self._incorrect or 0) >= _SUSPECT:
            found.append(
                f"`correct` in {mapping.name} is false wherever it is stored. If the log's"
                " evaluator failed, leave the rule out, and slowtui scores the answers itself"
            )
        if mapping.file and file_settings(mapping, file) is None:
            found.append(f"`file` in {mapping.name} does not fit this file's name")
        return found

    def _see_entry(self, entry: Entry) -> None:
        if self._incorrect is not None:
            verdict = stored_verdict(value_of(self._mapping, "correct", entry))
            self._incorrect = None if verdict else self._incorrect + (verdict is False)
        if not (self._waiting or self._split_is_waiting):
            return
        mapping = self._mapping
        texts = [message.found for message in messages_of(mapping, entry)[0]]

        def has_matched(rule: str, path: LogPath) -> bool:
            if rule in MESSAGE_RULES:
                return any(matches(path, entry, text) for text in texts)
            if rule == "voter":
                return any(matches(path, entry, ballot) for ballot in ballots_of(mapping, entry))
            return rule == "tasks" or bool(matches(path, entry))

        self._waiting = [each for each in self._waiting if not has_matched(*each)]
        self._split_is_waiting = self._split_is_waiting and not any(
            pattern.line_starts(readable(text.value)) for pattern in mapping.split for text in texts
        )

    def _note_paths(self, record: Any, trail: Trail, entries: list[Entry]) -> None:
        self._in_file.update(islice(_paths(record, "*." * len(trail)), _MOST_VALUES))
        for entry in entries[:_SAMPLED]:
            self._in_task.update(islice(_paths(entry.value, ""), _MOST_VALUES))
            for text in islice(texts_of(self._mapping, entry), _SAMPLED):
                self._in_message.update(islice(_paths(text.holder, "."), _MOST_VALUES))

    def _message(self, rule: str, path: LogPath) -> str:
        there = self._in_file if rule == "tasks" else self._in_task
        if rule in MESSAGE_RULES:
            there = there | self._in_message
        nearest = difflib.get_close_matches(path.text, sorted(there), n=3, cutoff=0)
        hint = f". The nearest paths: {', '.join(nearest)}" if nearest else ""
        return f"`{rule}` in {self._mapping.name} matches nothing at “{path.text}”{hint}"


def _paths(value: Any, start: str) -> Iterator[str]:
    """The path of everything in a value, with `*` for an index or a key as long as a sentence."""
    for key, item in children(value):
        is_a_name = isinstance(key, str) and len(key) <= _LONGEST_KEY
        path = start + (escape(str(key)) if is_a_name else "*")
        yield path
        yield from _paths(item, f"{path}.")
