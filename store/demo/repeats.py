"""More runs of each prompt, drawn from its scripted plans, so that the demo is an experiment.

Each configuration has a set effect on the score, voters lean to the first plan that they are
shown, and one run thinks far too long. All of it is made up, and the same on every start.
"""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from slowtui.store.base.jsontext import Json
from slowtui.store.demo.script import expand_plan

_KEEPS_ITS_PLAN = 0.4
_TAKES_THE_FIRST_SHOWN = 0.45
_SCORE_NOISE = 0.25


def repeated_tasks(name: str, script: Json, shared: Json) -> Iterator[Json]:
    """Tasks in the form that a script gives them, with a `repeat` number."""
    plan = shared["repeats"]
    for repeat in range(1, plan["count"] + 1):
        for label, configuration in shared["configurations"].items():
            random = Random(f"{name}/{label}/{repeat}")
            rounds = _rounds(script, configuration, random)
            score = script["repeats"]["score"] + plan["effects"][label]
            yield {
                "configuration": label,
                "repeat": repeat,
                "started": plan["started"] + timedelta(days=repeat, minutes=random.randrange(1200)),
                "rounds": rounds,
                "votes": [
                    _vote(script, rounds[-1], random) for _ in range(configuration["num_voters"])
                ],
                "analyses": [_analysis(script, round(random.gauss(score, _SCORE_NOISE), 1))],
                "effort": 12 if [name, label, repeat] == plan["runaway"] else 1,
            }


def _rounds(script: Json, configuration: Json, random: Random) -> list[list[str]]:
    """Agents start from some scripted first plan, and may move on to some scripted later one."""
    scripted = [task["rounds"] for task in script["tasks"]]
    first = [plan for rounds in scripted for plan in rounds[0]]
    later = [plan for rounds in scripted for plans in rounds[1:] for plan in plans]
    rounds = [random.sample(first, len(configuration["proposers"]))]
    for _ in range(configuration["refinement_rounds"]):
        rounds.append(
            [
                own if random.random() < _KEEPS_ITS_PLAN else random.choice(later)
                for own in rounds[-1]
            ]
        )
    return rounds


def _vote(script: Json, plans: list[str], random: Random) -> tuple[int, str, list[int]]:
    """The agent chosen, the reason, and the agents in the order shown."""
    order = random.sample(range(1, len(plans) + 1), len(plans))
    agent = order[0] if random.random() < _TAKES_THE_FIRST_SHOWN else random.choice(order)
    step = random.choice(expand_plan(plans[agent - 1], script["ideas"])["steps"])
    return agent, script["repeats"]["justification"].format(agent=agent, step=step["title"]), order


def _analysis(script: Json, score: float) -> Json:
    brief = script["repeats"]["brief"].format(score=score)
    return {"version": 5, "brief": brief, "rounds": [], "outcome": {"score": score}}
