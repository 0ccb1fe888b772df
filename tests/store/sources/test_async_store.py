"""The store as an async program sees it."""

import asyncio
import inspect
import threading

import pytest

from slowtui.store import NotFoundError, StoreError, open_store
from slowtui.store.backends.source import Source
from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.blind_store import BlindStore
from slowtui.store.sources.open_source import OpenSource
from slowtui.store.sources.store import Store
from tests.builders import fair


async def test_a_program_lists_tasks_reads_one_and_asks_sql(source, cli):
    place = source(fair("Shed"), fair("Barn", label="other", day=1))
    async with open_store(place) as store:
        assert await store.tasks() == cli("ls", place, "--json").json
        [task] = await store.tasks(filter="label:other")
        run = await store.run(task["task_id"][:8])
        assert run.prompt.statement == "Plan it: Barn."
        assert [step.title for step in run.winner.steps][-1] == "Hire a band"
        assert await store.query("SELECT count(*) AS n FROM votes") == [{"n": 6}]
        with pytest.raises(NotFoundError):
            await store.run("nothing")


async def test_a_source_that_cannot_be_read_is_an_error_and_not_a_shorter_list(folder, tmp_path):
    async with open_store([folder(fair()), tmp_path / "gone"]) as store:
        with pytest.raises(StoreError, match="gone"):
            await store.tasks()


async def test_the_loop_goes_on_while_a_source_is_slow(folder, monkeypatch):
    asked, answer, keys = threading.Event(), threading.Event(), OpenSource.keys

    def slow_keys(opened):
        asked.set()
        assert answer.wait(10), "the event loop was blocked"
        return keys(opened)

    monkeypatch.setattr(OpenSource, "keys", slow_keys)
    async with open_store(folder(fair())) as store:
        listing = asyncio.create_task(store.tasks())
        while not (asked.is_set() or listing.done()):
            await asyncio.sleep(0.001)
        answer.set()
        assert len(await listing) == 1


@pytest.mark.parametrize(
    "name", [name for name in vars(AsyncStore) if name[0] != "_" and name not in vars(BlindStore)]
)
async def test_the_blind_view_refuses_all_that_it_does_not_blind(folder, name):
    method = getattr(BlindStore(Store([Source.at(folder(fair()))])), name)
    required = [
        p
        for p in inspect.signature(method).parameters.values()
        if p.name in ("work", "sql", "task_id")
    ]

    async def use():
        await method(*["x"] * len(required))

    with pytest.raises(StoreError, match="blind mode hides"):
        await use()
