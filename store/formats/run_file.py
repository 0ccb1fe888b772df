"""What a format that keeps whole runs in one JSON file is given, and what it must provide."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import Json
from slowtui.store.model.head import Format, Head, title_of
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.model.run import Run

_MMLU_OPENING = "Can you answer the following question as accurately as possible?"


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


class FileFormat(NamedTuple):
    format: Format
    signature: re.Pattern[str]
    """Found near the start of every such file, so that a half-written one is known too."""
    recognises: Callable[[Any], bool]
    """Whether a file's whole JSON value has the format's shape."""
    read_runs: Callable[[Any, RunFile], Iterator[Run]]
    """It never raises: a run that cannot be read is an `unreadable_run`."""


def file_of(key: str) -> str:
    """The path of the file that a run's key leads to."""
    return key.rsplit("/", 2)[0]


def question_key(question: str) -> str:
    """The same question has the same key in every file and format."""
    return content_key({"initial_prompt": question.strip(), "input_elements": []})


def question_title(question: str) -> str:
    """Its start, less the sentence that multi-agent debate and its forks put before every one."""
    return title_of(question.removeprefix(_MMLU_OPENING))


def unreadable_run(key: str, stamp: str, head: Head, problem: Problem) -> Run:
    from slowtui.store.model.run import Run  # the first paint needs `file_of`, and no runs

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
