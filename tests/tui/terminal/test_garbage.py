"""Garbage is collected between keys."""

import asyncio
import gc
import weakref

import pytest

from slowtui.tui.terminal import garbage


class Screen:
    def __init__(self):
        self.cycle = self


@pytest.fixture
def collector(monkeypatch):
    monkeypatch.setattr(garbage, "_QUICK_SECONDS", -1)
    monkeypatch.setattr(garbage, "_REST_FACTOR", 0)
    thresholds = gc.get_threshold()
    yield garbage.Collector()
    gc.unfreeze()
    gc.set_threshold(*thresholds)


async def pause(collector, *, is_lasting):
    gc.collect(1)
    gc.collect(1)
    collector.after_a_frame(is_lasting=is_lasting)
    await asyncio.sleep(0.05)


@pytest.mark.parametrize("is_lasting", [False, True])
async def test_a_closed_screen_is_freed_unless_it_was_to_last(collector, is_lasting):
    screen = Screen()
    left = weakref.ref(screen)
    await pause(collector, is_lasting=is_lasting)
    del screen
    await pause(collector, is_lasting=False)
    assert (left() is not None) == is_lasting
    collector.thaw()
    await pause(collector, is_lasting=False)
    assert left() is None
