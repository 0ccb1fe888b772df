"""A metric by two fields at once."""

import pytest

from tests.experiments import CORRECT, SCORE, debates, experiment, said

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
    assert "Left out 2 of 14 tasks: a prompt that another cell lacks (2)." in text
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
