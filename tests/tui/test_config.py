"""config.toml, as the browser and `--filter` use it."""

import pwd
import re
from pathlib import Path

import pytest

from slowtui.tui.config import Config, config_path, read_config
from slowtui.tui.keys import KEYMAP
from tests.builders import Run, fair

FILTERS = '[filters]\nbig = "rounds>1 label:pair"\nsmall = "-@big"\n'


@pytest.fixture
def two():
    return fair(), Run("Bake sale", "solo", day=1).propose(1, 0, "Bake cakes")


def test_without_a_file_or_a_home_the_defaults_hold(monkeypatch):
    assert read_config() == Config()
    monkeypatch.delenv("HOME")
    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert config_path() is None
    assert read_config() == Config()


def test_the_example_in_the_docs_is_read_also_as_notepad_saves_it(configure):
    page = (Path(__file__).parents[2] / "docs/keys.md").read_text("utf-8")
    configure("\ufeff" + re.search(r"```toml\n(.*?)```", page, re.S)[1].replace("\n", "\r\n"))
    config = read_config()
    assert (config.theme, list(config.filters)) == ("light", ["dear", "todo"])
    assert config.keymap.bindings["quit"].shown == "Q ctrl+c"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('theme = "dark"\ncolumns = [cost]', "line 2"),
        ('theem = "dark"', "theem: “theem” is no setting. Did you mean theme?"),
        ('theme = "pink"', "theme: “pink” is no theme. Try dark, light, terminal."),
        ("theme = 1", "theme: write its value in quotes"),
        ('columns = ["cots"]', "columns: “cots” is no field. Did you mean cost?"),
        ('keys = "vim"', "keys: write it as a table"),
        ('[keys]\ntheme = "light"', "keys.theme: move this setting above the line [keys]"),
        ('[filters]\ncolumns = ["cost"]', "filters.columns: move this setting above"),
        ('[filters]\na = "cost>lots"', "filters.a: Compare cost with a number"),
        ('[filters]\na = "@b"\nb = "@a"', "filters.a: “@a” is no named filter that can be used"),
        ('[filters]\n"a b" = "x"', "filters.a b: a name is made of"),
        ('[keys]\nquti = ["Q"]', "keys.quti: “quti” is no action. Did you mean quit?"),
        ('[keys]\nquit = ["control q"]', "keys.quit: “control q” is no key"),
        ("[keys]\ncommands = []\nsort = []", "keys.commands: keep a key for it"),
        ("[keys]\nquit = [1]", "keys.quit: write its value in quotes"),
        ('[keys]\nquit = ["s"]', "keys.quit: s is the key of sort. Give sort another key too"),
        ('[keys]\nquit = "Q"\nsort = "Q"', "keys.sort: Q is already the key of quit"),
        ('[keys]\ncopy = "Ctrl+C"', "keys.copy: ctrl+c is already the key of quit"),
        ('[keys]\nhelp = "ctrl+h"', "keys.help: a terminal sends ctrl+h as backspace"),
    ],
)
def test_a_mistake_is_named_by_its_line_or_key(configure, cli, text, message):
    configure(text)
    error = cli("--demo", code=1).err
    assert str(config_path()) in error
    assert message in error


def test_a_mistake_does_not_stop_a_command_that_needs_no_setting(configure, cli, folder):
    configure("nonsense")
    assert len(cli("ls", folder(fair()), "--filter", "village", "--json").json) == 1


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("@big", ["pair"]),
        ("@small", ["solo"]),
        ("-@small", ["pair"]),
        ("@big OR bake", ["solo", "pair"]),
        ("@big bake", []),
        ('"@big"', []),
    ],
)
def test_a_named_filter_is_one_term(configure, cli, folder, two, text, labels):
    configure(FILTERS)
    rows = cli("ls", folder(*two), f"--filter={text}", "--json").json
    assert [row["label"] for row in rows] == labels


def test_a_wrong_name_lists_the_right_ones_unless_a_task_has_that_word(configure, cli, folder):
    configure(FILTERS)
    runs = folder(fair("Ask @alice"))
    assert "Try @big @small" in cli("ls", runs, "--filter", "@bgi", code=2).err
    assert len(cli("ls", runs, "--filter", "@alice", "--json").json) == 1


