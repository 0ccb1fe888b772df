"""The demo's TOML scripts, and the repeats that are drawn from them to make an experiment.

A prompt's script lists `ideas`, each with its `wordings` ("Title | Description"), the ideas it
`needs`, and perhaps a success `metric`. A plan is then one line of words:

    audit             the idea, in its first wording
    audit2            the same idea, in its second wording
    cutover:seq,repl  with exactly these dependencies instead of the usual ones

A step can only depend on earlier steps, so no plan has a cycle or a dangling dependency.

A script may write out some `tasks` in full, where a vote is [agent, justification]. Its `repeats`
are drawn by chance from those tasks' plans, and from the `first` and `later` plans that it lists.
"""

import tomllib
from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import chain
from pathlib import Path
from random import Random
from string import digits

from slowtui.store.base.jsontext import Json

FOLDER = Path(__file__).parent


def read_toml(name: str) -> Json:
    return tomllib.loads((FOLDER / name).read_text("utf-8"))


def read_scripts() -> dict[str, Json]:
    paths = sorted((FOLDER / "prompts").glob("*.toml"))
    return {path.stem: read_toml(f"prompts/{path.name}") for path in paths}


def expand_plan(line: str, ideas: Json) -> Json:
    """A plan as a model would answer it, with steps labelled S1, S2 and so on."""
    labels: dict[str, str] = {}
    ancestors: dict[str, set[str]] = {}
    steps: list[Json] = []
    for word in line.split():
        wording, _, wired = word.partition(":")
        idea = wording.rstrip(digits)
        text = ideas[idea]["wordings"][int(wording.removeprefix(idea) or 1) - 1]
        title, description = text.split(" | ")
        needs = set(wired.split(",") if wired else _needs(idea, ideas, labels))
        implied = {ancestor for need in needs for ancestor in ancestors[need]}
        direct = needs if wired else needs - implied
        dependencies = [label for name, label in labels.items() if name in direct]
        labels[idea], ancestors[idea] = f"S{len(steps) + 1}", needs | implied
        step = {"step_id": labels[idea], "title": title, "description": description}
        steps.append(step | {"dependencies": dependencies})
    metrics = [f"- {ideas[idea]['metric']}" for idea in labels if "metric" in ideas[idea]]
    return {
        "steps": steps,
        "estimated_complexity": "High" if len(steps) > 10 else "Medium",
        "success_metrics": "\n".join(metrics),
    }


def _needs(idea: str, ideas: Json, earlier: Collection[str]) -> Iterator[str]:
    """An idea that the plan leaves out is replaced by what that idea needs."""
    for need in ideas[idea].get("needs", "").split():
        yield from [need] if need in earlier else _needs(need, ideas, earlier)


_KEEPS_ITS_PLAN = 0.4
_TAKES_THE_FIRST_SHOWN = 0.55
_SCORE_NOISE = 0.45
_SECOND_OPINION_NOISE = 0.7


def repeated_tasks(name: str, script: Json, shared: Json) -> Iterator[Json]:
    """Tasks in the form that a script gives them, with a `repeat` number."""
    plan = shared["repeats"] | script["repeats"]
    for repeat in range(1, plan["count"] + 1):
        for label, configuration in shared["configurations"].items():
            random = Random(f"{name}/{label}/{repeat}")
            rounds = _rounds(script, configuration, random)
            votes = _votes(plan, rounds[-1], configuration["num_voters"], script["ideas"], random)
            yield {
                "configuration": label,
                "repeat": repeat,
                "started": plan["started"] + timedelta(days=repeat, minutes=random.randrange(1200)),
                "rounds": rounds,
                "votes": list(votes),
                "analyses": [_analysis(plan, label, random)],
                "effort": 12 if [name, label, repeat] == plan["runaway"] else 1,
            }


def _rounds(script: Json, configuration: Json, random: Random) -> list[list[str]]:
    """Agents start from some first plan, and may move on to some later one."""
    first, later = (list(script["repeats"].get(key, ())) for key in ("first", "later"))
    for task in script.get("tasks", ()):
        first += task["rounds"][0]
        later += chain.from_iterable(task["rounds"][1:])
    rounds = [random.sample(first, len(configuration["proposers"]))]
    for _ in range(configuration["refinement_rounds"]):
        rounds.append(
            [
                own if random.random() < _KEEPS_ITS_PLAN else random.choice(later)
                for own in rounds[-1]
            ]
        )
    return rounds


def _votes(
    plan: Json, finalists: list[str], voters: int, ideas: Json, random: Random
) -> Iterator[tuple[int, str, list[int]]]:
    """For each voter: the agent chosen, the reason, and the agents in the order shown."""
    agents = range(1, len(finalists) + 1)
    favourite = random.choice(agents)
    for _ in range(voters):
        order = random.sample(agents, len(agents))
        agent = order[0] if random.random() < _TAKES_THE_FIRST_SHOWN else favourite
        step = random.choice(expand_plan(finalists[agent - 1], ideas)["steps"])
        yield agent, plan["justification"].format(agent=agent, step=step["title"]), order


def _analysis(plan: Json, label: str, random: Random) -> Json:
    score = round(random.gauss(plan["score"] + plan["effects"][label], _SCORE_NOISE), 1)
    grade = min(round(random.gauss(score, _SECOND_OPINION_NOISE)), 10)
    return {
        "version": 5,
        "brief": plan["brief"].format(score=score),
        "rounds": [],
        "outcome": {"score": score},
        "second_opinion": plan["second_opinion"] | {"score": grade},
    }
