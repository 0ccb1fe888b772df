"""No option's value is dropped without a word."""

import click
import pytest

from slowtui.tui.cli.main import slowtui
from tests.builders import fair

CONTEXT = click.Context(slowtui)
WITH_ONE_VALUE = [
    (name, option)
    for name in slowtui.list_commands(CONTEXT)
    for option in slowtui.get_command(CONTEXT, name).params
    if isinstance(option, click.Option)
    and not (option.is_flag or option.multiple or option.name == "db")
]


@pytest.mark.parametrize(("command", "option"), WITH_ONE_VALUE)
def test_an_option_with_one_value_is_refused_the_second_time(cli, command, option):
    done = cli(command, "runs", option.opts[0], "a", f"{option.opts[-1]}=b", code=2)
    assert f"{option.opts[-1]} can be given only once" in done.err


def test_columns_and_flags_may_be_repeated(cli, folder):
    words = ["--column", "day", "--column", "agents", "--json", "--json"]
    [row] = cli("ls", folder(fair()), *words).json
    assert (row["day"], row["agents"]) == ("2026-01-15", 2)
