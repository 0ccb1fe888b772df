"""Choosing how a file is read: by its mapping, as a known format, or as the plain layout."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from slowtui.store.backends import log_scan, mapped_log
from slowtui.store.backends.file_index import FileIndex, MappingText, Members, ParsedFile, Scan
from slowtui.store.backends.mapping_files import MappingFinder, saved_path
from slowtui.store.base import files, jsontext, record_files
from slowtui.store.base.errors import CutOffError, RefusedError, StoreError, UnmappedError
from slowtui.store.base.ids import file_of
from slowtui.store.base.record_files import FileLayout, FileRecord
from slowtui.store.formats import llm_council, recognition
from slowtui.store.formats.llm_council import Council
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
from slowtui.store.formats.recognition import FILE_FORMATS
from slowtui.store.formats.run_file import FileFormat, RunFile, unreadable_run
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run
from slowtui.store.privacy.masking import Masker

_SNIFFED_BYTES = 256 * 1024
_PARSED_AT_ONCE = 4 * 2**20  # bytes
_RECORDS_TRIED = 1_000  # in which a mapping has to find a message
_TITLES = ", ".join(file_format.format.title for file_format in FILE_FORMATS)
_UNKNOWN_FORMAT = f"in no format that slowtui reads (a Slow Thinker runs folder, {_TITLES})"


class FileParser:
    """Files are named by their path below `root`."""

    def __init__(self, root: Path, finder: MappingFinder) -> None:
        self._root, self._finder = root, finder
        self._scanners: dict[str, mapped_log.Scanner] = {}
        self._task_reader = mapped_log.TaskReader()

    def parse(self, path: str, index: FileIndex) -> ParsedFile | None:
        """Fill a new index. That of a log of lines or rows is only begun, for `scan_further`.

        Raises FileNotFoundError, or RefusedError if the file cannot be read.
        """
        try:
            return self._parse(_Content(self._root, path), index)
        except RefusedError:
            raise
        except StoreError as error:  # a rule's pattern took too long
            raise RefusedError(str(error)) from None

    def scan_further(self, path: str, index: FileIndex) -> list[str]:
        """Returns the keys of the tasks that have changed."""
        assert index.scan
        scanner = self._scanners.pop(path, None)
        if not (scanner and scanner.index is index and scanner.signature == index.signature):
            file = _run_file(self._root, path)
            scanner = mapped_log.Scanner(_mapping(index.rules), file, index, index.scan)
        try:
            changed = scanner.step()
        except StoreError as error:
            raise RefusedError(str(error)) from None
        if not index.is_complete:
            self._scanners[path] = scanner
        return changed

    def read_task(self, key: str, index: FileIndex) -> Run:
        """Of a log of lines or rows, or of a file that can no longer be read."""
        if index.scan is None:
            run = unreadable_run(key, index.stamp, index.heads[key], index.problems[0])
            return replace(run, torn=True)
        file = _run_file(self._root, file_of(key), index.stamp_of(key))
        return self._task_reader.read(_mapping(index.rules), file, index.scan, key)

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
        content = _Content(self._root, path)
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
        content = _Content(self._root, path)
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

    @staticmethod
    def holds_credential(index: FileIndex) -> bool:
        whole = "\n".join(dict.fromkeys(index.texts()))
        return Masker().text(whole) != whole

    @staticmethod
    def whole_councils(in_order: dict[str, Members]) -> dict[str, Council]:
        """From a folder's councils by key: for each run that lost members, its whole council."""
        councils = {key: Council(*members) for key, members in in_order.items()}
        whole = llm_council.whole_councils(councils.values())
        return {key: whole[council] for key, council in councils.items() if council in whole}

    with_lost_members = staticmethod(llm_council.with_lost_members)

    def _parse(self, content: "_Content", index: FileIndex) -> ParsedFile | None:
        """A mapping that is meant for many files is passed over for those that it does not fit."""
        chosen, is_own, _ = self._finder.choice(content.path)
        rules = None
        try:
            rules = self._rules_in(chosen) if chosen else None
            if rules and _mapping(rules).reads_logs:
                return _read_log(content, rules, index)
        except StoreError as error:
            index.misfit = str(error).rstrip(".")
            if is_own or (rules is None and content.likely_formats):
                index.is_ours = True
                raise RefusedError(index.misfit) from None
        added = rules if rules and not _mapping(rules).reads_logs else None
        if parsed := _read_known_format(content, added, index):
            return parsed
        is_mapping_faulty = chosen and rules is None
        if not is_mapping_faulty and (found := self._saved(content) or _plain(content)):
            index.is_ours = True
            return _read_log(content, found._replace(added=added.own if added else ""), index)
        if content.likely_formats or not recognition.is_unrelated(content.path):
            _note_if_results(content, index)
        return None

    def _saved(self, content: "_Content") -> MappingText | None:
        """One that does not fit was saved for another log, which only begins like this one."""
        if not (self._finder.saved() and content.may_hold_records):
            return None
        try:
            path = saved_path(content.sample)
        except RefusedError:
            return None
        rules = self._rules_in(str(path)) if os.path.lexists(path) else None
        return rules if rules and not content.misfit(_mapping(rules)) else None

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
        _mapping(rules)  # which says what is wrong with it
        return rules


