"""Choosing how a file is read: by its mapping, as a known format, or as the plain layout."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from slowtui.store.backends import known_files, log_scan
from slowtui.store.backends.file_content import FileContent
from slowtui.store.backends.file_index import FileIndex, MappingText
from slowtui.store.backends.mapping_files import MappingFinder, saved_path
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError, UnmappedError
from slowtui.store.base.ids import file_of, number_in
from slowtui.store.formats import recognition
from slowtui.store.formats.run_file import RunFile, unreadable_run
from slowtui.store.model.problem import Problem

if TYPE_CHECKING:
    from slowtui.store.backends.log_parser import LogParser
    from slowtui.store.model.run import Run

_PARSED_AT_ONCE = 4 * 2**20  # bytes
_TITLES = ", ".join(known.title for known in recognition.KNOWN_FORMATS)
_UNKNOWN_FORMAT = f"in no format that slowtui reads (a Slow Thinker runs folder, {_TITLES})"


class FileParser:
    """Files are named by their path below `root`."""

    def __init__(self, root: Path, finder: MappingFinder) -> None:
        self._root, self._finder = root, finder

    def parse(self, path: str, index: FileIndex) -> Callable[[str], Run] | None:
        """Fill a new index. That of a log of lines or rows is only begun, for `scan_further`.

        For a file that was read whole, it returns what makes a key's run.
        Raises FileNotFoundError, or RefusedError if the file cannot be read.
        """
        try:
            return self._parse(FileContent(self._root, path), index)
        except RefusedError:
            raise
        except StoreError as error:  # a rule's pattern took too long
            raise RefusedError(str(error)) from None

    def scan_further(self, path: str, index: FileIndex) -> list[str]:
        """Returns the keys of the tasks that have changed."""
        try:
            return self._logs.scan_further(self._file(path, index), index)
        except StoreError as error:
            raise RefusedError(str(error)) from None

    def read_task(self, key: str, index: FileIndex) -> Run:
        """Of a file whose index has each run's place, or of one that can no longer be read."""
        if not index.has_places:
            run = unreadable_run(key, index.stamp, index.heads[key], index.problems[0])
            return replace(run, torn=True)
        file = self._file(file_of(key), index, index.stamp_of(key))
        if index.scan:
            return self._logs.read_task(key, file, index)
        with files.opened(file.real_path, buffering=0) as opened:
            data = log_scan.read_task(opened, index, number_in(key))
        run = known_files.read_item(data, key, index.heads[key], file)
        return self._logs.with_added(run, index.rules, file) if index.rules.own else run

    @staticmethod
    def unreadable(
        path: str, index: FileIndex, before: FileIndex | None, error: Exception
    ) -> FileIndex:
        """A file that has gone has no runs. Any other keeps those of its last whole reading."""
        failed = FileIndex(index.signature, index.mappings, is_unreadable=True)
        if isinstance(error, RefusedError):
            failed.is_ours = index.is_ours or bool(before and before.is_ours)
            failed.heads = before.heads if before else {}
            if failed.is_ours or not recognition.is_unrelated(path):
                failed.problems = [Problem("damage", path, str(error))]
        return failed

    def require_mapping(self, mapping: Path) -> None:
        self._rules_in(str(mapping))

    def refuse_if_plainly_unreadable(self, path: str) -> None:
        """A large file that some mapping may fit is left for later, when progress can be shown."""
        index = FileIndex(files.signature(f"{self._root}/{path}"), "")
        content = FileContent(self._root, path)
        try:
            may_fit = self._finder.choice(path).revision or recognition.may_be_plain(content.start)
            if content.likely_formats or (may_fit and index.size > _PARSED_AT_ONCE):
                return
            self.parse(path, index)
        except RefusedError as error:
            index.problems, index.is_ours = [Problem("damage", path, str(error))], False
        if not index.is_ours:
            raise self.refusal(path, index)

    def refusal(self, path: str, index: FileIndex) -> StoreError:
        """Why a file that the user named gives no runs."""
        place = self._root / path
        if damage := [problem for problem in index.problems if problem.kind == "damage"]:
            return StoreError(f"{place}: {damage[0].message.rstrip('.')}.")
        content = FileContent(self._root, path)
        try:
            if content.may_hold_records and content.layout:  # which says why a table is none
                cause = f": {index.misfit}" if index.misfit else f" is {_UNKNOWN_FORMAT}"
                return UnmappedError(f"{place}{cause}. {_advice(place)}.", place)
        except RefusedError as error:
            return StoreError(f"{place}: {error}.")
        except FileNotFoundError:
            return StoreError(f"{place}: no such file.")
        cause = f" It is {index.problems[0].message}." if index.problems else ""
        return StoreError(f"{place} is {_UNKNOWN_FORMAT}.{cause}")

    @cached_property
    def _logs(self) -> LogParser:
        # Mappings take 40 ms to import, and the known formats seldom have one.
        from slowtui.store.backends.log_parser import LogParser

        return LogParser()

    def _file(self, path: str, index: FileIndex, stamp: str = "") -> RunFile:
        return RunFile(path, _real_path(self._root, path, index.signature), stamp)

    def _parse(self, content: FileContent, index: FileIndex) -> Callable[[str], Run] | None:
        """A mapping that is meant for many files is passed over for those that it does not fit."""
        chosen, is_own, _ = self._finder.choice(content.path)
        rules = None
        try:
            rules = self._rules_in(chosen) if chosen else None
            if rules and self._logs.mapping(rules).reads_logs:
                return self._logs.parse(content, rules, index)
        except StoreError as error:
            index.misfit = str(error).rstrip(".")
            if is_own or (rules is None and content.likely_formats):
                index.is_ours = True
                raise RefusedError(index.misfit) from None
        added = rules if rules and not self._logs.mapping(rules).reads_logs else None
        read = self._parse_known_format(content, added, index)
        if index.is_ours:
            return read
        is_mapping_faulty = chosen and rules is None
        if not is_mapping_faulty and (found := self._saved(content) or self._plain(content)):
            index.is_ours = True
            return self._logs.parse(
                content, found._replace(added=added.own if added else ""), index
            )
        if content.likely_formats or not recognition.is_unrelated(content.path):
            _note_if_results(content, index)
        return None

    def _parse_known_format(
        self, content: FileContent, added: MappingText | None, index: FileIndex
    ) -> Callable[[str], Run] | None:
        index.mapping_revision = self._logs.mapping(added).digest if added else ""
        has_places = known_files.index_by_items(content, index)
        read = None if has_places else known_files.read_whole(content, index)
        if not (index.is_ours and added):
            return read
        index.rules, index.problems = added, self._logs.notes_on_added(added, content.file)
        return read and cache(lambda key: self._logs.with_added(read(key), added, content.file))

    def _plain(self, content: FileContent) -> MappingText | None:
        may_be_plain = content.is_csv or recognition.may_be_plain(content.start)
        return self._logs.plain_rules(content) if may_be_plain else None

    def _saved(self, content: FileContent) -> MappingText | None:
        """One that does not fit was saved for another log, which only begins like this one."""
        if not (self._finder.saved() and content.may_hold_records):
            return None
        try:
            path = saved_path(content.sample)
        except RefusedError:
            return None
        rules = self._rules_in(str(path)) if os.path.lexists(path) else None
        return rules if rules and not self._logs.misfit(content, rules) else None

    def _rules_in(self, path: str) -> MappingText:
        name = path.removeprefix(f"{self._root}/")
        try:
            text = files.read_bytes(path).decode("utf-8-sig")
        except FileNotFoundError:
            raise StoreError(f"{name}: there is no such mapping.") from None
        except RefusedError as error:
            raise StoreError(f"{name}: {error}.") from None
        except UnicodeDecodeError:
            raise StoreError(f"{name}: not UTF-8 text. Save it as UTF-8.") from None
        rules = MappingText(name, text)
        self._logs.mapping(rules)  # which says what is wrong with it
        return rules


