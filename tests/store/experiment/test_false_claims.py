"""With no true effect, about one experiment in twenty may claim one. The draws are seeded."""

from random import Random

import pytest

from slowtui.store.catalog.fields import FIELDS, find_field
from slowtui.store.experiment.compare import compare_groups
from slowtui.store.experiment.estimates import holm, is_significant
from slowtui.store.model.head import Format, Head
from slowtui.store.model.summary import Summary

HEAD = Head(Format("made-up", "Made up"), "id", "completed", "complete")
METRIC = "analysis.score"
# Of 1,000 draws at a true 5%, 99.9% of seeds give from 2.9% to 7.4%.
TRIALS, FEWEST, MOST = 1000, 0.029, 0.074


def a_score(random, difficulty):
    return 3 * difficulty + random.gauss(0, 0.4)


def right_or_wrong(random, difficulty):
    return int(random.random() < 0.2 + 0.7 * difficulty)


def claims(random, draw, groups, prompts, repeats, lift=0):
    tasks = []
    for prompt in range(prompts):
        difficulty = random.random()
        for group in range(groups):
            for _ in range(random.choice(repeats)):
                head = HEAD._replace(prompt_key=f"p{prompt}", configuration_key=f"c{group}")
                tasks.append(task := Summary.of_head("", head))
                task.values = {METRIC: draw(random, difficulty) + lift * group}
    comparison = compare_groups(tasks, find_field(METRIC), FIELDS["configuration"])
    return any(is_significant(contrast.p_adjusted) for contrast in comparison.contrasts)


@pytest.mark.parametrize(
    ("draw", "groups", "prompts", "repeats"),
    [
        (a_score, 2, 8, [3]),
        (a_score, 2, 4, [1, 1, 2, 8]),
        (a_score, 4, 8, [0, 1, 2, 5]),
        (right_or_wrong, 2, 20, [1]),
        (right_or_wrong, 2, 10, [1, 1, 2, 8]),
    ],
)
def test_comparisons(draw, groups, prompts, repeats):
    random = Random(1)
    rate = sum(claims(random, draw, groups, prompts, repeats) for _ in range(TRIALS)) / TRIALS
    assert FEWEST < rate < MOST


def test_a_true_effect_is_found_though_prompts_differ_far_more():
    random = Random(1)
    assert sum(claims(random, a_score, 2, 8, [3], lift=0.5) for _ in range(100)) > 85


def test_holm_steps_down_and_passes_over_tests_that_were_not_made():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
