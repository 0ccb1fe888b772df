"""The `slowtui` command. Without a command's name, the arguments are the browser's."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from slowtui.store.base.errors import NEEDS_WSL, StoreError
from slowtui.store.base.text import one_line
from slowtui.store.questions import QUESTIONS
from slowtui.tui.cli.streams import checked_output, never_fail_to_encode

# Each has a module of its name, here or among the questions. It is imported only when wanted.
_COMMANDS = (
    *("browse", "ls", "show", "search", "usage", "diff", "sql"),
    *QUESTIONS,
    *("review", "score", "map", "check", "copy", "export", "migrate", "init-db"),
)


class SlowTuiGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if cmd_name in QUESTIONS:
            from slowtui.tui.cli.question import question_command  # not for the first paint

            return question_command(cmd_name)
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"slowtui.tui.cli.{name}"), name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*_COMMANDS, "--help", "-h", "--version")
        if not named and (args or not ctx.resilient_parsing):
            args = ["browse", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        items = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-") and (browse := self.get_command(ctx, "browse")):
            items += browse.shell_complete(click.Context(browse), incomplete)
        return items or [CompletionItem(incomplete, type="file")]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StoreError as error:
            raise click.ClickException(one_line(str(error))) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory for this.") from None
        except RuntimeError as error:
            if str(error) != "can't start new thread":
                raise
            raise click.ClickException(
                "This needs a thread, and the limit on processes (ulimit -u) allows no more."
            ) from None


@click.group(
    cls=SlowTuiGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[SOURCE] | COMMAND [ARGS]...",
)
@click.version_option(package_name="slowtui", prog_name="slowtui")
def slowtui() -> None:
    """Browse the saved runs of Slow Thinker.

    A SOURCE is a runs folder (runs/ by default), a folder with runs anywhere below it, or a
    .toml file of PostgreSQL settings. The files of llm-council, MALLM and multi-agent debate
    open too. Any unique prefix serves as an id.

    \b
    Examples:
      slowtui --demo                         look around some illustrative runs
      slowtui runs/                          browse a folder
      slowtui runs/ runs-v2/ prod.toml       browse several sources as one
      slowtui --db prod.toml                 browse PostgreSQL, read-only
      slowtui runs/ --task 8c6a --at votes   open one task (more: slowtui browse -h)
      slowtui ls runs/ --filter 'cost>1'     list tasks
      slowtui map debates.jsonl              draft a mapping for any council's log
      slowtui copy runs/ prod.toml           copy a folder into a database

    \b
    Shell completion (or zsh_source, or fish_source):
      eval "$(_SLOWTUI_COMPLETE=bash_source slowtui)"
    """


def main() -> None:
    if sys.platform == "win32":
        sys.exit(f"Error: {NEEDS_WSL}")
    gc.set_threshold(200_000, 10, 10)  # parsing JSON makes many objects and few cycles
    # NumPy would start a thread for each core, and end the process where that is not allowed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as a hangup is under nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))  # tidy up first
    atexit.register(gc.freeze)  # the last collection would take a tenth of a cached answer's time
    with checked_output():
        never_fail_to_encode()
        slowtui(prog_name="slowtui")
