import time

import pytest

from slowtui.store.backends.source import Source
from slowtui.store.sources.store import Store
from slowtui.tui.app import SlowTui
from slowtui.tui.keys import KEYMAP
from tests.builders import LOCAL, Run, fair
from tests.driver import Driver, drive


@pytest.fixture
def three():
    unpriced = Run("Moon base", "local", "failed", day=2).propose(1, 0, "Dig", llm=LOCAL)
    return fair(), Run("Bake sale", "solo", day=1).propose(1, 0, "Bake cakes"), unpriced


def order(screen):
    return [
        name for line in screen.lines[3:6] for name in ("Village", "Bake", "Moon") if name in line
    ]


async def test_the_index_shows_every_column_when_there_is_room(browse):
    async with browse(fair(), size=(160, 45)) as screen:
        assert screen.cursor.split()[1:] == [
            "completed",
            "2026-01-15",
            "09:00",
            "Village",
            "fair",
            "pair",
            "claude-sonnet-4-5,",
            "o3",
            "2×3",
            "3v",
            "agent",
            "2",
            "1",
            "11.0k",
            "$0.036",
            "1m20s",
            "│",
        ]
        assert "The council agreed early." in screen.text


async def test_v_brings_forward_the_columns_that_did_not_fit(browse):
    async with browse(fair()) as screen:
        assert "claude-so" not in screen.cursor
        await screen.press("v")
        assert "claude-so" in screen.cursor


