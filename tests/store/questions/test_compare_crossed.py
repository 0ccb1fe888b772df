"""A metric by two fields at once."""

import json
import shlex

import pytest

from tests.experiments import CORRECT, SCORE, SCORES, debates, experiment, failed, said
from tests.other_councils import save
from tests.store.questions.test_behaviour import sums

BOTH = (*CORRECT, "--by", "config.kind", "--by", "agents")


@pytest.fixture
def study(tmp_path):
    debates(tmp_path, agents=1, oak_1=[1, 0, 0, 0], elm_1=[1, 1, 0, 0, 1, 1])
    path = debates(tmp_path, agents=3, oak_3=[1, 1, 1, 0])
    (tmp_path / "names.toml").write_text('file = "{kind}_*.json"')
    return path, "--mapping", tmp_path / "names.toml"


def test_each_cell_is_of_the_prompts_that_all_have(cli, study):
    rows = cli("compare", *study, *BOTH, "--json").json
    assert [(row["row"], row["column"], row["prompts"], row["mean"]) for row in rows] == [
        ("elm", "1", 4, 0.5),
        ("oak", "1", 4, 0.25),
        ("oak", "3", 4, 0.75),
    ]
    text = said(cli, *study, *BOTH)
    assert "Every figure is of the same 4 prompts." in text
    assert "Holding the cells to the same prompts leaves out 2 tasks." in text
    assert "agents=1 agents=3 elm 50% (15% to 85%) – oak 25% (5% to 70%) 75% (30% to 95%)" in text


def test_cells_that_no_prompt_links_keep_their_own(cli, folder):
    words = folder(*experiment()), *SCORE, "--by", "prompt", "--by", "label"
    assert [row["mean"] for row in cli("compare", *words, "--json").json][:2] == [6, 5]
    assert "4 separate sets of prompts" in said(cli, *words)


def test_linked_cells_with_no_prompt_in_all_get_no_figures(cli, folder):
    scores = {"a": {"Fair": [1]}, "b": {"Fair": [2], "Gala": [3]}, "c": {"Gala": [4]}}
    words = folder(*experiment(scores)), *SCORE, "--by", "label", "--by", "agents"
    assert [row["mean"] for row in cli("compare", *words, "--json").json] == [None] * 3
    assert "no prompt in common" in said(cli, *words)


def test_a_cell_that_pools_configurations_says_so(cli, folder):
    text = said(cli, folder(*experiment()), *SCORE, "--by", "model", "--by", "agents")
    assert "Tasks that differ in configuration count as repeats." in text


@pytest.mark.parametrize("more", [("--by", "rounds"), ("--baseline", "oak")])
def test_what_such_a_table_cannot_take_is_refused(cli, study, more):
    assert more[0] in cli("compare", *study, *BOTH, *more, code=2).err


def test_its_chart_has_each_cells_interval(cli, study, tmp_path):
    cli("compare", *study, *BOTH, "-o", "cells.svg")
    assert (tmp_path / "cells.svg").read_text().count('<line class="span"') == 3


@pytest.mark.parametrize("question", [("rounds", "--view", "gain"), ("rounds",), ("stats",)])
def test_in_other_questions_each_pair_of_values_is_a_group(cli, tmp_path, question):
    for name, agents in {"oak_1": 1, "oak_3": 3, "elm_1": 1}.items():
        save(tmp_path / f"runs/{name}.json", sums([(9, 18)] * agents))
    (tmp_path / "names.toml").write_text('file = "{kind}_*.json"')
    words = *question, tmp_path / "runs", "--mapping", tmp_path / "names.toml", *BOTH[-4:]
    groups = [row["group"] for row in cli(*words, "--json").json]
    assert list(dict.fromkeys(groups)) == [
        f"config.kind={kind} × agents={n}" for kind, n in (("elm", 1), ("oak", 1), ("oak", 3))
    ]


async def test_the_screen_takes_a_second_field_and_leads_to_a_cells_tasks(browse, cli, copied):
    async with browse(*experiment(), keys="E c") as tui:
        await tui.press("second enter")
        await tui.press("prompt enter")
        assert "by configuration × prompt" in tui.words
        await tui.press("B")
        assert "there is no baseline" in tui.words
        await tui.press("y l")
        await tui.press("y j")
        await tui.press("tab enter")
        assert "long × Fair" in tui.words
        assert "Gala" not in tui.words
    command, rows = copied
    assert cli(*shlex.split(command)[1:], "--json").json == json.loads(rows) != []


def test_a_cell_that_lacks_many_prompts_is_set_apart_and_limits_no_other(cli, study, tmp_path):
    debates(tmp_path, agents=3, elm_3=[1])
    rows = cli("compare", *study, *BOTH, "--json").json
    assert [(row["group"], row["prompts"], row["mean"]) for row in rows] == [
        ("elm × 1", 4, 0.5),
        ("elm × 3", 0, None),
        ("oak × 1", 4, 0.25),
        ("oak × 3", 4, 0.75),
    ]
    text = said(cli, *study, *BOTH)
    assert "Set apart, with no figure: elm × agents=3 (1 of 4 prompts)." in text
    assert "limited by oak × agents=1 (4 of 6 prompts) and oak × agents=3 (4 of 6" in text
    assert "elm 50% (15% to 85%) set apart" in text


def test_a_small_group_does_not_limit_the_costs_of_the_others(cli, folder):
    words = folder(*experiment(SCORES | {"trial": {"Picnic": [9]}})), *SCORE, "--view", "cost"
    means = {row["group"]: row["mean"] for row in cli("compare", *words, "--json").json}
    assert means == {"long": 6.25, "short": 5.25, "trial": None}
    assert "Set apart, with no figure: trial (1 of 4 prompts)." in said(cli, *words)


@pytest.mark.parametrize("question", [("compare", *CORRECT), ("rounds",), ("stats",)])
@pytest.mark.parametrize("second", [(), ("--by", "agents")])
def test_a_grouping_that_no_task_has_is_said_first_with_its_remedy(cli, study, question, second):
    text = " ".join(cli(*question, study[0], "--by", "model", *second).out.split())
    assert text.startswith("None of these tasks has a value for model. If the files are named")
    assert "--join" in text
    assert "in common" not in text


def test_a_rate_has_its_plain_count_beside_the_mean_of_its_prompts(cli, folder):
    words = folder(*experiment()), "--metric", "analysis.score>=6", "--filter", "label:short"
    [row] = cli("compare", *words, "--json").json
    assert (row["yes"], row["tasks"], row["mean"]) == (3, 7, 0.625)
    text = said(cli, *words)
    assert "yes/tasks failed prompts prompts' mean" in text
    assert "short 3/7 0 4 62%" in text


@pytest.mark.parametrize("by", ["voters", "council"])
def test_stats_keeps_a_task_that_broke_off_with_its_configuration(cli, folder, by):
    runs = folder(*experiment(), failed("Fair", "long"))
    [row] = cli("stats", runs, "--by", by, "--json").json
    assert (row["tasks"], row["completed"]) == (13, 12)
