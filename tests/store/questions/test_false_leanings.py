"""Voters with no leaning may be said to have one in one experiment of twenty. Draws are seeded."""

from functools import cache
from random import Random

import pytest

from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.head import Format, Head
from slowtui.store.model.records import Proposal, Vote
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.questions.bias import LEANINGS, Effect, biases, biases_by_model
from slowtui.store.questions.estimates import is_significant
from slowtui.store.sources.collection import Task

HEAD = Head(Format("made-up", "Made up"), "id", "completed", "complete")
# Of 400 draws at a true 5%, 99% of seeds give at most 7.75%.
TRIALS, MOST = 400, 0.0775


def runs_of_a_prompt(random, name, seats, voters, repeats, choose):
    """Every repeat brings the same candidates, in the same order. There are three models."""
    candidates = []
    for seat, length in enumerate(random.sample(range(1, 99), seats)):
        llm = Llm(model=f"model {seat % 3}")
        proposal = Proposal(
            id=str(seat), agent=Agent(seat), agent_label="", round=0, text="x" * length, llm=llm
        )
        candidates.append(Candidate(proposal.id, "", proposal))
    tastes = random.sample(candidates, seats)
    summary = Summary.of_head("", HEAD._replace(prompt_key=name))
    tasks = []
    for _ in range(random.choice(repeats)):
        votes = [
            Vote(
                id="",
                voter=Agent(number),
                voter_label="",
                round=0,
                llm=Llm(model=f"model {number % 3}"),
                picks=[choose(random, candidates, tastes, number % 3).id],
            )
            for number in range(random.choice(voters))
        ]
        election = Election(0, Rule.CHOICE, candidates, votes, shown_in_order=True)
        run = Run(key="", stamp="", head=HEAD, elections=[election])
        tasks.append(Task(summary, {LEANINGS: list(LEANINGS.rows_of(run))}))
    return tasks


def at_random(random, candidates, tastes, model):
    return random.choice(candidates)


def mostly_the_favourite(random, candidates, tastes, model):
    return tastes[0] if random.random() < 0.7 else random.choice(candidates)


def always_the_favourite(random, candidates, tastes, model):
    return tastes[0]


def any_but_the_worst(random, candidates, tastes, model):
    return random.choice(tastes[:-1])


def each_model_its_favourite(random, candidates, tastes, model):
    return tastes[model] if random.random() < 0.9 else random.choice(candidates)


def often_the_first(random, candidates, tastes, model):
    return candidates[0] if random.random() < 0.45 else random.choice(candidates)


def often_its_own(random, candidates, tastes, model):
    return candidates[model] if random.random() < 0.45 else random.choice(candidates)


@cache
def prompts_to_draw_from(*design):
    random = Random(1)
    return [runs_of_a_prompt(random, str(number), *design) for number in range(600)]


def experiments(choose, prompts, repeats, seats=3, voters=(3,), trials=TRIALS):
    random, pool = Random(2), prompts_to_draw_from(seats, voters, repeats, choose)
    for _ in range(trials):
        yield [task for runs in random.sample(pool, prompts) for task in runs]


def claims(found):
    return any(is_significant(bias.p_adjusted) for bias in found)


NO_LEANING = {
    "repeats of prompts with a favourite": (mostly_the_favourite, 8, (12,)),
    "few prompts": (mostly_the_favourite, 4, (12,)),
    "unequal repeats": (mostly_the_favourite, 8, (1, 1, 2, 20)),
    "unequal numbers of voters": (mostly_the_favourite, 30, (1,), 3, (2, 3, 9)),
    "seven candidates": (mostly_the_favourite, 8, (4,), 7),
    "voters that all agree": (always_the_favourite, 8, (3,)),
    "one bad candidate": (any_but_the_worst, 6, (12,)),
    "each model has a taste": (each_model_its_favourite, 8, (4,), 7),
    "independent voters": (at_random, 60, (1,)),
}


@pytest.mark.parametrize("design", NO_LEANING.values(), ids=NO_LEANING)
def test_voters_with_no_leaning_are_seldom_said_to_have_one(design):
    drawn = list(experiments(*design))
    found = [biases(tasks) for tasks in drawn]
    for number, effect in enumerate(Effect):
        alone = sum(is_significant(each[number].observed.p_value) for each in found)
        assert alone / TRIALS < MOST, effect
    assert sum(map(claims, found)) / TRIALS < MOST
    assert sum(claims(biases_by_model(tasks)) for tasks in drawn) / TRIALS < MOST


@pytest.mark.parametrize(
    ("choose", "effect", "prompts", "repeats"),
    [
        (often_the_first, Effect.FIRST_LISTED, 12, (12,)),
        (often_the_first, Effect.FIRST_LISTED, 30, (1,)),
        (often_its_own, Effect.SAME_MODEL, 12, (12,)),
    ],
)
def test_a_real_leaning_is_found(choose, effect, prompts, repeats):
    drawn = experiments(choose, prompts, repeats, trials=100)
    assert sum(claims(b for b in biases(tasks) if b.effect is effect) for tasks in drawn) > 85


def test_an_interval_leaves_out_the_expected_rate_just_when_its_p_is_small():
    for tasks in experiments(often_the_first, 8, (2,), trials=100):
        for bias in biases(tasks):
            holds_it = bias.observed.low <= bias.expected <= bias.observed.high
            assert holds_it != is_significant(bias.observed.p_value)
