"""With no true effect, at most about one experiment in twenty may claim one. The draws are seeded.

`pytest -s` prints each rate that is measured.
"""

from dataclasses import replace
from random import Random

import pytest

from slowtui.store.catalog.fields import FIELDS, find_field
from slowtui.store.model.head import Format, Head
from slowtui.store.model.summary import Summary
from slowtui.store.questions.conditions import SETUP, conditions_of
from slowtui.store.questions.estimates import rate_estimate
from slowtui.store.questions.pairing import compare_groups
from slowtui.store.sources.collection import Task

RUN = Summary.of_head("", Head(Format("made-up", "Made up"), "id", "completed", "complete"))
METRIC, BY = find_field("analysis.score"), FIELDS["configuration"]
# Of 1,000 draws at a true 5%, 99.9% of seeds give from 2.9% to 7.4%.
TRIALS, FEWEST, MOST = 1000, 0.029, 0.074


def run(prompt, group, value, setup=()):
    """A run with no value has failed."""
    summary = replace(
        RUN,
        prompt_key=f"p{prompt}",
        configuration_key=f"c{group}",
        state="failed" if value is None else "complete",
        values={METRIC.name: value},
    )
    summary.task_id = str(id(summary))
    return Task(summary, {SETUP: setup})


def share_of_claims(experiment, trials=TRIALS):
    random, claims = Random(1), 0
    for _ in range(trials):
        tasks = list(experiment(random))
        conditions = conditions_of(tasks, BY, METRIC)
        comparison = compare_groups([task.summary for task in tasks], METRIC, BY, conditions)
        claims += any(contrast.is_claimed for contrast in comparison.contrasts)
    print(f" claims {claims / trials:.1%}")
    return claims / trials


def a_score(random, difficulty, lift):
    return 3 * difficulty + random.gauss(lift, 0.4)


def a_cost(random, difficulty, lift):
    return (1 + difficulty) * random.lognormvariate(lift, 1)


def right_or_wrong(random, difficulty, lift):
    return int(random.random() < 0.2 + 0.5 * difficulty + lift)


def mostly_right(random, difficulty, lift):
    return int(random.random() < 0.9 + lift)


def design(draw, prompts, repeats, lift=0):
    """`repeats` has, for each group, the numbers of repeats that a prompt may get."""

    def experiment(random):
        for prompt in range(prompts):
            difficulty = random.random()
            for group, counts in enumerate(repeats):
                for _ in range(random.choice(counts)):
                    yield run(prompt, group, draw(random, difficulty, lift * group))

    return experiment


def test_scores_with_equal_repeats_are_claimed_one_time_in_twenty():
    assert FEWEST < share_of_claims(design(a_score, 8, [[3], [3]])) < MOST


@pytest.mark.parametrize(
    ("draw", "prompts", "repeats"),
    [
        (a_score, 4, [[1, 1, 2, 8]] * 2),
        (a_score, 8, [[0, 1, 2, 5]] * 4),
        (right_or_wrong, 20, [[1], [1]]),
        (right_or_wrong, 10, [[1, 1, 2, 8]] * 2),
        (mostly_right, 8, [[1], [10]]),
        (a_cost, 8, [[1], [10]]),
        (a_cost, 8, [[1], [2]]),
    ],
)
def test_uneven_repeats_rates_and_skewed_metrics(draw, prompts, repeats):
    assert share_of_claims(design(draw, prompts, repeats)) < MOST


@pytest.mark.parametrize("draw", [right_or_wrong, a_score])
def test_a_group_in_which_half_of_the_bad_runs_end_with_no_result(draw):
    def experiment(random):
        for prompt in range(100):
            difficulty = random.random()
            yield run(prompt, 0, draw(random, difficulty, 0))
            value = draw(random, difficulty, 0)
            is_bad = value < (1 if draw is right_or_wrong else 3 * difficulty)
            yield run(prompt, 1, None if is_bad and random.random() < 0.5 else value)

    assert share_of_claims(experiment, 200) < MOST


def uneven_mix(lift):
    """A template that adds 1 is used three times in four by one group, and once by the other."""

    def experiment(random):
        for prompt in range(8):
            difficulty = random.random()
            for group in (0, 1) * 4:
                is_new = random.random() < (0.75 if group else 0.25)
                value = a_score(random, difficulty, is_new + lift * group)
                yield run(prompt, group, value, [("task.template", "new" if is_new else "old")])

    return experiment


def test_a_setting_that_is_unevenly_mixed():
    assert share_of_claims(uneven_mix(lift=0)) < MOST


def test_a_group_that_was_run_only_where_the_baseline_failed():
    def experiment(random):
        for prompt in range(40):
            difficulty = random.random()
            yield run(prompt, 0, right := right_or_wrong(random, difficulty, 0.2))
            if not right:
                yield run(prompt, 1, right_or_wrong(random, difficulty, 0.2))

    assert share_of_claims(experiment, 200) < MOST


def with_failures(experiment):
    """One run in ten fails, in either group and whatever its result."""
    return lambda random: (
        run(task.summary.prompt_key[1:], task.summary.configuration_key[1:], None)
        if random.random() < 0.1
        else task
        for task in experiment(random)
    )


@pytest.mark.parametrize(
    ("experiment", "least"),
    [
        pytest.param(design(a_score, 8, [[3], [3]], lift=0.5), 0.9, id="score"),
        pytest.param(with_failures(design(a_score, 20, [[3], [3]], lift=0.5)), 0.85, id="failures"),
        pytest.param(design(right_or_wrong, 100, [[1], [1]], lift=0.2), 0.72, id="rate"),
        pytest.param(design(right_or_wrong, 20, [[5], [5]], lift=0.2), 0.7, id="rate, repeated"),
        pytest.param(design(mostly_right, 20, [[1], [10]], lift=-0.3), 0.7, id="rate, unequal"),
        pytest.param(design(a_cost, 20, [[1], [10]], lift=1), 0.55, id="cost, unequal"),
        pytest.param(uneven_mix(lift=0.6), 0.7, id="uneven mix"),
    ],
)
def test_a_true_effect_is_still_found(experiment, least):
    assert share_of_claims(experiment, 200) > least


@pytest.mark.parametrize("accuracy", [0.9, 0.95])
@pytest.mark.parametrize(("prompts", "repeats"), [(20, 1), (100, 1), (8, 10), (20, 5)])
def test_the_interval_of_an_accuracy_covers_it(accuracy, prompts, repeats):
    """Most prompts are nearly always right, and a few are hard."""
    random, covered = Random(1), 0
    for _ in range(TRIALS):
        chances = [random.betavariate(accuracy, 1 - accuracy) for _ in range(prompts)]
        found = rate_estimate([[random.random() < p for _ in range(repeats)] for p in chances])
        covered += found.low <= accuracy <= found.high
    print(f" covers {covered / TRIALS:.1%}")
    assert covered / TRIALS > 0.91  # counts are coarse: 20 prompts at 95% give exactly 92.5%