async def test_times_are_local_and_the_zone_is_named(browse, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    naive = Run("Older")
    naive.task["created_at"] = "2026-01-14 12:00:00"
    async with browse(fair(), naive) as screen:
        for text in ("created (JST)", "2026-01-15 18:00", "2026-01-14 12:00*"):
            assert text in screen.text


async def test_sorting_is_by_value_with_unknown_last_either_way(browse, three):
    async with browse(*three) as screen:
        assert order(screen) == ["Moon", "Bake", "Village"]
        await screen.press("s G k k enter")
        assert order(screen) == ["Village", "Bake", "Moon"]
        await screen.press("s enter")
        assert order(screen) == ["Bake", "Village", "Moon"]


async def test_the_filter_narrows_as_you_type_and_esc_clears_it(browse, three):
    async with browse(*three, keys="/ bak") as screen:
        assert "1 of 1 " in screen.text
        await screen.press("enter enter")
        assert "Bake sale › solo" in screen.lines[0]
        await screen.press("escape escape escape escape")
        assert "2 of 3 " in screen.text


async def test_an_unknown_filter_key_gets_a_message_and_hides_nothing(browse, three):
    async with browse(*three, keys="/ colour:red enter") as screen:
        assert "Unknown key “colour”" in screen.text
        assert len(order(screen)) == 3


async def test_an_empty_folder_says_so(browse, folder):
    async with browse(folder(), keys="enter y d F escape !") as screen:
        assert "No problems." in screen.text
        await screen.press("escape")
        assert "No tasks in runs yet." in screen.text


async def test_two_marked_tasks_are_compared(browse):
    async with browse(
        fair(), fair(label="other", day=1), keys="space j space d", size=(120, 40)
    ) as screen:
        assert "configuration.label other pair" in screen.words
        assert "same (estimated)" in screen.text


async def test_a_group_lists_its_tasks(browse, three):
    async with browse(*three, keys="F F F") as screen:
        assert screen.cursor.split()[:5] == ["▌claude-sonnet-4-5", "2", "50%", "0/1", "1"]
        await screen.press("enter")
        assert "1 of 2 " in screen.text
        assert "Moon" not in screen.text


async def test_a_search_lands_on_the_hit_and_esc_returns(browse, three):
    async with browse(*three, keys="ctrl+f LEMON enter") as screen:
        assert "2 hits" in screen.text
        await screen.press("j enter")
        assert "agent 1, round 0" in screen.text
        assert any(
            "▌" in line and "3 Bake cakes" in " ".join(line.split()) for line in screen.lines
        )
        await screen.press("escape escape escape")
        assert "2 of 2 " in screen.text


async def test_a_raw_search_lands_in_the_exchange(browse):
    async with browse(fair(), keys="ctrl+f café enter") as screen:
        assert "Nothing found." in screen.text
        await screen.press("v")
        await screen.press("enter")
        assert "━━ Response" in screen.text


async def test_esc_stops_a_search_and_keeps_its_hits(browse):
    async with browse(*(fair(day=day) for day in range(150))) as screen:
        screen.send("ctrl+f hall enter")
        await screen.until("agent 1, round 0")
        await screen.press("escape")
        assert "stopped at" in screen.lines[0]
        assert "agent 1, round 0" in screen.text


async def test_the_palette_runs_a_command_by_name(browse):
    async with browse(fair()) as screen:
        assert screen.app.current_theme.dark
        await screen.press(": theme enter")
        assert not screen.app.current_theme.dark


async def test_help_lists_every_key(browse):
    async with browse(fair(), keys="?", size=(200, 120)) as screen:
        for key in KEYMAP.bindings.values():
            listed = "1-9 A tab" if key.action.startswith("tab_") else f"{key.shown} {key.help}"
            assert listed in screen.words


async def test_help_and_commands_name_the_tabs_of_the_screen_and_no_others(browse):
    async with browse(fair(), keys="enter 8", size=(100, 120)) as screen:
        assert "8 does nothing here" in screen.words
        await screen.press("?")
        assert "5 Analysis tab 6 Calls tab" in screen.words
        assert "Tab 8" not in screen.words
        await screen.press("escape :votes enter")
        assert screen.app.stack.top().front.tab == "votes"


async def test_the_demo_says_that_it_is_illustrative():
    async with drive(None) as screen:
        assert "illustrative" in screen.lines[0]
        assert "round 2: 2 of 3 saved, last write 4 min ago" in screen.text


async def test_enter_waits_for_a_filtered_task_that_is_not_listed_yet(folder):
    root = folder(Run("Needle"), *(Run(f"Hay {day}", day=day) for day in range(1, 300)))
    app = SlowTui(Store([Source.at(root)]))
    async with app.run_test() as pilot:
        screen = Driver(app, pilot)
        screen.send("/ needle enter enter")
        await screen.until("1 Task")
        assert "Needle" in screen.lines[0]


@pytest.mark.parametrize("where", ["", "enter 6"])
async def test_right_and_left_scroll_the_columns_that_do_not_fit(browse, where):
    async with browse(fair(), keys=where) as screen:
        before = screen.text
        assert "more columns →" in before
        await screen.press("l l l l")
        assert "more columns →" not in screen.text
        assert "← " in screen.text
        await screen.press("h h h h")
        assert screen.text == before


async def test_a_rating_leaves_room_for_the_cost(browse):
    run = fair("A village fair with a rather long name", "frontier-3agents-4rounds-t0.7")
    async with browse(run, keys="* 4", size=(76, 24)) as screen:
        assert screen.cursor.split()[-2:] == ["4/5", "$0.036"]


async def test_a_failure_is_listed_as_one_with_its_cause(browse):
    run = Run("Migrate billing from MySQL to PostgreSQL", status="failed")
    run.task["error"] = "openai.RateLimitError: 429 Too Many"
    async with browse(run, keys="!") as screen:
        assert "✗ failed" in screen.cursor
        assert run.task["error"] in screen.cursor
        assert "only odd" not in screen.words


async def test_a_long_list_follows_its_source_from_a_thread(folder, three, monkeypatch):
    monkeypatch.setattr("slowtui.tui.screens.index.rows._SURVEYED_AT_ONCE", 0)
    async with drive(folder(*three[:2]), keys="j * 4", size=(120, 30)) as screen:
        assert "1 rated" in screen.lines[0]
        folder(three[2])
        await screen.until("3 tasks")
        await screen.press("c steps enter")
        assert "4/5" in screen.cursor
        assert "steps" in screen.lines[2]
