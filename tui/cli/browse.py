"""The default command: the browser."""

import os
import sys
from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import StoreError
from slowtui.store.catalog.filters import Filter
from slowtui.store.model.place import Place
from slowtui.store.sources.store import Store
from slowtui.tui import routes
from slowtui.tui.cli.arguments import (
    SourceCommand,
    filter_option,
    prices_option,
    sources_argument,
    store_of,
)
from slowtui.tui.config import THEME_NAMES, read_config
from slowtui.tui.terminal.startup import lean_imports


@click.command(cls=SourceCommand)
@sources_argument
@filter_option
@click.option("--task", metavar="ID", help="Open this task. Any unique prefix will do.")
@click.option("--at", metavar="PLACE", help="With --task: a tab's name, or a record's id.")
@click.option("--blind", is_flag=True, help="Hide labels, models and costs, and shuffle the tasks.")
@click.option(
    "--theme",
    type=click.Choice(THEME_NAMES),
    envvar="SLOWTUI_THEME",
    show_envvar=True,
    help="The colours to start with, in place of those in config.toml.",
)
@prices_option
@click.pass_context
def browse(
    ctx: click.Context,
    sources: tuple[Source, ...],
    where: Filter,
    task: str | None,
    at: str | None,
    blind: bool,
    theme: str | None,
    prices: Path | None,
) -> None:
    """Browse by keyboard. This is what `slowtui SOURCE...` does."""
    if at is not None and task is None:
        raise click.UsageError("--at needs --task.")
    config = read_config()
    store = _open(ctx, sources, prices)
    place = Place.parse(at) if at else Place()
    start = None if task is None else routes.Task(store.find_task(task), place)
    _require_a_terminal()

    _put_keys_first()
    with lean_imports():
        for source in store.sources:
            source.begin_listing()  # it works on that while Textual is imported
        from slowtui.tui.app import SlowTui
        from slowtui.tui.terminal.garbage import Collector
        from slowtui.tui.terminal.pager import exit_on_hangup
        from slowtui.tui.terminal.themes import usable_themes

    exit_on_hangup()
    themes = usable_themes(theme or config.theme)
    app = SlowTui(
        store,
        start,
        filter_text=where.text,
        blind=blind,
        config=config,
        theme_names=themes,
        collector=Collector(),
    )
    if error := app.run():
        raise error
    store.reviews.finish()
    ctx.exit(app.return_code or 0)


def _open(ctx: click.Context, sources: tuple[Source, ...], prices: Path | None) -> Store:
    try:
        return store_of(sources, prices)
    except StoreError as error:
        from difflib import get_close_matches  # 1 ms that the first paint does without

        group = ctx.find_root().command
        commands = group.list_commands(ctx) if isinstance(group, click.Group) else []
        if close := get_close_matches(str(sources[0].path), commands, 1, 0.75):
            raise StoreError(f"{error} Or did you mean `slowtui {close[0]}`?") from None
        raise


def _put_keys_first() -> None:
    """Textual reads its settings when it is imported, so this comes before."""
    # Background threads parse JSON. A short interval hands the GIL back to keys promptly.
    sys.setswitchinterval(0.0005)
    # At 60 frames a second, what a key has loaded would wait up to 17 ms for the next frame.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    os.environ.setdefault("ESCDELAY", "10")  # milliseconds; see `terminal/driver.py`


def _require_a_terminal() -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise StoreError("The browser needs a terminal. In a script or a pipe, use `slowtui ls`.")
    if (term := os.environ.get("TERM", "")).lower() in ("dumb", "unknown"):
        raise StoreError(f"The browser cannot draw on TERM={term}. Use `slowtui ls`.")
