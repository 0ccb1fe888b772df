"""What the commands that export tasks share: two options, and the errors that point to them."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from slowtui.store.base.errors import StoreError
from slowtui.tui.cli.arguments import F


def writing_options(command: F) -> F:
    force = click.option("--force", is_flag=True, help="Replace a file, or an earlier bundle.")
    visible_only = click.option(
        "--visible-only",
        is_flag=True,
        help="Where row-level security may hide rows, export those that this user can see.",
    )
    return force(visible_only(command))


@contextmanager
def naming_the_option() -> Iterator[None]:
    from slowtui.store.transfer.export import HiddenRowsError
    from slowtui.store.transfer.output import ExistsError

    try:
        yield
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    except HiddenRowsError as error:
        advice = "Export as a user who sees all rows, or add --visible-only."
        raise StoreError(f"{error} {advice}") from None
