"""What the commands that read many tasks share: progress, and saying what could not be read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from slowtui.store.collection import Task, read_tasks
from slowtui.store.facade import Store
from slowtui.store.sources import Source
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import reviews_file
from slowtui.tui.kit import styles


@contextmanager
def opened(sources: Sequence[Source], prices: Path | None = None) -> Iterator[Store]:
    """If one of several sources fails, the others' answer is printed, and the exit code is 1."""
    store = Store(sources, prices, reviews_file())
    yield store
    if error := store.reviews.read_error:
        output.tell((str(error), styles.WARNING))
    elif (named := store.reviews.named) and not named.exists():
        output.tell((f"There are no reviews in {named} yet.", "dim"))
    tell_if_rows_may_be_hidden(store)
    for source in store.sources:
        for problem in () if source.source.is_database else source.problems():
            output.tell(("Not read: ", styles.WARNING), f"{source.name}: {problem}")
        if source.error:
            cause = str(source.error).removeprefix(f"{source.name}: ")
            output.tell((f"Left out {source.name}: ", styles.BAD), cause)
    if any(source.error for source in store.sources):
        click.get_current_context().exit(1)


def tell_if_rows_may_be_hidden(store: Store) -> None:
    for source in store.sources:
        for problem in source.problems() if source.source.is_database else ():
            output.tell(("Note: ", styles.WARNING), f"{source.name}: {problem}")


def read_with_progress(store: Store, **what: Any) -> list[Task]:
    """`what` is as for `read_tasks`."""
    with output.progress_bar("Reading") as progress:
        return read_tasks(store, progress=progress, **what)
