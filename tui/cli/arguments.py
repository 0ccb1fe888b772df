"""The arguments and options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from slowtui.store.sources import Source

F = TypeVar("F", bound=Callable[..., Any])

_DEMO, _DATABASE = "\0demo", "\0db "  # no path can hold a NUL


class SourceType(click.ParamType[Source]):
    name = "source"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Source:
        if isinstance(value, Source):
            return value
        if value.startswith(_DATABASE):
            return Source.at(value.removeprefix(_DATABASE), is_database=True)
        return Source() if value == _DEMO else Source.at(value)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class SourceCommand(click.Command):
    """`--db FILE` and `--demo` stand where a SOURCE would, wherever that is in the command."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        shown: dict[str, Any] = {"expose_value": False}
        self.params += [
            click.Option(["--db"], type=click.Path(), metavar="FILE", help=_DB_HELP, **shown),
            click.Option(["--demo"], is_flag=True, help=_DEMO_HELP, **shown),
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        sources, rest, words = [], [], iter(args)
        for word in words:
            name, _, value = word.partition("=")
            if word == "--":
                rest += [word, *words]
            elif word == "--demo":
                sources.append(_DEMO)
            elif name == "--db" and (value := value or next(words, "")):
                sources.append(_DATABASE + value)
            else:
                rest.append(word)
            # In `copy runs --db prod.toml`, the database is the target.
            if self.name == "copy":
                rest, sources = rest + sources, []
        try:
            return super().parse_args(ctx, sources + rest)
        except click.UsageError as error:
            message = error.format_message().replace(_DEMO, "--demo").replace(_DATABASE, "--db ")
            raise click.UsageError(message, ctx) from None


_DB_HELP = "In place of SOURCE: a TOML file of PostgreSQL settings."
_DEMO_HELP = "In place of SOURCE: the bundled, illustrative runs."

SOURCE = SourceType()

prices_option = click.option(
    "--prices",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    envvar="SLOWTUI_PRICES",
    show_envvar=True,
    help="A TOML file of prices that add to or override the built-in ones.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def form_options(command: F) -> F:
    """`--json` and `--csv`, which give the parameters `as_json` and `as_csv`."""

    def exclusive(ctx: click.Context, param: click.Parameter, given: bool) -> bool:
        if given and (ctx.params.get("as_json") is True or ctx.params.get("as_csv") is True):
            raise click.UsageError("Choose one of --json and --csv.")
        return given

    for form in ("csv", "json"):
        help = f"Print {form.upper()}."
        option = click.option(
            f"--{form}", f"as_{form}", is_flag=True, callback=exclusive, help=help
        )
        command = option(command)
    return command