class _Content:
    """What a file holds. Each part is read only if it is asked for, and may raise RefusedError."""

    def __init__(self, root: Path, path: str) -> None:
        self.path, self.place, self.file = path, root / path, _run_file(root, path)
        self.is_csv = path.lower().endswith(record_files.CSV_SUFFIXES)

    @cached_property
    def start(self) -> str:
        """A huge unrelated file so costs nothing."""
        return self._first_bytes.decode(json.detect_encoding(self._first_bytes), "replace")

    @cached_property
    def _first_bytes(self) -> bytes:
        return files.read_bytes(self.place, most=_SNIFFED_BYTES)

    @cached_property
    def likely_formats(self) -> list[FileFormat]:
        start = "" if self.is_csv else self.start
        return [each for each in FILE_FORMATS if each.signature.search(start)]

    @property
    def may_hold_records(self) -> bool:
        return self.is_csv or self.start.lstrip().startswith(("{", "["))

    @cached_property
    def layout(self) -> FileLayout:
        return record_files.layout_of(self.place)

    @property
    def is_streamed(self) -> bool:
        return self.layout.kind != "json"

    @cached_property
    def whole(self) -> tuple[Any, list[FileRecord]]:
        return record_files.read_value(self.place, layout=self.layout)

    @property
    def sample(self) -> Any:
        return record_files.sample(self.place) if self.is_streamed else self.whole[0]

    def first_records(self, most: int) -> Iterator[tuple[Any, Trail]]:
        return mapped_log.first_records(self.place, self.layout, most)

    def misfit(self, mapping: Mapping) -> str:
        if self.is_streamed and mapped_log.can_stream(mapping):
            return mapped_log.misfit(mapping, self.first_records(_RECORDS_TRIED), self.file)
        return mapped_log.misfit(mapping, [(self.whole[0], ())], self.file)

    def refuse_if_cut_off(self) -> None:
        """Any other fault marks an unrelated file, such as an editor's settings with comments."""
        is_short = len(self._first_bytes) < _SNIFFED_BYTES
        if is_short and not self.is_csv and self.start.lstrip()[:1] in ("", "{", "["):
            try:
                jsontext.decode(self._first_bytes)
            except RefusedError as error:
                if isinstance(error, CutOffError):
                    raise


def _read_log(content: _Content, rules: MappingText, index: FileIndex) -> ParsedFile | None:
    """Raises RefusedError if the mapping finds no message."""
    mapping = _mapping(rules)
    if content.is_streamed and not next(content.first_records(_RECORDS_TRIED), None):
        _note_no_records(content, index)
        return None
    if not mapping.is_plain and (misfit := content.misfit(mapping)):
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
    return ParsedFile(read, index.size)


def _note_no_records(content: _Content, index: FileIndex) -> None:
    """A log that has only begun has no tasks, and nothing wrong with it."""
    first = next(record_files.read_records(content.place), None)
    if first and not first.may_grow:
        raise RefusedError(first.fault)
    index.is_ours, index.open_end = True, first.fault if first else ""


def _read_known_format(
    content: _Content, added: MappingText | None, index: FileIndex
) -> ParsedFile | None:
    if not content.likely_formats or content.is_streamed:
        return None
    index.is_ours = True  # so that it is named if it is damaged
    value, bad = content.whole
    if bad:
        raise RefusedError(bad[0].error)
    file_format = next((each for each in content.likely_formats if each.recognises(value)), None)
    mapping = _mapping(added) if added else None
    index.mapping_revision = mapping.digest if mapping else ""
    file = content.file._replace(stamp=index.stamp)
    runs = {run.key: run for run in file_format.list_runs(value, file)} if file_format else {}
    is_a_variant = len(runs) > 1 and all(run.head.status == "unreadable" for run in runs.values())
    if file_format is None or is_a_variant:
        index.is_ours = False
        return None
    index.heads = {key: run.head for key, run in runs.items()}
    if file_format is llm_council.FILE_FORMAT:
        index.councils.update(llm_council.uncertain_councils(run.make() for run in runs.values()))
    if mapping:
        index.problems = mapped_log.unmatched_notes(UnmatchedRules(mapping), file)

    @cache
    def read(key: str) -> Run:
        run = runs[key].make()
        return with_mapping(run, mapping, file) if mapping else run

    return ParsedFile(read, index.size)


def _plain(content: _Content) -> MappingText | None:
    try:
        if content.is_csv:
            log: Any = dict.fromkeys(content.layout.columns)
        elif not recognition.may_be_plain(content.start):
            return None
        elif content.is_streamed:
            log = [value for value, _ in content.first_records(PLAIN_WITHIN_ROWS)]
        else:
            log = content.whole[0]
    except RefusedError:
        if recognition.may_be_plain(content.start):
            raise
        return None
    return MappingText(plain_keys=keys) if (keys := plain_keys(log)) else None


def _note_if_results(content: _Content, index: FileIndex) -> None:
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
        title, index.is_unmapped = content.likely_formats[0].format.title, True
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


def _run_file(root: Path, path: str, stamp: str = "") -> RunFile:
    return RunFile(path, os.path.realpath(f"{root}/{path}"), stamp)


@lru_cache(64)
def _mapping(rules: MappingText) -> Mapping:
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
