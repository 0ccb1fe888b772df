"""The prompt's history, text that is typed ahead, and other keyboard layouts."""

import threading

import pytest
from textual import events

from slowtui.store.sources.store import Store
from tests.builders import Run, fair


@pytest.fixture
def two():
    return fair(), Run("Bake sale", "solo", day=1).propose(1, 0, "Bake cakes")


@pytest.fixture
def loading(monkeypatch):
    """No task is read until this is set."""
    may_go_on, examine = threading.Event(), Store.examine
    monkeypatch.setattr(Store, "examine", lambda *a, **k: may_go_on.wait() and examine(*a, **k))
    may_go_on.set()
    yield may_go_on
    may_go_on.set()


async def test_up_recalls_earlier_filters_and_down_comes_back_to_what_was_typed(browse, two):
    async with browse(*two, keys="/ village enter escape / bake enter escape") as screen:
        for keys, shown in [("/ sol up", "bake"), ("up up", "village"), ("down down", "sol")]:
            await screen.press(keys)
            assert f"/{shown} " in screen.lines[1]


async def test_down_goes_into_the_list_and_then_up_moves_there_too(browse, two):
    async with browse(*two, keys="/ village enter escape g / a down") as screen:
        assert "Village" in screen.cursor
        await screen.press("up")
        assert "Bake" in screen.cursor


async def test_a_search_recalls_phrases_and_not_filters_and_none_reaches_the_disk(
    browse, two, tmp_path
):
    async with browse(*two, keys="ctrl+f zeppelin enter") as screen:
        await screen.press("escape / village enter ctrl+f up enter")
        assert "zeppelin" in screen.lines[0]
    assert not any(b"zeppelin" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


async def test_blind_mode_forgets_the_earlier_filters(browse, two):
    async with browse(*two, keys="/ bake enter escape / up") as screen:
        assert "/bake" in screen.lines[1]
        await screen.press("escape b / up")
        assert "/bake" not in screen.lines[1]
        assert "of 2 " in screen.lines[1]


async def test_a_paste_and_a_correction_typed_ahead_of_a_loading_task_arrive(browse, loading):
    async with browse(fair()) as screen:
        loading.clear()
        screen.send("enter / q backspace")
        screen.app.post_message(events.Paste("quiet words"))
        screen.send("alt+q enter")
        await screen.until("Reading…")
        loading.set()
        await screen.until("“quiet words” is not on this screen")


async def test_a_paste_outside_the_prompt_is_not_taken_as_keys(browse):
    async with browse(fair()) as screen:
        screen.app.post_message(events.Paste("q"))
        await screen.until("There is nowhere to paste")


@pytest.mark.parametrize("letter", ["о", "ξ", "ח"])
async def test_the_key_in_the_place_of_j_moves_down_on_another_layout(browse, two, letter):
    async with browse(*two, keys=letter) as screen:
        assert "Village" in screen.cursor
        await screen.press(f"/ {letter}")
        assert f"/{letter}" in screen.lines[1]


async def test_a_menus_letters_work_on_another_layout(browse, copied):
    async with browse(run := fair(), keys="нш"):
        assert copied == [run.id]


async def test_a_letter_of_an_unknown_layout_gets_a_message(browse):
    async with browse(fair(), keys="ت") as screen:
        assert "Try a Latin keyboard layout" in screen.text


async def test_the_input_line_takes_one_row_and_leaves_the_rest_to_the_panes(browse):
    async with browse(fair(), keys="/ vil") as screen:
        window = screen.app.screen
        assert tuple(window.input_line.region) == (0, 23, 80, 1)
        assert screen.lines[-1] == " Filter"
        assert "Tasks" in screen.lines[1]
