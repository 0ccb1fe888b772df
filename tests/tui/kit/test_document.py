"""Moving about in a long document."""

from functools import partial

import pytest

from slowtui.tui.kit import controls, finding, prose
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.text import beside, indented, wrap

TABLE = "| Risk | What to do about it |\n|-|-|\n" + "| Late delivery | Order early |\n" * 9


def reading(text, width=60):
    document = Document()
    document.width, document.height = width, 10
    document.show(lambda width: indented(prose.prose(text, width - 2), "  "))
    return document


def numbered(count, between="\n\n"):
    return between.join(f"Line {n} of **many**, " + "and so on " * 8 for n in range(count))


def seen(document):
    return [row.plain.strip() for row in document.rows(True)]


@pytest.mark.parametrize(
    "layout", [prose.prose, lambda *given: beside([[], prose.prose(*given)], [5, 60])]
)
def test_the_end_of_five_megabytes_is_reached_without_laying_out_the_middle(monkeypatch, layout):
    wrapped = []
    monkeypatch.setattr(prose, "wrap", lambda *given: wrapped.append(1) or wrap(*given))
    document = Document()
    document.show(partial(layout, numbered(50_000) + "END"))
    document.do_bottom()
    assert seen(document)[-1].endswith("END")
    assert len(wrapped) < 500


def test_scrolling_up_from_the_end_passes_every_row_once():
    text = "\n".join(f"Line **{n}**" for n in range(2_000))
    document = reading(text)
    document.do_bottom()
    rows = seen(document)
    while document.position().start > 0:
        document.do_up()
        rows.insert(0, seen(document)[0])
    assert rows == text.replace("*", "").split("\n")


@pytest.mark.parametrize("count", [60, 1_000, 10_000])
def test_finding_reaches_what_has_not_been_laid_out(count):
    document = reading(numbered(count))

    controls.set_phrase([document], f"line {count - 7} of")
    finding.step([document], document, 1)
    assert seen(document)[3].startswith(f"Line {count - 7} of")


@pytest.mark.parametrize("text", [numbered(30, f"\n\n{TABLE}\n"), numbered(1_000), numbered(9_000)])
def test_a_resize_keeps_the_readers_place(text):
    document = reading(text + "\n\nThe end." * 20)
    document.do_bottom()
    document.move(-60)
    while not seen(document)[0].startswith("Line"):
        document.do_up()
    start = seen(document)[0].split()[:2]
    for document.width in (150, 16, 90, 60):
        assert seen(document)[0].split()[:2] == start
