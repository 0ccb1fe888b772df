"""What commands print. Data goes to stdout; messages and progress go to stderr.

Rich and the toolkit take 14 ms to import, so a command that prints only data does without them.
"""

from __future__ import annotations

import io
import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from slowtui.store.base.jsontext import Json
from slowtui.store.output.delimited import BOM, write_csv
from slowtui.tui.cli.arguments import wants_bom

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from slowtui.tui.kit.table import Column
    from slowtui.tui.kit.text import Part

T = TypeVar("T")

_PIPED_PROSE, _PIPED_TABLE = 100, 10_000
_REDRAW_SECONDS = 0.25
_LINES_AT_ONCE = 1000
_STRICT_JSON = json.JSONEncoder(allow_nan=False)


def _console(stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, soft_wrap=True)


def page_width() -> int:
    return min(_console().width, 120) if sys.stdout.isatty() else _PIPED_PROSE


def table_width() -> int:
    """Piped, a table is never cut: the reader is a program."""
    return _console().width if sys.stdout.isatty() else _PIPED_TABLE


def print_lines(lines: Iterable[Text]) -> None:
    from slowtui.tui.kit.text import in_full

    console = _console() if sys.stdout.isatty() else None
    for text in in_full(lines):
        if console:
            text.rstrip()
            console.print(text)
        else:
            print(text.plain.rstrip())


def print_parts(lines: Iterable[Sequence[str]], styles: Sequence[str]) -> None:
    """Many lines whose parts have the same styles, and are safe to show already."""
    if not sys.stdout.isatty():
        sys.stdout.write("".join("".join(parts).rstrip() + "\n" for parts in lines))
        return
    from rich.segment import Segment, Segments

    console, segments = _console(), []
    parsed = [console.get_style(style or "none") for style in styles]
    for *parts, last in lines:
        segments += [*map(Segment, (*parts, last.rstrip()), parsed), Segment.line()]
    console.print(Segments(segments))


def print_table(columns: Sequence[Column[T]], items: Sequence[T]) -> None:
    from slowtui.tui.kit.table import table_lines

    print_lines(table_lines(columns, items, table_width()))


def print_json(value: Any) -> None:
    """Plain ASCII, so that no control code or locale can come between it and its reader."""
    try:
        print(json.dumps(value, indent=2, allow_nan=False))
    except ValueError:
        print(json.dumps(_finite(value), indent=2))


def print_rows(fields: Sequence[str], rows: Iterable[Json], *, as_json: bool) -> None:
    """Print the rows as CSV, or as a JSON list with one row to a line."""
    if not as_json:
        print_csv(fields, rows)
        return
    lines = (_as_a_line({name: row[name] for name in fields}) for row in rows)
    opening = "["
    while page := list(islice(lines, _LINES_AT_ONCE)):
        print(opening, ",\n  ".join(page), sep="\n  ", end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_csv(fields: Sequence[str], rows: Iterable[Json]) -> None:
    if wants_bom() and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # whatever the locale
        sys.stdout.write(BOM)
    write_csv(sys.stdout, fields, rows)


def tell(*parts: Part) -> None:
    from slowtui.tui.kit.text import line

    sys.stdout.flush()  # so that in one file it follows the data that it is about
    if sys.stderr.isatty():
        _console(stderr=True).print(line(*parts))
    else:
        print(line(*parts).plain, file=sys.stderr)


@contextmanager
def progress_bar(label: str, *, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Shown only on a terminal, and gone when the work is done."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    from rich import progress  # 5 ms that a script does without

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        label,
        *columns,
        console=_console(stderr=True),
        transient=True,
        auto_refresh=False,  # that takes a thread, which a limit on processes may refuse
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=1, visible=False)
        due = time.monotonic() + _REDRAW_SECONDS

        def report(done: int, total: int) -> None:
            nonlocal due
            bar.update(task, completed=done, total=total, visible=True)
            if time.monotonic() > due:
                bar.refresh()
                due = time.monotonic() + _REDRAW_SECONDS

        yield report


def _as_a_line(row: Json) -> str:
    try:
        return _STRICT_JSON.encode(row)
    except ValueError:
        return _STRICT_JSON.encode(_finite(row))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
