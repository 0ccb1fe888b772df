"""What was set before a run began, as values that can be held against another run's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import leaves
from slowtui.store.model.run import Run

ANALYST, TEMPERATURE = "analyst", "temperature"


class Setting(NamedTuple):
    name: str
    """A stored field's path, such as task.template, or else `ANALYST` or `TEMPERATURE`."""
    value: str | float
    """As `comparable` gives it."""


def settings(run: Run) -> Iterator[Setting]:
    """Lists are left out: they hold an entry for each agent, so they differ with the council."""
    stored = {"task": run.read_setup().get("task"), "config": run.settings}
    for path, value in leaves(stored, ""):
        if isinstance(value, str | int | float) and "[" not in path:
            yield Setting(path, comparable(value))

    used = {comparable(proposal.llm.settings.get(TEMPERATURE)) for proposal in run.proposals}
    if temperatures := sorted(each for each in used if isinstance(each, float)):
        only = temperatures[0] if len(temperatures) == 1 else temperatures
        yield Setting(TEMPERATURE, comparable(only))
    if run.analyses:
        newest = run.analyses[0]
        version = newest.stored.get("analyst_version") if isinstance(newest.stored, dict) else None
        yield Setting(ANALYST, comparable([newest.llm.model, version]))


def comparable(value: Any) -> str | float:
    """A number as it is. Anything else is a digest, since it may be long or a secret."""
    if isinstance(value, int | float) and abs(value) < 2**53:
        return float(value)
    return content_key(repr(value))
