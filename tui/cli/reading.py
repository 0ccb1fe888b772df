"""What the commands that read many tasks share: progress, and saying what could not be read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from slowtui.store.backends.source import Source
from slowtui.store.sources.collection import Task, read_tasks
from slowtui.store.sources.store import Store
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import store_of
from slowtui.tui.kit import styles


@contextmanager
def opened(sources: Sequence[Source], prices: Path | None = None) -> Iterator[Store]:
    """If one of several sources fails, the others' answer is printed, and the exit code is 1."""
    store = store_of(sources, prices)
    yield store
    if error := store.reviews.read_error:
        output.tell((str(error), styles.WARNING))
    elif (named := store.reviews.named) and not named.exists():
        output.tell((f"There are no reviews in {named} yet.", "dim"))
    tell_what_was_left_out(store)
    if any(source.error for source in store.sources):
        click.get_current_context().exit(1)


def tell_what_was_left_out(store: Store) -> None:
    for sentence in store.left_out():
        output.tell((sentence, styles.WARNING))


def read_with_progress(store: Store, **what: Any) -> list[Task]:
    """`what` is as for `read_tasks`."""
    with output.progress_bar("Reading") as progress:
        return read_tasks(store, progress=progress, **what)
