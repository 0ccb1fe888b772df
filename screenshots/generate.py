"""Redraws the pictures in this folder from the demo. `make screenshots` runs it."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from screenshots.drawing import picture, with_few_colours
from screenshots.tour import animate
from tests.driver import drive

SIZE, SHORT_SIZE = (140, 32), (140, 24)
PLANS, DEBATES = "/ format:slow-thinker enter", "/ debate enter"
SCREENS = {
    "index": "j",
    "task": "j enter",
    "diff": "j enter 2 j ] ] d enter j j j j j j j",
    "overlap": "j enter 2 v",
    "votes": "j enter 3",
    "plan": "j enter 4 j j",
    "lineage": "j enter 4 j j j j j j L j j",
    "analysis": "j enter 5",
    "calls": "j enter 6 v",
    "raw": "j enter 2 j ] r f m G",
    "compare": "j space / database space budget enter d",
    "stats": f"{PLANS} F F F",
    "search": "ctrl+f rollback enter",
    "experiment-rules": f"{PLANS} E 2 v v",
    "experiment-bias": "E 3",
    "experiment-agreement": f"{PLANS} E 7",
    "experiment-outlier": "/ has:outlier enter d z",
    "light": "T j enter 2 ] enter j j",
}
SHORT_SCREENS = {
    "experiment-compare": f"{PLANS} E j j",
    "experiment-better": f"{DEBATES} E M correct enter j tab",
    "experiment-rounds": f"{PLANS} E 2",
    "experiment-gain": f"{DEBATES} E 2 v j",
    "experiment-influence": f"{DEBATES} E 2 v v j",
    "experiment-seen": "E 2 v v j enter enter",
}


async def main():
    folder = Path(__file__).parent
    for name, keys in (SCREENS | SHORT_SCREENS).items():
        async with drive(None, keys, SHORT_SIZE if name in SHORT_SCREENS else SIZE) as screen:
            with_few_colours(picture(screen.app)).save(folder / f"{name}.png", optimize=True)
    await animate(folder / "tour.gif")


with tempfile.TemporaryDirectory() as empty:
    # Neither the developer's zone nor their settings and reviews may show.
    os.environ |= {"TZ": "UTC", "XDG_CONFIG_HOME": empty, "XDG_DATA_HOME": empty}
    os.environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    asyncio.run(main())
