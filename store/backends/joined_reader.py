"""A source as it is with files joined: their truths score its runs, and they are not its logs."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from slowtui.store.backends.joined_file import JoinedFile
from slowtui.store.backends.lookup import with_files
from slowtui.store.backends.protocol import Reader
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary


def with_joins(reader: Reader, joins: Sequence[JoinedFile]) -> Reader:
    return cast(Reader, _JoinedReader(reader, joins))


class _JoinedReader:
    """What is not written out here is left to the source's own reader."""

    def __init__(self, reader: Reader, joins: Sequence[JoinedFile]) -> None:
        self._reader = reader
        self._paths = {os.path.realpath(file.path) for file in joins}
        self._truths = [file for file in joins if file.revision]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reader, name)

    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]:
        return list(map(self._scored, self._reader.read(keys, depth)))

    def read_each(self, keys: Sequence[str], depth: Depth) -> Iterator[Run]:
        return map(self._scored, self._reader.read_each(keys, depth))

    def reopener(self) -> Callable[[], Reader]:
        """A worker is sent the truths themselves, as their file may have changed since."""
        return partial(_reopened, self._reader.reopener(), self._truths)

    def unmapped(self) -> list[Path]:
        return [path for path in self._reader.unmapped() if not self._is_joined(path)]

    def problems(self) -> list[Problem]:
        return [each for each in self._reader.problems() if not self._is_joined(each.where)]

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        return [each for each in self._reader.audit(summaries) if not self._is_joined(each.where)]

    def _is_joined(self, place: str | Path) -> bool:
        folder = self._reader.folder
        return folder is not None and os.path.realpath(folder / place) in self._paths

    def _scored(self, run: Run) -> Run:
        if not self._truths or run.outcome.truth or run.format.has_plans:
            return run
        from slowtui.store.formats.mapped.known import with_truth  # it needs pydantic

        [task] = with_files(self._reader, [Summary.of_head(run.key, run.head)])
        truth = self._truths[0].truth(task)
        return with_truth(run, truth) if truth else run


def _reopened(reopen: Callable[[], Reader], joins: Sequence[JoinedFile]) -> Reader:
    return with_joins(reopen(), joins)
