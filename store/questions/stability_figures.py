"""Whether runs that should agree do: on the winner, on the answer, and on the plan's steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from slowtui.store.catalog.tables import PlanRow
from slowtui.store.derive.answers import AnswerReader
from slowtui.store.derive.steps.matching import match_steps
from slowtui.store.model.summary import Summary
from slowtui.store.sources.collection import Task


class Agreement(NamedTuple):
    """The commonest result of a set of runs. A run with no result agrees with none."""

    result: str | None
    """None if no run has one."""
    runs: int
    of: int


@dataclass(eq=False)
class SharedStep:
    """A step followed across plans, in the wording of the first that has it."""

    step: PlanRow
    tasks: list[Summary] = field(default_factory=list)


class SharedSteps(NamedTuple):
    """An estimate, as it rests on step matching."""

    plans: list[Summary]
    """The runs that have a plan."""
    steps: list[SharedStep]
    """The most widely shared first."""
    overlap: float
    """The share of steps that two plans have in common, as a mean over all pairs."""

    def reach(self, step: SharedStep) -> str:
        """In how many of the plans a step is: all, most, some or one."""
        if len(step.tasks) == len(self.plans):
            return "all"
        if len(step.tasks) == 1:
            return "one"
        return "most" if 2 * len(step.tasks) > len(self.plans) else "some"


def by_prompt_and_configuration(tasks: Iterable[Task]) -> list[list[Task]]:
    """The runs that are repeats of each other."""
    found = defaultdict(list)
    for task in tasks:
        if task.summary.prompt_key and task.summary.configuration_key:
            found[task.summary.prompt_key, task.summary.configuration_key].append(task)
    return list(found.values())


def winner_agreement(tasks: Sequence[Summary]) -> Agreement | None:
    """Agent 2 is the same seat only within one configuration. Across several, the model counts."""
    same_council = len({task.configuration_key for task in tasks}) == 1
    winners = []
    for task in tasks:
        if task.winner and same_council:
            name, model = task.winner.name(), task.winner_model
            winners.append(name if model in (None, name) else f"{name} ({model})")
        elif task.winner_model:
            winners.append(task.winner_model)
        elif task.votes and not task.winner and not task.answer:
            winners.append("")  # its vote decided nothing
    return _commonest(winners, str.casefold) if len(winners) > 1 else None


def answer_agreement(tasks: Sequence[Summary]) -> Agreement | None:
    """None where there are no short answers, or they are to different prompts."""
    has_answers = any(task.answer or task.unanswered is not None for task in tasks)
    if not has_answers or len({task.prompt_key for task in tasks}) > 1:
        return None
    return _commonest([task.answer for task in tasks], _without_spelling)


def shared_steps(tasks: Sequence[Task]) -> SharedSteps | None:
    """None with fewer than two plans. A weak match does not count."""
    known: list[SharedStep] = []
    held: list[set[SharedStep]] = []
    planned = [task for task in tasks if task.rows["plan"]]
    for task in planned:
        steps = list(map(PlanRow._make, task.rows["plan"]))
        matches = match_steps([each.step for each in known], steps)
        same = {match.after: known[match.before] for match in matches if not match.uncertain}
        own = [same.get(number) or SharedStep(step) for number, step in enumerate(steps)]
        known += [each for each in own if not each.tasks]
        for each in own:
            each.tasks.append(task.summary)
        held.append(set(own))
    if len(held) < 2:
        return None
    overlap = fmean(2 * len(a & b) / (len(a) + len(b)) for a, b in combinations(held, 2))
    known.sort(key=lambda each: -len(each.tasks))
    return SharedSteps([task.summary for task in planned], known, overlap)


def _without_spelling(answer: str) -> str:
    """A summary has no truth, so the answer itself says whether it is a letter or a number."""
    return AnswerReader(question="", truth=answer).stance(answer) or answer


def _commonest(results: Sequence[str], key: Callable[[str], str]) -> Agreement:
    equals = defaultdict(list)
    for result in filter(None, results):
        equals[key(result)].append(result)
    most = max(equals.values(), key=len, default=[])
    return Agreement(min(most, key=len, default=None), len(most), len(results))
