"""slowtui copy"""

import click

from slowtui.store.backends.source import Source
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.transfer.copy import copy_tasks
from slowtui.store.transfer.delivery import Report
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import SOURCE, SourceCommand, reviews_file, reviews_option
from slowtui.tui.cli.transfers import finish, tell_report


@click.command(cls=SourceCommand)
@click.argument("source", metavar="FROM", type=SOURCE)
@click.argument("target", metavar="TO", type=SOURCE)
@click.argument("tasks", metavar="[TASK]...", nargs=-1)
@click.option(
    "--visible-only",
    is_flag=True,
    help="Where row-level security may hide rows of FROM, copy those that this user can see.",
)
@reviews_option
def copy(source: Source, target: Source, tasks: tuple[str, ...], visible_only: bool) -> None:
    """Copy tasks between folders and databases.

    Running it again finishes an interrupted copy and brings grown tasks up to date. A task that
    is damaged, conflicts, or cannot be held exactly is refused by name, and the exit code is 1.

    \b
    Example:
      slowtui copy runs/ prod.toml
    """
    report = Report()
    try:
        with output.progress_bar("Copying") as progress:
            copy_tasks(source, target, tasks, progress, visible_only=visible_only, report=report)
    except BaseException:  # Ctrl+C and SIGTERM too
        if report.done or report.refused:
            tell_report(report, f"Stopped after {report}. Copy again to go on.")
        raise
    report.notice_reviews(ReviewBook(reviews_file(), source.holds))
    finish(report, f"{report}.")
