"""Seeded attempts to break it. `EXAMPLES=500 make test` tries harder."""

import asyncio
import os
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.tui.app import SlowTui
from slowtui.tui.keys import KEYMAP
from tests.builders import Run, fair, write_folder
from tests.driver import drive
from tests.strategies import spoiled_runs

TOUR = [
    *("enter", "2 j ] d", "enter L", "escape 2 v", "v r m", "v", "escape 3", "v", "4", "v L"),
    *("escape", "5", "m tab G", "6", "v F s j enter", "y y", "!", "r", *["escape"] * 9),
    *("F F F", "ctrl+f a enter"),
]


def survives(cli, root, run):
    async def tour():
        async with drive(root, size=(130, 40)) as screen:
            for keys in TOUR:
                await screen.press(keys)
                assert not set(screen.text) & set("\x1b\x00\x9b\u202e\r\t")
            assert "search “a”" in screen.lines[0]

    for words in (["ls"], ["usage"], ["stats", "--by", "model"]):
        for form in ([], ["--json"], ["--csv"]):
            cli(words[0], root, *words[1:], *form)
    for words in (["show", run.id], ["diff", run.id, run.id], ["search", "a", "--raw"]):
        assert "\x1b" not in cli(words[0], root, *words[1:]).out
        cli(words[0], root, *words[1:], "--json")
    damaged = cli("check", root, code=None).code
    assert cli("export", root, run.id, "-o", root.parent / "out.md", code=None).code <= damaged
    cli("copy", root, root.parent / "copy", code=None)
    asyncio.run(tour())


def test_any_field_removed_nulled_retyped_or_refilled(cli, copied, tmp_path):
    @given(spoiled_runs())
    def attempt(run):
        survives(cli, write_folder(Path(tempfile.mkdtemp(dir=tmp_path)) / "runs", run), run)

    attempt()


def test_any_file_truncated(cli, copied, tmp_path):
    @given(st.integers(0, 7), st.floats(0, 0.99))
    def attempt(number, share):
        root = write_folder(Path(tempfile.mkdtemp(dir=tmp_path)) / "runs", run := fair())
        path = sorted(root.rglob("*.json"))[number]
        os.truncate(path, int(path.stat().st_size * share))
        cli("check", root, code=int(path.name != "index.json"))
        survives(cli, root, run)

    attempt()


@pytest.mark.parametrize("seed", range(int(os.environ.get("EXAMPLES", "30")) // 5))
async def test_random_keys_and_resizes_always_leave_a_way_back(folder, copied, monkeypatch, seed):
    monkeypatch.delattr(SlowTui, "do_quit")  # or the palette would offer it
    chance = random.Random(seed)
    damaged = fair("Damaged", day=2)
    damaged.proposals[3] = None
    root = folder(fair(day=3), damaged, Run("Empty", day=1), Run("Begun").propose(1, 0, "A"))
    keys = [key for key, action in KEYMAP.actions.items() if action not in ("quit", "suspend")]
    keys = [key for key in keys if key != "/"] + ["enter"] * 8 + ["/ a", "2", "d", "é"]
    async with drive(root) as screen:
        visited = set()
        for _ in range(60):
            # A path typed at random could lead anywhere, so saving is never confirmed.
            burst = " ".join(chance.choices(keys, k=chance.randint(1, 8)))
            await screen.press(burst.replace(" x", " x escape").removeprefix("x"))
            visited.add(type(screen.app.stack.top()))
            if chance.random() < 0.2:
                await screen.pilot.resize_terminal(chance.randint(10, 220), chance.randint(3, 60))
        await screen.pilot.resize_terminal(80, 24)
        for _ in range(4 * len(screen.app.stack) + 6):
            await screen.press("escape")
        assert len(visited) > 1
        assert "4 tasks" in screen.lines[0]
        assert "Enter open" in screen.lines[-1]
