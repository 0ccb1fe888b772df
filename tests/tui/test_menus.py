"""Typing into menus."""

import pytest

from tests.builders import fair
from tests.experiments import experiment


@pytest.mark.parametrize("where", ["", "F", "enter 6"])
async def test_a_sort_menu_narrows_as_you_type(browse, where):
    async with browse(fair(), keys=where) as screen:
        await screen.press("s cost enter")
        assert "cost↓" in screen.text


async def test_a_name_may_begin_with_a_key_that_moves_sideways(browse):
    async with browse(fair(), keys="s label enter") as screen:
        assert "label↑" in screen.text


async def test_a_letter_that_is_no_choice_leaves_the_menu_open(browse):
    async with browse(fair(), keys="* bq") as screen:
        assert "“q” is not one of the choices" in screen.words
        await screen.press("4")
        assert "4/5" in screen.cursor
        assert not screen.app.store.is_blind


async def test_a_name_that_begins_so_comes_first_even_if_it_is_typed_before_the_menu(browse):
    async with browse(fair(), keys="c rati enter") as screen:
        assert "rating" in screen.lines[2]


async def test_esc_does_not_wait_for_a_menu(browse):
    async with browse(fair(), keys="F c escape enter") as screen:
        assert "1 Task" in screen.text


async def test_the_metric_menu_opens_on_the_current_metric(browse):
    async with browse(*experiment(), keys="E") as screen:
        await screen.press("M enter")
        assert "analysis.score by configuration" in screen.words


async def test_a_typed_filter_is_offered_as_the_metric(browse):
    async with browse(*experiment(), keys="E M") as screen:
        await screen.press("analysis.score>5")
        assert "This filter" in screen.words
        await screen.press("enter")
        assert "analysis.score>5 by configuration" in screen.words


async def test_a_typed_path_is_offered_though_the_menu_lacks_it(browse, monkeypatch):
    monkeypatch.setattr("slowtui.tui.screens.common.field_menu._SAMPLED_TASKS", 1)
    runs = experiment()
    runs[1].task["rare"] = 7
    async with browse(*runs, keys="E c") as screen:
        await screen.press("task.rare")
        assert "This stored path" in screen.words
        await screen.press("enter")
        assert "by task.rare" in screen.words
