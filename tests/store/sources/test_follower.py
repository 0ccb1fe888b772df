"""One source's summaries, kept current with no screen in between."""

import asyncio
import shutil
from contextlib import asynccontextmanager

from slowtui.store.backends.source import Source
from slowtui.store.sources.follower import Follower
from slowtui.store.sources.store import Store
from tests.builders import Run, fair

PATIENCE = 15  # seconds


class Following:
    """Waits as a screen does: it looks again only when the follower says that something changed."""

    def __init__(self, place):
        self._changed = asyncio.Event()
        self.follower = Follower(Store([Source.at(place)]).sources[0], self._changed.set)

    @property
    def tasks(self):
        return {task.prompt_name: task for task in self.follower.summaries.values()}

    async def until(self, holds):
        async with asyncio.timeout(PATIENCE):
            while not holds():
                await self._changed.wait()
                self._changed.clear()


@asynccontextmanager
async def following(place):
    live = Following(place)
    running = asyncio.create_task(live.follower.run())
    try:
        await live.until(lambda: live.follower.listed and not live.follower.unfilled)
        yield live
    finally:
        running.cancel()


async def test_a_folders_tasks_are_all_filled_in_unasked(folder):
    async with following(folder(fair("Shed"), fair("Barn"))) as live:
        assert [task.totals.tokens for task in live.tasks.values()] == [11_000, 11_000]


async def test_a_server_is_asked_for_the_watched_tasks_until_more_is_wanted(filled):
    async with following(filled(fair("Shed"), fair("Barn"))) as live:
        live.follower.watch("a screen", [live.tasks["Shed"].key])
        await live.until(lambda: live.tasks["Shed"].totals.tokens == 11_000)
        assert live.tasks["Barn"].totals.tokens is None
        live.follower.want(frozenset({"tasks"}))
        await live.until(lambda: live.tasks["Barn"].totals.tokens == 11_000)


async def test_a_new_task_arrives(source):
    async with following(source(fair("Shed"))) as live:
        source(fair("Shed"), fair("Barn"))
        await live.until(lambda: live.tasks.keys() == {"Shed", "Barn"})


async def test_a_running_task_is_followed_to_its_end(folder):
    running = Run("Shed")
    async with following(folder(running)) as live:
        assert live.tasks["Shed"].state == "unfinished"
        folder(fair("Shed"))
        await live.until(lambda: live.tasks["Shed"].state == "complete")
        assert live.tasks["Shed"].rounds == 3


async def test_a_deleted_task_leaves(folder):
    barn = fair("Barn")
    async with following(root := folder(fair("Shed"), barn)) as live:
        shutil.rmtree(root / barn.id)
        await live.until(lambda: live.tasks.keys() == {"Shed"})


async def test_a_half_written_file_leaves_the_last_good_row(folder):
    shed = fair("Shed")
    async with following(root := folder(shed)) as live:
        (root / shed.id / "proposals.json").write_text("[{")
        await live.until(lambda: live.tasks["Shed"].torn)
        assert (live.tasks["Shed"].rounds, live.tasks["Shed"].totals.tokens) == (3, 11_000)


async def test_what_is_loaded_stays_while_the_source_is_away(folder, tmp_path):
    async with following(root := folder(fair("Shed"))) as live:
        root.rename(tmp_path / "away")
        await live.until(lambda: live.follower.source.error)
        assert live.tasks.keys() == {"Shed"}
        (tmp_path / "away").rename(root)
        await live.until(lambda: live.follower.source.error is None)
