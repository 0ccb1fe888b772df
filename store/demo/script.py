"""The demo's TOML scripts, and the repeats that are drawn from them to make an experiment.

A prompt's script lists `ideas`, each with its `wordings` ("Title | Description"), the ideas it
`needs`, and perhaps a success `metric`. A plan is then one line of words:

    audit             the idea, in its first wording
    audit2            the same idea, in its second wording
    cutover:seq,repl  with exactly these dependencies instead of the usual ones

A step can only depend on earlier steps, so no plan has a cycle or a dangling dependency.
"""

import tomllib
from collections.abc import Collection, Iterator
from datetime import timedelta
from pathlib import Path
from random import Random
from string import digits

from slowtui.store.base.jsontext import Json

FOLDER = Path(__file__).parent


def read_council() -> Json:
    return tomllib.loads((FOLDER / "configurations.toml").read_text("utf-8"))


def read_scripts() -> dict[str, Json]:
    paths = sorted((FOLDER / "prompts").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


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
