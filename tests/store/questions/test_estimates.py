"""Intervals and p values, against known values and against each other."""

from itertools import combinations, product
from random import Random

import pytest
from scipy.stats import binomtest, ttest_rel

from slowtui.store.questions.estimates import (
    Pair,
    holm,
    is_significant,
    mean_gap,
    rate_estimate,
    rate_gap,
)


def paired(*sides):
    return [Pair(str(number), own, base) for number, (own, base) in enumerate(sides)]


def changes(gained, lost, same):
    return paired(*[([1], [0])] * gained, *[([0], [1])] * lost, *[([1], [1])] * same)


@pytest.mark.parametrize("right", [0, 7, 19, 20])
@pytest.mark.parametrize("copies", [1, 5])
def test_an_accuracy_has_wilsons_interval_and_copies_of_a_run_add_nothing(right, copies):
    found = rate_estimate([[1] * copies] * right + [[0] * copies] * (20 - right))
    wilson = binomtest(right, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wilson))


def test_repeats_that_vary_narrow_the_interval():
    assert rate_estimate([[1, 1, 1, 0]] * 20).low > rate_estimate([[1]] * 15 + [[0]] * 5).low + 0.1


@pytest.mark.parametrize(("gained", "lost"), [(4, 0), (6, 0), (3, 12), (5, 5), (20, 0)])
def test_with_one_run_a_side_p_is_mcnemars(gained, lost):
    p_value = rate_gap(changes(gained, lost, 500)).p_value
    assert p_value == pytest.approx(binomtest(gained, gained + lost).pvalue)


def test_with_unequal_repeats_p_is_that_of_dealing_the_runs_in_every_way():
    sides = [([1], [1, 1, 0]), ([1], [0, 1, 1, 1]), ([1, 1], [1, 0, 1]), ([1], [1, 0, 0])]
    deals = [[sum(own) for own in combinations(a + b, len(a))] for a, b in sides]
    as_high = [sum(deal) >= 5 for deal in product(*deals)]
    assert rate_gap(paired(*sides)).p_value == pytest.approx(2 * sum(as_high) / len(as_high))


def test_with_equal_repeats_a_score_gets_the_plain_paired_t_test():
    own, base = [7, 8.5, 6, 9, 30], [6, 8, 6.5, 7, 20]
    found = mean_gap(paired(*(([a], [b]) for a, b in zip(own, base, strict=True))))
    test = ttest_rel(own, base)
    assert found[2:] == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_four_changed_ratings_in_forty_are_no_more_than_four_changed_answers():
    assert mean_gap(paired(*[([4], [3])] * 4, *[([3], [3])] * 36)).p_value == 0.125


def test_copies_of_four_changed_answers_are_still_no_difference():
    found = rate_gap(paired(*[([1] * 9, [0] * 9)] * 4, *[([1] * 9, [1] * 9)] * 36))
    assert not is_significant(found.p_value)


def agree(found):
    return is_significant(found.p_value) != (found.low <= 0 <= found.high)


@pytest.mark.parametrize("prompts", [3, 6, 7, 10, 20, 40])
def test_the_interval_and_p_agree_for_every_count_of_changed_answers(prompts):
    for gained in range(prompts + 1):
        for lost in range(prompts - gained + 1):
            assert agree(rate_gap(changes(gained, lost, prompts - gained - lost)))


@pytest.mark.parametrize("gap", [rate_gap, mean_gap])
def test_the_interval_and_p_agree_with_uneven_repeats(gap):
    random = Random(1)

    def repeats(level):
        values = [random.lognormvariate(level, 1) for _ in range(random.choice([1, 2, 9]))]
        return values if gap is mean_gap else [int(value > 1) for value in values]

    for _ in range(500):
        found = gap(paired(*((repeats(0.8), repeats(0)) for _ in range(random.randint(3, 15)))))
        assert agree(found)
        assert found.low <= found.mean <= found.high


def test_holm_steps_down_and_passes_over_tests_that_were_not_made():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
