"""`--bom`, without which Excel misreads UTF-8."""

import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from slowtui.tui.cli.main import slowtui
from tests.builders import fair
from tests.experiments import experiment

CONTEXT = click.Context(slowtui)
WITH_CSV = [
    name
    for name in slowtui.list_commands(CONTEXT)
    if any("--csv" in param.opts for param in slowtui.get_command(CONTEXT, name).params)
]


@pytest.mark.parametrize("command", WITH_CSV)
def test_bom_puts_the_mark_before_the_same_csv(cli, folder, command):
    words = [command, folder(*experiment()), "--csv"]
    needs = {"compare": ["--metric", "cost"], "search": ["plan"], "agreement": ["cost", "tokens"]}
    words += needs.get(command, [])
    assert cli(*words, "--bom").out == "\ufeff" + cli(*words).out


def test_a_marked_file_is_utf_8_whatever_the_locale(folder):
    words = [Path(sys.executable).with_name("slowtui"), "ls", folder(fair("Größe 日本"))]
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    data = subprocess.check_output([*words, "--csv", "--bom"], env=environment)
    assert data.startswith(b"\xef\xbb\xbf")
    assert "Größe 日本" in data.decode()


def test_bom_marks_an_output_file_and_is_refused_for_anything_but_csv(cli, folder):
    runs = folder(fair())
    cli("rounds", runs, "-o", "rounds.csv", "--bom")
    assert Path("rounds.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "--bom needs --csv" in cli("ls", runs, "--json", "--bom", code=2).err


async def test_the_browser_exports_a_table_for_excel(browse):
    async with browse(*experiment(), keys="E x e enter"):
        assert Path("slowtui-compare-analysis.score.csv").read_bytes().startswith(b"\xef\xbb\xbf")
