"""Reads the TOML scripts, and expands their shorthand for plans.

A prompt's script lists `ideas`, each with its `wordings` ("Title | Description"), the ideas it
`needs`, and perhaps a success `metric`. A plan is then one line of words:

    audit             the idea, in its first wording
    audit2            the same idea, in its second wording
    cutover:seq,repl  with exactly these dependencies instead of the usual ones

A step can only depend on earlier steps, so no plan has a cycle or a dangling dependency.
"""

import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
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
