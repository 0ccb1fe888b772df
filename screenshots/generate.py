"""Redraws the pictures in this folder from the demo. `make screenshots` runs it.

It needs the DejaVu fonts (apt install fonts-dejavu-core).
"""

import asyncio
import os
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from textual.geometry import Region

from slowtui.tui.kit.lines import Lines
from tests.driver import drive

SIZE = (140, 32)
CELL = (12, 23)
MARGIN = 14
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
    "raw": "j enter 2 j ] r m",
    "compare": "j space G d",
    "stats": "F F F",
    "search": "ctrl+f rollback enter",
    "help": "?",
    "light": "T j enter 2 ] enter j j",
}
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]


def picture(app):
    size = [cells * pixels + 2 * MARGIN for cells, pixels in zip(SIZE, CELL, strict=True)]
    image = Image.new("RGB", size, app.current_theme.background)
    for widget in app.screen.query(Lines):
        strips = widget.render_lines(Region(0, 0, *widget.size)) if widget.region.area else ()
        for row, strip in enumerate(strips, widget.region.y):
            cells = ((char, segment.style) for segment in strip for char in segment.text)
            for column, (char, style) in enumerate(cells, widget.region.x):
                corner = MARGIN + column * CELL[0], MARGIN + row * CELL[1]
                image.paste(cell(char, style), corner)
    return image.quantize(128, dither=Image.Dither.NONE, method=Image.Quantize.FASTOCTREE)


def cell(char, style):
    colours = [style.color.get_truecolor(), style.bgcolor.get_truecolor()]
    ink, paper = reversed(colours) if style.reverse else colours
    image = Image.new("RGB", CELL, paper)
    pen = ImageDraw.Draw(image)
    pen.text((0, -1), char, ink, FONTS[bool(style.bold)])
    if style.underline:
        pen.line([(0, CELL[1] - 2), (CELL[0], CELL[1] - 2)], ink)
    return image


async def main():
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    for name, keys in SCREENS.items():
        async with drive(None, keys, SIZE) as screen:
            picture(screen.app).save(Path(__file__).with_name(f"{name}.png"), optimize=True)


asyncio.run(main())
