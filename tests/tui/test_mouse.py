"""Clicks, the wheel and dragging."""

import pytest

from tests.builders import Run, fair
from tests.experiments import experiment


@pytest.fixture
def two():
    return fair(), Run("Bake sale", "solo", day=1).propose(1, 0, "Bake cakes")


def with_prompt(text):
    run = fair()
    run.proposals[0]["raw_llm_prompt_text"] = text
    return run


async def test_a_click_selects_a_second_opens_and_a_tab_takes_one_too(browse, two):
    async with browse(*two) as screen:
        await screen.click("Village")
        assert "Village" in screen.cursor
        await screen.click("Bake sale")
        await screen.click("Village", times=2)
        await screen.click("Votes", row=1)
        assert "Agent 2 won 2–1" in screen.words


async def test_a_header_sorts_the_index_and_a_double_click_reverses_without_opening(browse, two):
    async with browse(*two) as screen:
        await screen.click("cost", row=2)
        assert "cost↓" in screen.lines[2]
        assert "Village" in screen.lines[3]
        await screen.click("prompt", row=2, times=2)
        assert "prompt↓" in screen.lines[2]


async def test_a_header_sorts_the_groups(browse, two):
    async with browse(*two, keys="F") as screen:
        await screen.click("done", row=5)
        assert "pair" in screen.lines[6]
        await screen.click("done↓", row=5)
        assert "solo" in screen.lines[6]
        await screen.click("configuration", row=5)
        assert "pair" in screen.lines[6]


async def test_a_header_sorts_an_experiments_table(browse):
    async with browse(*experiment(), keys="E v") as screen:
        row = screen.place("▌")[1] - 1
        await screen.click("A", row)
        assert "Wedding" in screen.cursor
        await screen.click("A↓", row)
        assert "Picnic" in screen.cursor


async def test_a_header_sorts_the_calls(browse):
    async with browse(fair(), keys="enter 6", size=(120, 40)) as screen:
        assert screen.app.stack.top().front.tab == "calls"
        assert "cost↓" not in screen.text
        await screen.click("cost", screen.place("▌")[1] - 1)
        assert "cost↓" in screen.text


async def test_a_breadcrumb_leads_back_to_what_it_names(browse):
    async with browse(fair(), keys="enter 2 r", size=(140, 30)) as screen:
        await screen.click("raw", row=0)
        assert "raw" in screen.lines[0]
        await screen.click("Village fair", row=0)
        assert "2 Rounds" in screen.lines[1]
        await screen.press("r")
        await screen.click("runs", row=0)
        assert "1 task" in screen.lines[0]


async def test_a_hint_does_what_its_key_does_and_so_do_a_menus(browse, two):
    async with browse(*two) as screen:
        await screen.click("sort", row=-1)
        assert "Sort by" in screen.text
        await screen.click("cancel", row=-1)
        assert "Sort by" not in screen.text
        await screen.click("sort", row=-1)
        await screen.click("prompt", screen.place("again to reverse")[1] + 2)
        assert "prompt↑" in screen.text
        await screen.click("filter", row=-1)
        await screen.press("village enter")
        assert "1 of 1 " in screen.text


async def test_each_key_of_a_pair_in_a_hint_takes_its_own_click(browse):
    async with browse(fair(), keys="enter 2", size=(140, 30)) as screen:
        first = screen.text
        await screen.click("]", row=-1)
        assert screen.text != first
        await screen.click("[", row=-1)
        assert screen.text == first


async def test_the_wheel_scrolls_the_pane_under_it_and_leaves_the_keys_where_they_were(browse):
    run = with_prompt("".join(f"asked {n}\n" for n in range(99)))
    run.proposals[0]["raw_llm_response_text"] = "".join(f"said {n}\n" for n in range(99))
    async with browse(run, keys="enter 2 r", size=(140, 30)) as screen:
        await screen.wheel(screen.place("said 0"), 2)
        await screen.press("j")
        assert screen.place("asked 1")[1] == screen.place("said 6")[1] == 2


async def test_the_wheel_scrolls_a_list_at_once_and_the_cursor_keeps_its_task(browse):
    runs = [Run(f"Task {n:02}", day=-n) for n in range(40)]
    async with browse(*runs, keys="j j j j") as screen:
        await screen.wheel((20, 4), 1)
        assert "Task 03" in screen.lines[3]
        assert "Task 04" in screen.cursor


@pytest.mark.parametrize("size", [(80, 24), (140, 30)])
async def test_dragging_copies_a_panes_text_without_its_frame_or_neighbour(browse, copied, size):
    run = with_prompt("first line\n  日本語 second\nthird line\n" + "more\n" * 99)
    async with browse(run, keys="enter 2 r", size=size) as screen:
        await screen.drag(screen.place("line", row=2), screen.place("d line"))
        assert "Sent the selection" in screen.words
        x, y = screen.place("本")
        await screen.drag((size[0] - 1, y), (x + 1, y))
        await screen.drag((x + 1, y), (size[0] - 1, y))
        await screen.drag((x + 1, y), (0, 0))
    assert copied[0] == "line\n  日本語 second\nthird"
    assert copied[-2:] == ["本語 second", "first line\n  日本"]


async def test_dragging_over_rows_leaves_out_the_cursor_and_does_not_move_it(browse, copied, two):
    async with browse(*two) as screen:
        await screen.drag((0, 3), (79, 4))
        assert "Bake sale" in screen.cursor
        assert copied == ["\n".join(line[1:] for line in screen.lines[3:5])]


async def test_dragging_leaves_out_the_bar_beside_a_justification(browse, copied):
    async with browse(fair(), keys="enter 3 v") as screen:
        x, y = screen.place("▎")
        await screen.drag((x, y), (79, y + 1))
        assert copied == ["\n".join(row[x + 2 :].rstrip(" ┃") for row in screen.lines[y : y + 2])]
