"""The default command: the browser."""

import asyncio
import gc
import signal
import sys
from difflib import get_close_matches
from pathlib import Path

import click

from slowtui.store.base.errors import StoreError
from slowtui.store.facade import Store
from slowtui.store.sources import Source
from slowtui.tui.cli.arguments import SOURCE, SourceCommand, prices_option


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE, default="runs/")
@click.option("--task", metavar="ID", help="Open this task. Any unique prefix will do.")
@click.option("--at", metavar="PLACE", help="With --task: a tab's name, or a record's id.")
@click.option(
    "--theme",
    type=click.Choice(["dark", "light"]),
    default="dark",
    envvar="SLOWTUI_THEME",
    show_envvar=True,
    help="The colours to start with.",
)
@prices_option
@click.pass_context
def browse(
    ctx: click.Context,
    source: Source,
    task: str | None,
    at: str | None,
    theme: str,
    prices: Path | None,
) -> None:
    """Browse SOURCE by keyboard. This is what `slowtui SOURCE` does."""
    if at is not None and task is None:
        raise click.UsageError("--at needs --task.")
    store = _open(ctx, source, prices)
    key = None if task is None else asyncio.run(store.find_task(task))
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise StoreError("The browser needs a terminal. In a script or a pipe, use `slowtui ls`.")

    # Background threads parse JSON. A short interval hands the GIL back to keys promptly.
    sys.setswitchinterval(0.0005)
    store.begin_listing()  # the source works on it while Textual is imported
    gc.disable()  # importing makes many objects and no garbage
    from slowtui.tui.app import SlowTui
    from slowtui.tui.terminal.pager import exit_on_hangup

    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # a pager may quit before it has read all
    exit_on_hangup()
    app = SlowTui(store, key, at or "task", light=theme == "light")
    if error := app.run():
        raise error
    ctx.exit(app.return_code or 0)


def _open(ctx: click.Context, source: Source, prices: Path | None) -> Store:
    try:
        return Store(source, prices)
    except StoreError as error:
        group = ctx.find_root().command
        commands = group.list_commands(ctx) if isinstance(group, click.Group) else []
        if close := get_close_matches(str(source.path), commands, 1, 0.75):
            raise StoreError(f"{error} Or did you mean `slowtui {close[0]}`?") from None
        raise
