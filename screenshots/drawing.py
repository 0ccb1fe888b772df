"""The browser's screen as a picture. It needs the DejaVu fonts (apt install fonts-dejavu-core)."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont
from textual.geometry import Region

from slowtui.tui.kit.lines import Lines

CELL = (12, 23)
MARGIN = 14


@cache
def font(bold):
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 20)


def picture(app, spare_rows=0):
    """`spare_rows` are left empty below the screen."""
    width, height = app.size.width * CELL[0], (app.size.height + spare_rows) * CELL[1]
    image = Image.new(
        "RGB", (width + 2 * MARGIN, height + 2 * MARGIN), app.current_theme.background
    )
    for widget in app.screen.query(Lines):
        strips = widget.render_lines(Region(0, 0, *widget.size)) if widget.region.area else ()
        for row, strip in enumerate(strips, widget.region.y):
            cells = ((char, segment.style) for segment in strip for char in segment.text)
            for column, (char, style) in enumerate(cells, widget.region.x):
                image.paste(cell(char, style), (MARGIN + column * CELL[0], MARGIN + row * CELL[1]))
    return image


def with_few_colours(image):
    return image.quantize(128, dither=Image.Dither.NONE, method=Image.Quantize.FASTOCTREE)


@cache
def cell(char, style):
    colours = [style.color.get_truecolor(), style.bgcolor.get_truecolor()]
    ink, paper = reversed(colours) if style.reverse else colours
    image = Image.new("RGB", CELL, paper)
    pen = ImageDraw.Draw(image)
    pen.text((0, -1), char, ink, font(bool(style.bold)))
    if style.underline:
        pen.line([(0, CELL[1] - 2), (CELL[0], CELL[1] - 2)], ink)
    return image
