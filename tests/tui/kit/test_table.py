"""Columns fitted to a width."""

from operator import itemgetter

from hypothesis import given
from hypothesis import strategies as st

from slowtui.tui.kit.table import Column, table, table_lines
from slowtui.tui.kit.text import fit

ROWS = [
    ("frontier-2rounds", "1,234,567", "$98,765.43", "12h34m"),
    ("frontier-4rounds", "7,654,321", "$12,345.67", "43h21m"),
]
COLUMNS = [
    Column("label", itemgetter(0), min_width=12, is_name=True),
    Column("tokens", itemgetter(1), right=True),
    Column("cost", itemgetter(2), right=True),
    Column("time", itemgetter(3), right=True, priority=1),
]


def words(lines):
    return [line.plain.split() for line in lines]


def test_a_list_drops_whole_columns_and_says_how_many():
    drawing = table(COLUMNS, ROWS, 26)
    assert words(drawing.lines(ROWS))[1] == ["frontier-2rounds", "1,234,567"]
    assert drawing.hidden == "2 more columns"


def test_a_command_continues_below_and_names_what_it_leaves_out():
    assert words(table_lines(COLUMNS, ROWS, 28)) == [
        ["label", "tokens"],
        ["frontier-2rounds", "1,234,567"],
        ["frontier-4rounds", "7,654,321"],
        [],
        ["label", "cost"],
        ["frontier-2rounds", "$98,765.43"],
        ["frontier-4rounds", "$12,345.67"],
        ["No", "room", "for:", "time."],
    ]


def test_a_column_takes_its_brief_form_before_it_is_dropped():
    brief = Column("h", lambda row: row[3][:3], priority=1)
    columns = [COLUMNS[1], Column("time", itemgetter(3), priority=2, brief=brief)]
    cells = [words(table(columns, ROWS, width).lines(ROWS))[1][1:] for width in (16, 13, 12)]
    assert cells == [["12h34m"], ["12h"], []]


@given(st.integers(10, 60))
def test_every_needed_figure_is_printed_whole_within_the_width(width):
    lines = list(table_lines(COLUMNS, ROWS, width))
    assert max(line.cell_len for line in lines) <= width
    assert {cell for row in ROWS for cell in row[1:3]} <= {w for row in words(lines) for w in row}


def test_text_that_is_cut_keeps_a_figure_whole_or_not_at_all():
    cut = {fit("cost ≥$1,234.50 in all", width).plain.rstrip() for width in range(6, 17)}
    assert cut == {"cost …", "cost ≥$1,234.50…"}


def test_scrolling_keeps_the_first_column_and_counts_those_on_either_side():
    second = table(COLUMNS, ROWS, 26).scrolled()
    assert words(second.lines(ROWS))[0] == ["label", "cost"]
    assert (second.passed, second.hidden) == ("1 more column", "1 more column")


@given(st.integers(21, 60))
def test_scrolling_reaches_every_column_and_ends(width):
    drawings = [table(COLUMNS, ROWS, width)]
    while drawings[-1].scrolled:
        drawings.append(drawings[-1].scrolled())
    titles = [words(drawing.head)[0] for drawing in drawings]
    assert {title for row in titles for title in row} == {"label", "tokens", "cost", "time"}
    assert all(row[0] == "label" for row in titles)
    assert not drawings[-1].hidden
