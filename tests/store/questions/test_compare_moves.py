"""Which prompts got better or worse, and could this experiment have told?"""

from random import Random
from statistics import fmean

import pytest

from slowtui.store.questions.estimates import (
    Pair,
    is_significant,
    mean_gap,
    rate_gap,
    smallest_detectable,
)
from tests.builders import fair
from tests.experiments import CORRECT, compared, debates, experiment, one_each, said


def test_the_prompts_that_went_each_way_are_counted(cli, tmp_path):
    path = debates(tmp_path, a=[1, 1, 0, 0, 0, 0], b=[1, 0, 1, 1, 1, 0])
    a, b = compared(cli, path, *CORRECT).values()
    assert (a["better"], a["worse"], a["smallest_detectable"]) == (None, None, None)
    assert (b["better"], b["worse"]) == (3, 1)
    # The gaps' standard error is 1/3, and t(5) is 2.5706 at 0.975 and 0.9195 at 0.8.
    assert b["smallest_detectable"] == pytest.approx(1.1634, abs=1e-4)
    assert "better:worse" in said(cli, path, *CORRECT)


def test_a_score_of_unknown_meaning_is_higher_or_lower_and_rounding_is_neither(cli, folder):
    base = {"Fair": [0.1, 0.2], "Gala": [5], "Picnic": [3]}
    path = folder(*experiment({"a": base, "b": {"Fair": [0.15], "Gala": [6], "Picnic": [5]}}))
    text = said(cli, path)
    assert "higher:lower" in text
    assert " 2:0" in text
    assert "cannot tell them apart. A gap under 3.10 could well be missed." in text


def test_a_lower_cost_is_better(cli, folder):
    cheap = fair("Fair", "b")
    cheap.analyses.clear()
    row = compared(cli, folder(fair("Fair", "a"), cheap), "--metric", "cost")["b"]
    assert row["difference"] < 0
    assert (row["better"], row["worse"], row["better_is"]) == (1, 0, "lower")


def test_gaps_that_are_all_alike_do_not_promise_that_any_gap_would_show(cli, folder):
    path = folder(*one_each(a=[3, 4, 5, 6], b=[3, 4, 5, 6]))
    assert compared(cli, path)["b"]["smallest_detectable"] is None


@pytest.mark.parametrize(
    ("draw", "test", "prompts", "fewest"),
    [
        (lambda random, lift: random.gauss(lift, 1), mean_gap, 20, 0.75),
        (lambda random, lift: int(random.random() < 0.4 + lift), rate_gap, 100, 0.7),
    ],
)
def test_a_gap_of_that_size_is_found_about_four_times_in_five(draw, test, prompts, fewest):
    random = Random(1)

    def pairs(lift):
        return [Pair(str(n), [draw(random, lift)], [draw(random, 0)]) for n in range(prompts)]

    smallest = fmean(smallest_detectable(pairs(0)) for _ in range(100))
    found = fmean(is_significant(test(pairs(smallest)).p_value) for _ in range(1000))
    print(f" found {found:.1%}")
    assert fewest < found < 0.85
