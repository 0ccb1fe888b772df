"""Figures in words."""

import pytest

from slowtui.store.output.units import percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-6, "<1%"), (1 / 200, "<1%"), (0.006, "1%"), (0.996, ">99%"), (1, "100%")],
)
def test_only_none_is_0_percent_and_only_all_is_100(share, text):
    assert percent(share) == text


def test_shares_that_add_up_to_all_or_none_read_so():
    assert percent(0.7 + 0.2 + 0.1) == "100%"
    assert percent(0.1 + 0.2 - 0.3) == "0%"
