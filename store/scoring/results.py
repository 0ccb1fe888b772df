"""The file of one command's results: a row for each task, on the disk as soon as it is known."""

import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from slowtui.store.backends.source import Source
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.jsontext import Json
from slowtui.store.base.locks import locked
from slowtui.store.base.record_files import read_records
from slowtui.store.base.text import encodable
from slowtui.store.output.delimited import write_csv
from slowtui.store.transfer.output import withheld_from_export, writing

KEY, SCORER = "task_id", "scorer"
"""The first and the last column. A row whose last is not whole was cut off by a kill."""


class Results:
    def __init__(self, path: Path, scorer: str, withheld: int) -> None:
        """`scorer` is a hash of the command, and `withheld` the permissions to leave out."""
        self._path, self._scorer, self._withheld = path, scorer, withheld
        self._rows = list(self._stored_rows())
        self._columns: list[str] = []
        """Those of the file, once it has been written here and can be appended to."""

    @property
    def task_ids(self) -> set[str]:
        return {row[KEY] for row in self._rows}

    def add(self, task_id: str, result: Json) -> None:
        own = {f"{key}_2" if key in (KEY, SCORER) else key: value for key, value in result.items()}
        self._rows.append(row := {KEY: task_id, **own, SCORER: self._scorer})
        if row.keys() <= set(self._columns):
            with self._path.open("ab") as file:
                file.write(self._encoded([row], header=False))
                file.flush()
                os.fsync(file.fileno())
        else:
            names = dict.fromkeys(name for row in self._rows for name in row if name != SCORER)
            self._columns = [*names, SCORER]
            files.replace_file(self._path, self._encoded(self._rows, header=True), self._withheld)

    def _encoded(self, rows: Sequence[Json], *, header: bool) -> bytes:
        if self._path.suffix.lower() == ".jsonl":
            return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
        cells = ({name: _cell(row.get(name)) for name in self._columns} for row in rows)
        write_csv(text := io.StringIO(), self._columns, cells, header=header)
        return encodable(text.getvalue()).encode()

    def _stored_rows(self) -> Iterator[Json]:
        if not self._path.exists() or not self._path.stat().st_size:
            return
        other = f"{self._path} holds results that this command did not give. Choose another file."
        for number, record in enumerate(read_records(self._path)):
            row = record.value if isinstance(record.value, dict) else {}
            scorer = row.get(SCORER) or ""
            if scorer == self._scorer and row.get(KEY):
                yield row
            elif not (number and record.may_grow and self._scorer.startswith(str(scorer))):
                raise StoreError(f"{self._path}: {record.error}." if record.error else other)


@contextmanager
def open_results(sources: Sequence[Source], path: Path, scorer: str) -> Iterator[Results]:
    """It is locked meanwhile, since two commands at once would each pay for every task."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise StoreError(f"End {path} in .csv or .jsonl, which --join reads.")
    with writing(sources, path) as place, ExitStack() as stack:
        try:
            stack.enter_context(locked(place.with_name(f".{place.name}.lock"), seconds=1))
            results = Results(place, scorer, withheld_from_export(sources, place))
        except Timeout:
            raise StoreError(f"Another `slowtui score` is writing {path}.") from None
        except RefusedError as error:
            raise StoreError(f"{path}: {error}.") from None
        yield results


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value
