"""Markdown reads well, and loses nothing but its marks."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.base.text import one_line, visible
from slowtui.tui.kit.prose import LONGEST_FORMATTED, prose
from slowtui.tui.kit.text import in_full
from tests.strategies import texts

CONTENT = [
    "<think>",
    "</think>",
    "List<String>",
    '<a href="_top_">',
    "<!-- note -->",
    "[a](file:///x/*y*/_z_)",
    "![b](b.png)",
    "<https://example.com>",
    "https://example.com/**a**/_b_",
    "&#x202e;",
    "&amp;",
    "2*3*4",
    "2**3**4",
    "2 * 3 * 4",
    "(a+b)*(c+d)*(e)",
    "(a)**2 + (b)**2",
    "长*宽*高",
    "α*β*γ",
    "x >= 5",
    "count(*), count(*)",
    "src/**/*.py",
    "*.py",
    "__init__.py",
    "__main__",
    "snake_case_name",
    "~~5~~",
    "C:\\temp\\*",
    "\\*",
    "$a^* + b^*$",
    "$x *y* z$",
    "\\(a _b_ c\\)",
    "\\[ \\frac{a_1}{b_1} *x* \\]",
    "$\\|x\\|$",
]
CODE = ["# rm -r x", "- old", "> out", "1. one", "echo `date`", "**kw**", "```sh", "| a |", "---"]
FRAMES = [
    "{}",
    "# {}",
    "- {}",
    "1. a\n   - {}",
    "> {}",
    "**so {} it is**",
    "*so {} it is*",
    "`{}`",
    "| h | i |\n|---|--:|\n| {} | 1 |",
    "| h |\n|---|\n| 1 | 2 | {} |",
]
MARKS = "*_`#-|:~ \n"


def shown(text, width=200):
    return [row.plain.rstrip() for row in in_full(prose(text, width))]


def style_of(text, word):
    [row] = [row for row in prose(text, 80) if word in row.plain]
    at = row.plain.index(word)
    return " ".join(span.style for span in row.spans if span.start <= at < span.end)


@given(st.lists(st.tuples(st.sampled_from(FRAMES), st.sampled_from(CONTENT)), max_size=8))
def test_tags_targets_formulas_and_arithmetic_stay_as_typed_wherever_they_stand(parts):
    page = "\n".join(shown("\n\n".join(frame.format(content) for frame, content in parts)))
    for content, count in Counter(content for _, content in parts).items():
        assert page.count(content) >= count


@given(st.lists(st.sampled_from(CONTENT), max_size=8))
def test_content_in_one_sentence_never_pairs_up_as_emphasis(contents):
    sentence = " and ".join(["So", *contents])
    assert shown(sentence, 500) == [sentence]


@given(
    st.lists(st.sampled_from(CODE + CONTENT), min_size=1, max_size=6),
    st.sampled_from(["````", "~~~", "````python", "~~~~ sh", "````no-such-language"]),
    st.sampled_from([("", ""), ("- ", "  "), ("> ", "> "), ("1. - ", "     ")]),
)
def test_code_is_never_altered(lines, fence, margin):
    first, rest = margin
    closing = re.match(r"[`~]+", fence)[0]
    rows = shown(first + f"\n{rest}".join([fence, *lines, closing]))
    assert [row.partition("▏ ")[2] for row in rows[-len(lines) :]] == lines


soup = st.lists(
    texts | st.sampled_from([*CONTENT, *CODE, *MARKS, "\n\n", "\n|-|-|\n", "\n    ", "\n$$\n"]),
    max_size=30,
).map("".join)


@given(soup, st.integers(20, 100))
def test_any_text_fits_and_keeps_all_that_is_no_mark(text, width):
    rows = list(in_full(prose(text, width)))
    assert all(row.cell_len <= width and one_line(row.plain) == row.plain for row in rows)
    lost = Counter(visible(text.rstrip())) - Counter("".join(row.plain for row in rows))
    assert {each for each in lost if not each.isspace()} <= {*MARKS, ">"}


def test_lists_nest_and_keep_their_numbers():
    text = "## Steps\n\n3. Saw the boards to length\n   - oak\n     - dry\n7. Glue\n\n> Wait."
    assert shown(text, 22) == [
        "Steps",
        "",
        "3. Saw the boards to",
        "   length",
        "   • oak",
        "     ◦ dry",
        "7. Glue",
        "",
        "> Wait.",
    ]


def test_a_table_fits_its_pane():
    text = "| Wood | Price |\n|---|--:|\n| Oak | 20 |\n| Reclaimed pine boards | 1,450 |"
    assert shown(text) == [
        "Wood                   Price",
        "Oak                       20",
        "Reclaimed pine boards  1,450",
    ]
    assert shown(text, 21)[3:] == ["Reclaimed pine  1,450", "boards"]
    assert shown(text, 15)[:2] == ["Wood   Oak", "Price  20"]


@pytest.mark.parametrize(
    ("text", "word", "style"),
    [
        ("Make it *sturdy*.", "sturdy", "italic"),
        ("棚は**頑丈**にする", "頑丈", "bold"),
        ("```sql\nSELECT 1\n```", "SELECT", "bright_blue"),
        ("```python\nx = 'oak'\n```", "oak", "green"),
    ],
)
def test_emphasis_and_code_have_their_style(text, word, style):
    assert style_of(text, word) == style


@pytest.mark.parametrize(
    "text", ["$$\nx\n- y\n+ z\n$$", "\\[\na\n- b\n\\]", ">>> 1 + 1", "def f():\n    return 1"]
)
def test_a_minus_sign_a_prompt_and_an_indent_are_no_marks(text):
    assert [row.removeprefix("▏ ") for row in shown(text)] == text.split("\n")


def test_a_long_text_is_formatted_to_its_end():
    assert shown("Some **bold** words.\n" * 2_000) == ["Some bold words."] * 2_000


def test_a_text_too_long_to_format_says_so():
    note, *rows = shown("**a**\n" * (LONGEST_FORMATTED // 5))
    assert "shown as typed" in note
    assert rows == ["**a**"] * (LONGEST_FORMATTED // 5)
