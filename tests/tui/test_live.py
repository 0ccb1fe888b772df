"""Changes to the source appear by themselves, and move nothing."""

import shutil

from slowtui.store import Recorder
from slowtui.store.sources import follower
from tests.builders import O3, Run, fair, snapshot

ANSWER = {"steps": [{"step_id": "S1", "title": "Fresh step", "description": ""}]}


async def test_a_new_task_appears_without_moving_the_cursor_scroll_or_filter(browse, source):
    path = source(*(Run(f"Task {day}", day=day - 400) for day in range(40)))
    async with browse(path, keys="/ task enter G k k") as screen:
        rows = screen.lines[3:12]
        Recorder(path).start_task("Plan.", {}, name="Task 40")
        await screen.until("39 of 41")
        assert [row[:70] for row in screen.lines[3:12]] == [row[:70] for row in rows]
        assert "/task" in screen.text


async def test_the_open_task_grows_under_the_cursor(browse, source):
    run = Run().propose(1, 0, "A").propose(2, 0, "B").propose(2, 1, "B", "C")
    async with browse(path := source(run), keys="enter 2 j ] enter j") as screen:
        Recorder(path).task(run.id).add_proposal("planner_1", O3, 1, ANSWER)
        await screen.until(lambda: "no record" not in screen.text)
        assert "agent 2, round 1" in screen.text
        assert "2 of 2" in screen.text
        await screen.press("1")
        assert "round 1: 2 of 2 saved, last write under a minute ago" in screen.words


async def test_a_half_written_file_keeps_the_last_good_view(browse, folder):
    root = folder(run := fair())
    votes = root / run.id / "votes.json"
    whole = votes.read_text()
    async with browse(root, keys="enter 3") as screen:
        votes.write_text(whole[:99])
        await screen.until("! 2 problems")
        assert "Without posters" in screen.text
        votes.write_text(whole.replace("Without posters", "Lacking flyers"))
        await screen.until("Lacking flyers")
        assert "problem" not in screen.text


async def test_a_folder_whose_task_file_comes_later_is_noticed(browse, folder):
    root, late = folder(fair()), Run("Late")
    (root / late.id).mkdir()
    async with browse(root) as screen:
        folder(late, index=False)
        await screen.until("Late")


async def test_a_deleted_task_leaves_the_index_but_not_the_open_screen(browse, folder):
    root = folder(run := fair(day=1), Run("Other"))
    async with browse(root, keys="enter") as screen:
        shutil.rmtree(root / run.id)
        await screen.until("is no longer there")
        assert "Agent 2 won" in screen.text
        await screen.press("escape")
        assert "1 task" in screen.lines[0]


async def test_r_sweeps_every_task_at_once(browse, folder, monkeypatch):
    monkeypatch.setattr(follower, "POLL_SECONDS", 3600)
    runs = [Run(f"Task {day}", day=day) for day in range(150)]
    async with browse(root := folder(*runs), keys="/ status:fail enter") as screen:
        runs[40].task["status"] = "failed"
        folder(runs[40], index=False)
        before = snapshot(root)
        await screen.press("R")
        assert "Task 40" in screen.text
        assert snapshot(root) == before
