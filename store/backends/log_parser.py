"""Reading a file by a mapping: the user's own, or that of the plain layout."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from slowtui.store.backends import log_scan, mapped_log
from slowtui.store.backends.file_content import FileContent
from slowtui.store.backends.file_index import FileIndex, MappingText, Scan
from slowtui.store.base import record_files
from slowtui.store.base.errors import RefusedError
from slowtui.store.formats.mapped.known import with_mapping
from slowtui.store.formats.mapped.mapping import (
    PLAIN_WITHIN_ROWS,
    Mapping,
    parse_mapping,
    plain_keys,
    plain_mapping,
)
from slowtui.store.formats.mapped.paths import Trail
from slowtui.store.formats.mapped.tasks import typed_row
from slowtui.store.formats.mapped.unmatched import UnmatchedRules
from slowtui.store.formats.recognition import may_be_plain
from slowtui.store.formats.run_file import RunFile
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run

_RECORDS_TRIED = 1_000  # in which a mapping has to find a message


class LogParser:
    """It keeps the scans that are under way, and the record that was read last."""

    def __init__(self) -> None:
        self._scanners: dict[str, mapped_log.Scanner] = {}
        self._task_reader = mapped_log.TaskReader()

    @staticmethod
    @lru_cache(64)
    def mapping(rules: MappingText) -> Mapping:
        """Raises StoreError, which says what is wrong with the rules."""
        mapping = plain_mapping(rules.plain_keys) or parse_mapping(rules.own, rules.name)
        if not rules.added:
            return mapping
        added = parse_mapping(rules.added, rules.name)
        return replace(
            mapping,
            digest=mapping.digest + added.digest,
            file=added.file or mapping.file,
            answer_pattern=added.answer_pattern or mapping.answer_pattern,
        )

    @staticmethod
    def plain_rules(content: FileContent) -> MappingText | None:
        """For a table, or JSON that `may_be_plain`."""
        try:
            if content.is_csv:
                log: Any = dict.fromkeys(content.layout.columns)
            elif content.is_streamed:
                log = [value for value, _ in _first_records(content, PLAIN_WITHIN_ROWS)]
            else:
                log = content.whole[0]
        except RefusedError:
            if may_be_plain(content.start):
                raise
            return None
        return MappingText(plain_keys=keys) if (keys := plain_keys(log)) else None

    def misfit(self, content: FileContent, rules: MappingText) -> str:
        """Why the rules find no message. It is empty if they find one."""
        mapping = self.mapping(rules)
        if content.is_streamed and mapped_log.can_stream(mapping):
            return mapped_log.misfit(mapping, _first_records(content), content.file)
        return mapped_log.misfit(mapping, [(content.whole[0], ())], content.file)

    def parse(
        self, content: FileContent, rules: MappingText, index: FileIndex
    ) -> Callable[[str], Run] | None:
        """As `FileParser.parse`. Raises RefusedError if the mapping finds no message."""
        mapping = self.mapping(rules)
        if content.is_streamed and not next(_first_records(content), None):
            _note_no_records(content, index)
            return None
        if not mapping.is_plain and (misfit := self.misfit(content, rules)):
            raise RefusedError(misfit)
        index.is_ours, index.rules, index.mapping_revision = True, rules, mapping.digest
        if content.is_streamed and mapped_log.can_stream(mapping):
            index.scan = Scan(content.layout, content.layout.start)
            return None
        value, bad = content.whole
        if content.is_csv:
            value = list(map(typed_row, value))
        errors = [record.fault for record in bad if not record.may_grow]
        file = content.file._replace(stamp=index.stamp)
        read = mapped_log.read_whole(mapping, value, file, index, errors)
        index.problems += log_scan.bad_records(content.path, errors, len(errors))
        index.open_end = next((record.fault for record in bad if record.may_grow), "")
        return read

    def scan_further(self, file: RunFile, index: FileIndex) -> list[str]:
        assert index.scan
        scanner = self._scanners.pop(file.path, None)
        if not (scanner and scanner.index is index and scanner.signature == index.signature):
            scanner = mapped_log.Scanner(self.mapping(index.rules), file, index, index.scan)
        changed = scanner.step()
        if not index.is_complete:
            self._scanners[file.path] = scanner
        return changed

    def read_task(self, key: str, file: RunFile, index: FileIndex) -> Run:
        return self._task_reader.read(self.mapping(index.rules), file, index, key)

    def notes_on_added(self, rules: MappingText, file: RunFile) -> list[Problem]:
        """Such rules only add to a known format."""
        return mapped_log.unmatched_notes(UnmatchedRules(self.mapping(rules)), file)

    def with_added(self, run: Run, rules: MappingText, file: RunFile) -> Run:
        return with_mapping(run, self.mapping(rules), file)


def _first_records(content: FileContent, most: int = _RECORDS_TRIED) -> Iterator[tuple[Any, Trail]]:
    return mapped_log.first_records(content.place, content.layout, most)


def _note_no_records(content: FileContent, index: FileIndex) -> None:
    """A log that has only begun has no tasks, and nothing wrong with it."""
    first = next(record_files.read_records(content.place), None)
    if first and not first.may_grow:
        raise RefusedError(first.fault)
    index.is_ours, index.open_end = True, first.fault if first else ""
