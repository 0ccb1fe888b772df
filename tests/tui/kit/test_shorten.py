"""Names are shortened where they are alike."""

from hypothesis import given
from hypothesis import strategies as st

from slowtui.tui.kit.shorten import Names

LABELS = [
    "frontier-3agents-2rounds-t0.7",
    "frontier-3agents-4rounds-t0.7",
    "frontier-3agents-4rounds-t0.9",
    "mixed-5agents-3rounds-t0.7",
]


def shortened(names, width):
    return [Names(names).fit(name, width).plain.rstrip() for name in names]


def test_what_tells_names_apart_stays():
    for width in range(12, 30):
        assert len(set(shortened(LABELS, width))) == len(LABELS), shortened(LABELS, width)


def test_a_name_that_is_like_no_other_loses_its_end():
    assert shortened(["Break up the monolith", "Ship it"], 12) == ["Break up th…", "Ship it"]


def test_a_difference_deep_within_one_word_is_kept():
    one, other = shortened(["a" * 40 + "x" + "b" * 40, "a" * 40 + "y" + "b" * 40], 12)
    assert "x" in one
    assert "y" in other


@given(st.lists(st.text("ab-_ 界é", max_size=30), min_size=1, max_size=6), st.integers(1, 20))
def test_it_takes_exactly_its_width(names, width):
    assert {Names(names).fit(name, width).cell_len for name in names} == {width}
