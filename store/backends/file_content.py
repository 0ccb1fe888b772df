"""What a file holds, as far as it has to be read to tell how to read the rest."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from slowtui.store.base import files, jsontext, record_files
from slowtui.store.base.errors import CutOffError, RefusedError
from slowtui.store.base.record_files import FileLayout, FileRecord
from slowtui.store.formats.recognition import KNOWN_FORMATS, KnownFormat
from slowtui.store.formats.run_file import RunFile

_SNIFFED_BYTES = 256 * 1024


class FileContent:
    """Each part is read only if it is asked for, and may raise RefusedError."""

    def __init__(self, root: Path, path: str) -> None:
        self.path, self.place = path, root / path
        self.file = RunFile(path, os.path.realpath(self.place), "")
        self.is_csv = path.lower().endswith(record_files.CSV_SUFFIXES)

    @cached_property
    def start(self) -> str:
        """A huge unrelated file so costs nothing."""
        return self._first_bytes.decode(json.detect_encoding(self._first_bytes), "replace")

    @cached_property
    def _first_bytes(self) -> bytes:
        return files.read_bytes(self.place, most=_SNIFFED_BYTES)

    @cached_property
    def likely_formats(self) -> list[KnownFormat]:
        start = "" if self.is_csv else self.start
        return [known for known in KNOWN_FORMATS if known.may_start_with(start)]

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

    def refuse_if_cut_off(self) -> None:
        """Any other fault marks an unrelated file, such as an editor's settings with comments."""
        is_short = len(self._first_bytes) < _SNIFFED_BYTES
        if is_short and not self.is_csv and self.start.lstrip()[:1] in ("", "{", "["):
            try:
                jsontext.decode(self._first_bytes)
            except RefusedError as error:
                if isinstance(error, CutOffError):
                    raise
