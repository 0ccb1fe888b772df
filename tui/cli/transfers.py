"""What the commands that copy and export share: two options, and how they report."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from slowtui.store.base.errors import ExistsError, HiddenRowsError, StoreError
from slowtui.store.transfer.delivery import Report
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import F
from slowtui.tui.kit import styles


def finish(report: Report, summary: str) -> None:
    tell_report(report, summary)
    click.get_current_context().exit(bool(report.refused))


def tell_report(report: Report, summary: str) -> None:
    for notice in report.notices:
        output.tell(("Notice: ", styles.WARNING), notice)
    for name in report.left_behind:
        output.tell(("Left behind: ", styles.WARNING), name)
    for task_id, reason in report.refused:
        output.tell((f"Refused {task_id}: ", styles.BAD), reason)
    output.tell(summary)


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
    """A refusal to write ends with the option that overrides it."""
    try:
        yield
    except ExistsError as error:
        raise StoreError(f"{error} --force replaces it.") from None
    except HiddenRowsError as error:
        advice = "Export as a user who sees all rows, or add --visible-only."
        raise StoreError(f"{error} {advice}") from None