async def test_up_offers_the_named_filters_in_the_browser(configure, browse, two):
    configure(FILTERS)
    async with browse(*two, keys="/ up enter") as screen:
        assert "/@big" in screen.lines[1]
        assert "Bake" not in screen.lines[3] + screen.lines[4]


async def test_columns_come_in_the_order_given_and_can_still_be_changed(configure, browse):
    configure('columns = ["cost", "prompt", "task.status"]')
    async with browse(fair()) as screen:
        assert screen.lines[2].split() == ["cost", "prompt", "task.status", "!"]
        assert screen.cursor[1:].split() == ["$0.036", "Village", "fair", "completed"]
        await screen.press("c")
        await screen.press("cost enter")
        assert screen.lines[2].split() == ["prompt", "task.status", "!"]


async def test_no_setting_gets_past_blind_mode(configure, browse, two):
    configure(f'columns = ["prompt", "label", "cost", "task.status"]\n{FILTERS}')
    async with browse(*two, blind=True) as screen:
        assert screen.lines[2].split() == ["prompt", "!"]
        await screen.press("/ @big enter")
        assert "hid" in screen.words.lower().rpartition("─")[2]
        assert "of 2 " in screen.lines[1]


async def test_hints_tabs_help_and_messages_show_the_keys_that_are_bound(configure, browse):
    configure('[keys]\nopen = "l"\nback = "F2"\nhelp = "H"\ntab_2 = "ctrl+r"\nquit = ["Q"]')
    async with browse(fair(), keys="q enter", size=(120, 120)) as screen:
        assert re.fullmatch(" l open .* Q quit .*H help", screen.lines[-1])
        await screen.press("s")
        assert screen.lines[-1] == " l choose  F2 cancel"
        await screen.press("l l")
        assert "1 Task  ctrl+r Rounds" in screen.lines[1]
        await screen.press("H H")
        assert "F2 goes back" in screen.words
        assert "l Open, or follow" in screen.words
        assert "→ Right" in screen.words
        assert "l → Right" not in screen.words


async def test_names_shrink_before_a_configured_column_gives_way(configure, browse):
    configure('columns = ["status", "prompt", "label", "task.status", "tokens", "cost"]')
    run = fair("A village fair with a rather long name", "frontier-3agents-4rounds-t0.7")
    async with browse(run) as screen:
        assert screen.cursor.split()[-3:] == ["completed", "11.0k", "$0.036"]


async def test_an_unbound_key_does_nothing_and_is_offered_only_as_a_command(configure, browse, two):
    configure("[keys]\nsort = []\nmark = []\nquit = []\nbottom = []")
    async with browse(*two, keys="s q G", size=(160, 120)) as screen:
        assert "Sort by" not in screen.text
        assert "Bake" in screen.cursor
        assert "* rate  F group" in screen.lines[-1]
        assert "^c quit" in screen.lines[-1]
        await screen.press("d")
        assert "Mark two or more tasks with :mark" in screen.words
        await screen.press(":mark enter :bottom enter")
        assert "1 marked" in screen.lines[1]
        assert "Village" in screen.cursor
        await screen.press("?")
        assert ":sort Sort" in screen.words


async def test_a_tab_with_no_key_is_still_there_and_a_menu_still_answers(configure, browse):
    configure("[keys]\nopen = []\nback = []\ntab_2 = []")
    async with browse(fair(), keys=":open enter 2") as screen:
        assert "1 Task  Rounds  3 Votes" in screen.lines[1]
        assert screen.app.stack.top().front.tab == "task"
        await screen.press(":tab_2 enter * k enter")
        assert screen.app.stack.top().front.tab == "rounds"
        assert "Rated 5" in screen.words


@pytest.mark.parametrize("action", [a for a in KEYMAP.bindings if a != "commands"])
def test_any_action_can_be_unbound(configure, action):
    configure(f"[keys]\n{action} = []")
    assert read_config().keymap.key(action) == ("ctrl+c" if action == "quit" else f":{action}")


def test_a_file_that_gave_7_to_another_action_keeps_it(configure):
    configure('[keys]\nsort = "7"')
    keymap = read_config().keymap
    assert (keymap.key("sort"), keymap.key("tab_7"), keymap.key("tab_8")) == ("7", ":tab_7", "8")
