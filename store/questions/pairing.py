"""Two groups' runs paired like with like: by prompt, and by whatever else is unevenly mixed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from slowtui.store.model.summary import Summary
from slowtui.store.questions.conditions import Conditions, Values
from slowtui.store.questions.estimates import FEWEST_UNITS, estimate

_UNEVEN = 0.2
"""The p below which a mix is uneven. It is lax, as a miss costs more than a false alarm."""

Runs = Sequence[Summary]


class Match(NamedTuple):
    """Like runs of one prompt, in a group and in the baseline. Each side has some."""

    prompt: str
    own: Runs
    base: Runs


class Matching(NamedTuple):
    matches: list[Match]
    matched_on: list[str]
    """The conditions that are unevenly mixed, and so were held equal in each match."""
    unlike: list[str]
    """Those that could not be: the sides have too little in common, or it may be a result."""


def match_runs(own: Mapping[str, Runs], base: Mapping[str, Runs], among: Conditions) -> Matching:
    """`own` and `base` hold each side's runs by prompt key."""
    matches = [Match(prompt, runs, base[prompt]) for prompt, runs in own.items() if prompt in base]
    fewest = min(len(matches), FEWEST_UNITS)
    matched_on: list[str] = []
    # Holding one condition equal leaves runs out, which can even out another, or unsettle it.
    while True:
        uneven = [name for name, each in among.items() if _is_uneven(each.values, matches)]
        for name in uneven:
            narrower = _holding_equal(among[name].values, matches)
            if among[name].is_planned and len({match.prompt for match in narrower}) >= fewest:
                matches = narrower
                matched_on.append(name)
                break
        else:
            return Matching(matches, matched_on, uneven)


def _is_uneven(values: Values, matches: Sequence[Match]) -> bool:
    """Whether a value leans to one side. What falls at random, as a host may, is only noise."""
    leads = defaultdict(list)
    for _, *sides in matches:
        own, base = (Counter(values.get(run.task_id) for run in side) for side in sides)
        for value in own.keys() | base.keys():
            if lead := own[value] / own.total() - base[value] / base.total():
                leads[value].append(lead)
    return any(
        min(each) > 0 or max(each) < 0 or (estimate(each).p_value or 0) * len(leads) < _UNEVEN
        for each in leads.values()
    )


def _holding_equal(values: Values, matches: Sequence[Match]) -> list[Match]:
    narrower = []
    for prompt, own, base in matches:
        for value in dict.fromkeys(values.get(run.task_id) for run in own):
            sides = [[r for r in side if values.get(r.task_id) == value] for side in (own, base)]
            if all(sides):
                narrower.append(Match(prompt, *sides))
    return narrower
