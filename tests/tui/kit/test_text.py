"""Whatever is in a trace is shown, whole and as text."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from slowtui.store.base.text import one_line
from slowtui.store.views.nested_values import NestedValues
from slowtui.tui.kit.pane import share
from slowtui.tui.kit.raw_text import RawText
from slowtui.tui.kit.text import wrap
from slowtui.tui.render.blocks import report_lines
from tests.strategies import json_values, texts

long_texts = st.lists(texts, max_size=12).map(" ".join)


def plain(rows):
    return [row.plain.rstrip(" ") for row in rows]


@given(long_texts, st.integers(10, 60))
def test_wrapping_fits_and_loses_nothing(text, width):
    rows = list(wrap(text, width))
    assert all(row.cell_len <= width for row in rows)
    assert "".join(plain(rows)).replace(" ", "") == one_line(text).replace(" ", "")


@pytest.mark.parametrize(
    "character",
    [
        "कि",
        "क्षि",
        "e\u0323\u0302",
        "👩\u200d👩\u200d👧",
        "👍🏽",
        "🇻🇳",
        "❤️",
        "한",
        "\u1112\u1161\u11ab",
    ],
)
@pytest.mark.parametrize("width", [9, 10, 11])
def test_rows_are_filled_with_whole_characters(character, width):
    in_a_row = width // cell_len(character)
    assert plain(wrap(character * in_a_row * 3, width)) == [character * in_a_row] * 3


def test_accents_take_no_room():
    words = unicodedata.normalize("NFD", "Tiếng Việt rất đẹp")
    assert plain(wrap(f"{words} {words}", 18)) == [words, words]


def test_content_of_any_shape_reads_as_a_document():
    content = {
        "version": 5,
        "votes_by_agent": [{"agent": "A", "won": True}, {"agent": "B", "won": None}],
        "rounds": [{"round": 0, "risks": ["One", "Two"]}],
        "brief": "All **good**.",
    }
    assert "\n".join(
        plain(report_lines(NestedValues(lambda id_: None, compact=False).blocks(content), 40))
    ) == (
        "Brief\nAll good.\n\nVersion  5\n\nVotes by agent\nAgent  Won\nA      yes\nB      none\n\n"
        "Rounds\nRound 0\n  Risks\n    • One\n    • Two"
    )


@given(json_values(nan=True), st.integers(30, 100))
def test_a_document_fits_its_width_and_holds_no_control_code(value, width):
    for row in report_lines(NestedValues().blocks(value), width):
        assert row.cell_len <= width
        assert one_line(row.plain) == row.plain


@given(st.lists(long_texts, min_size=1, max_size=8).map("\n".join), st.integers(1, 5))
def test_scrolling_raw_text_passes_every_character(text, height):
    pane = RawText()
    pane.width, pane.height = 20, height
    pane.show(text + "END")
    seen = plain(pane.rows(True))
    while pane.position().end < 1:
        pane.do_down()
        seen.append(plain(pane.rows(True))[-1])
    expected = "".join(map(one_line, (text + "END").replace("\r\n", "\n").split("\n")))
    assert "".join("".join(seen).split()) == "".join(expected.split())


def test_the_end_of_one_huge_line_can_be_reached_and_left():
    pane = RawText()
    pane.show("word " * 400_000 + "END")
    pane.do_bottom()
    assert plain(pane.rows(True))[-1].endswith("END")
    pane.do_page_up()
    assert "END" not in "".join(plain(pane.rows(True)))


def test_a_modest_pane_leaves_its_share_to_the_others():
    assert share(30, [(4, 1), (None, 1), (None, 1)]) == [4, 13, 13]
    assert share(30, [(99, 2), (3, 1)]) == [27, 3]