def _note_if_results(content: FileContent, index: FileIndex) -> None:
    """Give a file that was not read a note, unless nothing in it looks like results."""
    start, message = content.start, "in no format that slowtui reads"
    if start.startswith("version https://git-lfs") and not content.is_csv:
        message = "only a pointer to the file, which `git lfs pull` fetches"
    elif content.is_csv:
        with suppress(RefusedError):
            index.is_unmapped = recognition.has_columns_of_a_log(content.layout.columns)
        if not index.is_unmapped:
            return
    elif content.likely_formats:
        title, index.is_unmapped = content.likely_formats[0].title, True
        message = f"like {title}, but a variant that slowtui cannot read"
    else:
        content.refuse_if_cut_off()
        if not start.lstrip().startswith(("{", "[", "/")):
            message = "not JSON"
        elif recognition.holds_replies(start) or recognition.holds_records(start):
            index.is_unmapped, index.only_beside_runs = True, not recognition.holds_replies(start)
        else:
            return
    if index.is_unmapped:
        message = index.misfit or f"{message}. {_advice(content.place)}"
    index.problems = [Problem("note", content.path, message)]


def _advice(place: Path) -> str:
    return f"If it is a council's log, run `slowtui map {shlex.quote(str(place))}`"


@lru_cache(64)
def _real_path(root: Path, path: str, signature: tuple[int, ...]) -> str:
    """It is looked up again once the file has another signature."""
    return os.path.realpath(root / path)
