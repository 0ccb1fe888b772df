"""The README's animation: a few keys in the demo, each with a caption."""

from PIL import ImageDraw

from screenshots.drawing import CELL, MARGIN, font, picture, with_few_colours
from tests.driver import drive

SIZE = (110, 32)
# The keys to press, the one that the caption names, and what it says.
STEPS = [
    ("", "slowtui runs/", "Every task of an experiment"),
    ("E", "E", "Is this configuration better, or is it noise?"),
    ("3", "3", "Can the vote be trusted?"),
    ("2 v", "2 v", "Did the debate beat a plain vote?"),
    ("v j", "v", "Who was talked out of a correct answer?"),
    ("enter enter", "Enter", "The turn where it happened"),
    ("escape escape escape j enter 2", "Enter", "One task's plans: who proposed what"),
    ("j ] d", "d", "What one agent changed"),
    ("r f z G", "r f", "What it was sent, with the other proposals folded"),
]
MILLISECONDS_A_STEP = 3000


async def animate(path):
    frames = []
    async with drive(None, size=SIZE) as screen:
        for keys, named, caption in STEPS:
            await screen.press(keys)
            frame = picture(screen.app, spare_rows=2)
            pen, top = ImageDraw.Draw(frame), frame.height - 2 * CELL[1]
            pen.rectangle([(0, top), frame.size], "#2b3a55")
            pen.text((MARGIN + CELL[0], top + 11), named, "#ffd866", font(True))
            pen.text((MARGIN + (len(named) + 3) * CELL[0], top + 11), caption, "white", font(False))
            frames.append(with_few_colours(frame))
    frames[0].save(
        path, save_all=True, append_images=frames[1:], duration=MILLISECONDS_A_STEP, loop=0
    )
