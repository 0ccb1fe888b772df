"""What a format that keeps whole runs in one JSON file is given, and what it must provide."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import Json
from slowtui.store.model.head import Head, title_of
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

_MMLU_OPENING = "Can you answer the following question as accurately as possible?"

Members = tuple[tuple[str, ...], str | None]
"""A council's models, and its chairman."""


class RunFile(NamedTuple):
    path: str
    """Its path within the source."""
    real_path: str
    stamp: str

    @property
    def label(self) -> str:
        return re.sub(r"\.(?:json|jsonl|ndjson|csv|tsv)\Z", "", self.path)

    @property
    def configuration_key(self) -> str:
        """Two files are never one configuration, whatever their names: settings are not saved."""
        return content_key(self.real_path)

    def key(self, number: int, task_id: str) -> str:
        """A run's key, which sorts in the order of the file."""
        return f"{self.path}/{number:08}/{task_id}"


class ListedRun(NamedTuple):
    """A run of a file. Listing takes only its head, so the rest may wait until it is wanted."""

    key: str
    head: Head
    make: Callable[[], Run]

    @staticmethod
    def of(run: Run) -> ListedRun:
        return ListedRun(run.key, run.head, lambda: run)


class Items(NamedTuple):
    """For a format whose file is a list or an object, with one run in each item."""

    container: type
    read_run: Callable[[Any, str, Head, RunFile], Run]
    """Is given a container with only one item, and the key and head that it was listed with."""


class FileFormat(NamedTuple):
    recognises: Callable[[Any], bool]
    """Whether a file's whole JSON value has the format's shape."""
    list_runs: Callable[[Any, RunFile], Iterator[ListedRun]]
    """It never raises: a run that cannot be read is an `unreadable_run`."""
    items: Items | None = None
    """With this, a run of a large file is read without the others."""
    uncertain_councils: Callable[[Iterable[Run]], Mapping[str, Members]] = lambda runs: {}
    """By key, who took part in each run that may have lost a member unseen."""


def question_key(question: str) -> str:
    """The same question has the same key in every file and format."""
    return content_key({"initial_prompt": question.strip(), "input_elements": []})


def question_title(question: str) -> str:
    """Its start, less the sentence that multi-agent debate and its forks put before every one."""
    return title_of(question.removeprefix(_MMLU_OPENING))


def short_truth(stored: str) -> str:
    """GSM's truth is a worked solution, which ends in "#### 18"."""
    return stored.rpartition("####")[2].strip()


def chat_text(messages: Iterable[tuple[Any, str]]) -> str:
    """A raw prompt of several messages, each under its role."""
    return "\n\n".join(f"[{role}]\n{text}" for role, text in messages)


def unreadable_run(key: str, stamp: str, head: Head, problem: Problem) -> Run:
    from slowtui.store.model.run import Run  # 5 ms, which the first rows of a cached file save

    return Run(
        key=key,
        stamp=stamp,
        head=head._replace(status="unreadable", state="unfinished"),
        lacking=frozenset({"proposals", "votes", "outcome"}),
        reading_problems=[problem],
        stored=problem.stored,
    )


def other_fields(record: Json, known: Container[str]) -> Json:
    """The fields of a record that a format does not read, less those that hold nothing."""
    unread = {name: value for name, value in record.items() if name not in known}
    nested = {name: other_fields(v, ()) for name, v in unread.items() if isinstance(v, dict)}
    return {name: v for name, v in (unread | nested).items() if v not in (None, "", [], {})}
