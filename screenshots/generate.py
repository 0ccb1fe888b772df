"""Redraws the pictures in this folder from the demo. `make screenshots` runs it."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from screenshots.drawing import picture, with_few_colours
from screenshots.tour import animate
from tests.driver import drive

SIZE = (140, 32)
SCREENS = {
    "index": "j",
    "task": "j enter",
    "rounds": "j enter 2 j ] ] enter j j j j j",
    "diff": "j enter 2 j ] ] d enter j j j j j j j",
    "overlap": "j enter 2 v",
    "votes": "j enter 3",
    "plan": "j enter 4 j j",
    "lineage": "j enter 4 j j j j j j L j j",
    "analysis": "j enter 5",
    "calls": "j enter 6 v",
    "raw": "j enter 2 j ] r f m G",
    "compare": "j space / database space budget enter d",
    "stats": "F F F",
    "search": "ctrl+f rollback enter",
    "experiment-compare": "E",
    "experiment-rounds": "E 2",
    "experiment-bias": "E 3",
    "experiment-models": "E 4",
    "experiment-stability": "E 5",
    "experiment-outlier": "/ has:outlier enter d z",
    "help": "?",
    "light": "T j enter 2 ] enter j j",
}


async def main():
    folder = Path(__file__).parent
    for name, keys in SCREENS.items():
        async with drive(None, keys, SIZE) as screen:
            with_few_colours(picture(screen.app)).save(folder / f"{name}.png", optimize=True)
    await animate(folder / "tour.gif")


with tempfile.TemporaryDirectory() as empty:
    # Neither the developer's zone nor their settings and reviews may show.
    os.environ |= {"TZ": "UTC", "XDG_CONFIG_HOME": empty, "XDG_DATA_HOME": empty}
    os.environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    asyncio.run(main())
