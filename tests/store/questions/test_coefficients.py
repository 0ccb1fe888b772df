"""Spearman's correlation and kappa: their values, and how often their intervals hold the truth.

`python -m tests.store.questions.test_coefficients` prints the figures in docs/experiments.md.
"""

from functools import partial

import numpy
import pytest
from scipy.stats import spearmanr

from slowtui.store.questions.coefficients import kappa, spearman

RATINGS, YES_OR_NO, RARE = [-1.3, -0.5, 0.3, 1.1], [0], [1.2]
CASES = {
    # prompts, repeats, how far the judges agree, the prompt's share of each, and the scale
    "5 prompts, 6 repeats": (5, 6, 0.6, 0.5, RATINGS),
    "10 prompts, no repeats": (10, 1, 0.6, 0, RATINGS),
    "8 prompts, 5 near copies, no agreement": (8, 5, 0, 0.9, RATINGS),
    "30 prompts, 3 repeats, close agreement": (30, 3, 0.9, 0.5, RATINGS),
    "20 prompts, 2 repeats, yes or no": (20, 2, 0.7, 0.5, YES_OR_NO),
    "50 prompts, a rare yes": (50, 1, 0.7, 0, RARE),
}
MEASURES = {
    "spearman": spearman,
    "kappa": partial(kappa, is_weighted=False),
    "weighted kappa": partial(kappa, is_weighted=True),
}


def judged(random, prompts, repeats, agreement, share, cuts):
    def draw():
        of_prompt = random.normal(size=prompts).repeat(repeats)
        return share**0.5 * of_prompt + (1 - share) ** 0.5 * random.normal(size=prompts * repeats)

    first = draw()
    second = agreement * first + (1 - agreement**2) ** 0.5 * draw()
    x, y = (numpy.digitize(side, cuts).tolist() for side in (first, second))
    return x, y, [str(number // repeats) for number in range(len(x))]


def from_the_table(x, y, power):
    """Kappa as a textbook has it. The power 0 gives no weights."""
    table = numpy.zeros((max(*x, *y) + 1,) * 2)
    numpy.add.at(table, (x, y), 1 / len(x))
    apart = abs(numpy.subtract(*numpy.indices(table.shape)))
    weights = (apart > 0) * apart**power
    return 1 - (weights * table).sum() / (weights * numpy.outer(table.sum(1), table.sum(0))).sum()


def independently(x, y):
    figures = spearmanr(x, y).statistic, from_the_table(x, y, 0), from_the_table(x, y, 2)
    return dict(zip(MEASURES, figures, strict=True))


def coverage(case, trials, seed):
    """For each measure, the share of the intervals given that hold the truth, and their count."""
    random, held = numpy.random.default_rng(seed), {name: [] for name in MEASURES}
    truths = independently(*judged(random, 100_000, 1, *case[2:])[:2])
    for _ in range(trials):
        x, y, prompts = judged(random, *case)
        for name, measure in MEASURES.items():
            if len(set(x)) > 1 < len(set(y)) and (found := measure(x, y, prompts)).low is not None:
                held[name].append(found.low <= truths[name] <= found.high)
    return {name: (float(numpy.mean(each)), len(each)) for name, each in held.items()}


@pytest.mark.parametrize("case", CASES)
def test_the_figures_are_those_of_scipy_and_of_the_textbook(case):
    x, y, prompts = judged(numpy.random.default_rng(1), *CASES[case])
    found = {name: measure(x, y, prompts).mean for name, measure in MEASURES.items()}
    assert found == pytest.approx(independently(x, y))


@pytest.mark.parametrize("case", CASES)
def test_the_intervals_hold_the_truth(case):
    for name, (share, given) in coverage(CASES[case], 400, seed=2).items():
        assert share >= 0.9, name
        assert given >= 360, name


@pytest.mark.parametrize("name", MEASURES)
def test_copies_of_a_task_add_no_certainty(name):
    x, y, prompts = judged(numpy.random.default_rng(3), 12, 1, 0.5, 0, RATINGS)
    copied = MEASURES[name](x * 20, y * 20, prompts * 20)
    apart = MEASURES[name](x * 20, y * 20, list(map(str, range(240))))
    assert copied.high - copied.low > 3 * (apart.high - apart.low)


def test_full_agreement_on_a_few_tasks_is_no_certainty():
    found = kappa(list("aabbab"), list("aabbab"), list("123456"), is_weighted=False)
    assert (found.mean, found.high) == (1, 1)
    assert found.low < 0.2


if __name__ == "__main__":
    for title, case in CASES.items():
        print(title, coverage(case, 1000, seed=4))
