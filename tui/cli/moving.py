"""How the commands that move tasks end: with their notices, their refusals and a count."""

import click

from slowtui.store.transfer.delivery import Report
from slowtui.tui.cli import output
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
