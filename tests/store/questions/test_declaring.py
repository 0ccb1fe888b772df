"""A question is one module and a line. Its command, its tab and its exports come from those."""

import json
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.output.blocks import Toned
from slowtui.store.questions import QUESTIONS
from slowtui.store.questions.figures import figure, name, tabulate
from slowtui.store.questions.groups import group_tasks
from slowtui.store.questions.question import BY, Answer, FieldOption, Question, QuestionView
from slowtui.tui.cli import main
from slowtui.tui.screens.experiment import screen
from tests.experiments import SCORE, experiment

SUMMED = FieldOption(
    name="field",
    help="What to add up.",
    title="Add up",
    key="metric",
    default=FIELDS["agents"],
    only_numbers=True,
    is_argument=True,
)


def totals(study):
    field = study.scope[SUMMED]
    figures = [
        name("group", "group", lambda group: group.name),
        figure("total", "total", lambda group: sum(map(field.value, group.tasks))),
    ]
    groups = group_tasks(study.summaries, study.scope[BY])
    grid = tabulate("Totals", figures, groups, lambda group: (group.name, group.tasks))
    return Answer([Toned(f"This adds up {field.name}.")], grid)


TOTAL = Question(
    title="How much in all?",
    help="Add a field up.",
    examples=["runs/ rounds"],
    options=[SUMMED, BY],
    views=[QuestionView("totals", "each group's total", totals)],
)


@pytest.fixture
def three_more(monkeypatch):
    """A seventh, an eighth and a ninth question, as if `QUESTIONS` named them."""
    names = ("seventh", "eighth", "total")
    for each in names:
        module = SimpleNamespace(QUESTION=TOTAL)
        monkeypatch.setitem(sys.modules, f"slowtui.store.questions.{each}", module)
    monkeypatch.setattr(main, "_COMMANDS", (*main._COMMANDS, *names))
    for user in (main, screen):
        monkeypatch.setattr(user, "QUESTIONS", (*QUESTIONS[:6], *names))


def test_a_declaration_gives_a_command_with_its_help_and_exports(three_more, cli, folder, tmp_path):
    root = folder(*experiment())
    assert "slowtui total runs/ rounds" in cli("total", "--help").out
    assert cli("total", root, "analyses", "--csv").out == "group,total\nshort,7\nlong,5\n"
    cli("total", root, "analyses", "-o", tmp_path / "total.md")
    assert "This adds up analyses." in (tmp_path / "total.md").read_text()


async def test_a_declaration_gives_a_tab_with_keys_for_its_options(three_more, browse, copied, cli):
    async with browse(*experiment(), keys="E 9") as tui:
        assert "M field  c by" in tui.lines[-1]
        await tui.press("M")
        await tui.press("analyses enter")
        assert "This adds up analyses." in tui.words
        await tui.press("y l")
        await tui.press("y j")
        await tui.press("enter")
        assert "7 tasks" in tui.words
    command, rows = copied
    assert json.loads(rows)[0] == {"group": "short", "total": 7}
    assert cli(*shlex.split(command)[1:], "--json").json == json.loads(rows)


def test_a_command_prints_one_view_and_a_report_holds_them_all(cli, folder, tmp_path):
    root = folder(*experiment())
    printed = cli("compare", root, *SCORE)
    assert "Gap from the baseline" in printed.out
    assert "Wedding" not in printed.out
    assert "There is more: --view prompts, --view cost." in printed.err
    assert "Wedding" in cli("compare", root, *SCORE, "--view", "prompts").out
    cli("compare", root, *SCORE, "-o", tmp_path / "all.md")
    assert "Wedding" in (tmp_path / "all.md").read_text()


def test_stats_loads_neither_scipy_nor_another_question(folder):
    program = (
        "import sys; from slowtui.tui.cli.main import slowtui;"
        "slowtui(['stats', sys.argv[1]], standalone_mode=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, folder(*experiment())]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert [each for each in QUESTIONS if f"slowtui.store.questions.{each}" in loaded] == ["stats"]
    assert "scipy" not in loaded
