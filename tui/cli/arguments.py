"""The arguments and options that commands share."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import click
from click.shell_completion import CompletionItem

from slowtui.store.backends.source import Source
from slowtui.store.base.text import as_name, one_line
from slowtui.store.catalog.fields import FIELDS, JOINED, Field, find_field
from slowtui.store.catalog.filters import Filter, FilterError, parse_filter
from slowtui.store.reviews import book
from slowtui.store.sources.store import Store, read_joins

F = TypeVar("F", bound=Callable[..., Any])

_DEMO, _DATABASE = "\0demo", "\0db "  # no path can hold a NUL
_BOM, _MAPPING, _JOINS = "slowtui.bom", "slowtui.mapping", "slowtui.joins"
_DB_HELP = "In place of SOURCE: a TOML file of PostgreSQL settings."
_DEMO_HELP = "In place of SOURCE: the bundled, illustrative runs."
_MAPPING_HELP = "A TOML file that says how to read the logs in SOURCE."


def source_of(word: str) -> Source:
    if word.startswith(_DATABASE):
        return Source.at(word.removeprefix(_DATABASE), is_database=True)
    mapping = click.get_current_context().meta.get(_MAPPING)
    return Source() if word == _DEMO else Source.at(word).with_mapping(mapping)


def split_last(words: Sequence[str]) -> tuple[list[Source], str | None]:
    """Split `SOURCE... [WORD]`. The last is a source if it names a place outside the others."""
    *sources, last = words
    earlier = list(map(source_of, sources))
    place = Path(os.path.expanduser(last))
    is_a_place = last.startswith("\0") or (
        os.path.lexists(place) and not any(source.contains(place) for source in earlier)
    )
    return ([*earlier, source_of(last)], None) if is_a_place or not earlier else (earlier, last)


class SourceType(click.ParamType[Source]):
    name = "source"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Source:
        return value if isinstance(value, Source) else source_of(value)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_COMPARISON = re.compile(r"[<>=]")
_TERM = re.compile(r"[:<>=@]")


class FieldType(click.ParamType[Field]):
    """A field, or a filter as one. A stored path with a sign in it has to be in quotes."""

    name = "field"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Field:
        if isinstance(value, Field):
            return value
        quoted = _QUOTED.fullmatch(value)
        field = find_field(quoted[1].replace('""', '"') if quoted else value)
        is_filter = _COMPARISON.search(value) if field else _TERM.search(value)
        if is_filter and not (quoted and field):
            from slowtui.store.catalog.filter_field import as_field  # not for a first paint

            try:
                return as_field(FilterType().convert(value, param, ctx))
            except FilterError as error:
                self.fail(str(error), param, ctx)
        if field is None:
            stored = "a stored path that starts with task., config. or analysis."
            if meant := [name for name in JOINED if name.partition(".")[2] == as_name(value)]:
                self.fail(f"“{value}” is no field. Did you mean {meant[0]}?", param, ctx)
            names = " ".join((*JOINED, *FIELDS))
            self.fail(f"“{value}” is no field. Try {names}, or {stored}", param, ctx)
        return field

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        names = (name for field in FIELDS.values() for name in field.names)
        return [CompletionItem(name) for name in names if name.startswith(incomplete)]


class FilterType(click.ParamType[Filter]):
    name = "filter"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Filter:
        if isinstance(value, Filter):
            return value
        try:
            if "@" not in value:  # then a script does not depend on the user's settings
                return parse_filter(value, datetime.now(UTC))
            from slowtui.tui.config import read_config

            return read_config().parse_filter(value)
        except FilterError as error:
            self.fail(str(error), param, ctx)


class SourceCommand(click.Command):
    """`--db FILE` and `--demo` stand where a SOURCE would, wherever that is in the command."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        shown: dict[str, Any] = {"expose_value": False}
        self.params += [
            click.Option(["--db"], type=click.Path(), metavar="FILE", help=_DB_HELP, **shown),
            click.Option(["--demo"], is_flag=True, help=_DEMO_HELP, **shown),
            click.Option(
                ["--mapping"],
                type=click.Path(),
                metavar="FILE",
                help=_MAPPING_HELP,
                is_eager=True,  # the sources are made with it
                callback=lambda ctx, param, path: ctx.meta.update({_MAPPING: path}),
                **shown,
            ),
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
            self._refuse_repeats(ctx, sources + rest)
            return super().parse_args(ctx, sources + rest)
        except click.UsageError as error:
            message = error.format_message().replace(_DEMO, "--demo").replace(_DATABASE, "--db ")
            raise click.UsageError(message, ctx) from None

    def _refuse_repeats(self, ctx: click.Context, args: list[str]) -> None:
        """Click would keep the last value, and drop the others without a word."""
        _, _, given = self.make_parser(ctx).parse_args(args)
        for param, uses in Counter(given).items():
            if (
                uses > 1
                and isinstance(param, click.Option)
                and not (param.multiple or param.is_flag)
            ):
                advice = " Put all the terms in one." if isinstance(param.type, FilterType) else ""
                raise click.UsageError(f"{param.opts[-1]} can be given only once.{advice}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FilterError as error:  # some mistakes show only once the tasks are known
            raise click.UsageError(one_line(str(error)), ctx) from None


SOURCE, FIELD = SourceType(), FieldType()
PATH = click.Path(path_type=Path, readable=False)

sources_argument = click.argument(
    "sources",
    metavar="[SOURCE]...",
    type=SOURCE,
    nargs=-1,
    callback=lambda ctx, param, given: given or (source_of("runs/"),),
)
reviews_option = click.option(
    "--reviews",
    type=PATH,
    metavar="FILE",
    envvar=book.VARIABLE,
    show_envvar=True,
    expose_value=False,
    callback=lambda ctx, param, path: ctx.meta.update({book.VARIABLE: path}),
    help="The file of ratings, tags and notes, in place of the one in your data folder.",
)
join_option = click.option(
    "--join",
    type=PATH,
    metavar="FILE",
    multiple=True,
    is_eager=True,  # the other options may name its fields
    expose_value=False,
    callback=lambda ctx, param, paths: ctx.meta.update({_JOINS: read_joins(paths)}),
    help="A CSV or JSON Lines file of your own values, to use as fields. Repeatable.",
)
_filter_option = click.option(
    "--filter",
    "where",
    type=FilterType(),
    default="",
    metavar="Q",
    help="Only the tasks that match, as in the browser's filter. @NAME is a named filter.",
)
prices_option = click.option(
    "--prices",
    type=PATH,
    metavar="FILE",
    envvar="SLOWTUI_PRICES",
    show_envvar=True,
    help="A TOML file of prices that add to or override the built-in ones.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def filter_option(command: F) -> F:
    """`--filter`, with `--join` and `--reviews`, since any filter may ask about those."""
    return _filter_option(join_option(reviews_option(command)))


def store_of(sources: Sequence[Source], prices: Path | None = None) -> Store:
    """The sources, with the running command's reviews and joined files."""
    return Store(sources, prices, reviews_file(), click.get_current_context().meta.get(_JOINS, ()))


def reviews_file() -> Path | None:
    """The file that the running command's `--reviews` names."""
    path: Path | None = click.get_current_context().meta.get(book.VARIABLE)
    return path


def form_options(command: F) -> F:
    """`--json` and `--csv`, which give the parameters `as_json` and `as_csv`, and `--bom`."""

    @json_option
    @click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
    @click.option("--bom", is_flag=True, help="With --csv: mark it as UTF-8, which Excel needs.")
    @wraps(command)
    def checked(*, bom: bool, **params: Any) -> Any:
        if params["as_json"] and params["as_csv"]:
            raise click.UsageError("Choose one of --json and --csv.")
        path = params.get("path")
        if bom and not (path.suffix.lower() == ".csv" if path else params["as_csv"]):
            raise click.UsageError("--bom needs --csv, or an output file that ends in .csv.")
        click.get_current_context().meta[_BOM] = bom
        return command(**params)

    return cast(F, checked)


def wants_bom() -> bool:
    """Whether the running command was given `--bom`."""
    return bool(click.get_current_context().meta.get(_BOM))
