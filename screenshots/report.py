"""Redraws report.png: a task's page in light, beside an experiment's in dark.

`make screenshots` runs it. It needs Chromium on PATH, and is best with the Inter font.
"""

import io
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.chromium import launched

SIZE = {"width": 1060, "height": 1280}
# The command, the colour scheme, and the heading to scroll to.
PAGES = (
    ("export --demo 8c6a", "light", "Plan"),
    (
        "compare --demo --filter format:slow-thinker --metric analysis.outcome.score",
        "dark",
        "analysis.outcome.score by configuration",
    ),
)


def photograph(browser, folder, command, scheme, heading):
    path = Path(folder, f"{scheme}.html")
    slowtui = Path(sys.executable).with_name("slowtui")
    environment = os.environ | {"TZ": "UTC", "XDG_CACHE_HOME": folder, "XDG_DATA_HOME": folder}
    subprocess.run([slowtui, *command.split(), "-o", path], env=environment, check=True)
    page = browser.new_page(viewport=SIZE, color_scheme=scheme)
    page.goto(path.as_uri())
    page.get_by_role("heading", name=heading, exact=True).evaluate(
        "heading => scrollTo(0, heading.getBoundingClientRect().top - 24)"
    )
    return Image.open(io.BytesIO(page.screenshot()))


def main():
    picture = Image.new("RGB", (SIZE["width"] * len(PAGES), SIZE["height"]))
    with TemporaryDirectory() as folder, launched() as browser:
        for number, page in enumerate(PAGES):
            picture.paste(photograph(browser, folder, *page), (number * SIZE["width"], 0))
    picture.save(Path(__file__).with_name("report.png"), optimize=True)


main()
