"""Would a cheaper council have done as well? The saved answers and ballots, under other rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.table import Table
from slowtui.store.derive.recount import OF_ANSWERS, RULE_NAMES, Recount, recounts
from slowtui.store.derive.usage import PricedCall, known_mean
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Axis, Cell, Grid, Interval, Row, Toned, quiet
from slowtui.store.questions import cells
from slowtui.store.questions.cells import percent
from slowtui.store.questions.estimates import FEWEST_UNITS, Estimate, Pair, bounded_mean, rate_gap
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.question import BY, Answer, QuestionView, Study
from slowtui.store.questions.rounds_gain import from_to, points
from slowtui.store.questions.rounds_series import ROUNDS, USAGE, pools, round_series
from slowtui.store.sources.collection import Task

_AS_RUN = ("rounds", "ballots")
_NOTE = (
    "Each rule is held against all rounds or all ballots of its own tasks. Correct is that share "
    "and then the rule's. Changed is how often the set of winners differs, so a tie that is made "
    "or broken counts. Fewer agents or voters is a mean over all subsets. "
    "A call is a proposal or a ballot, and saves is the mean for a task."
)


class StageCost(NamedTuple):
    role: str
    round: int | None
    cost: float | None
    """None unless every call is priced."""


def _stage_costs(calls: Sequence[PricedCall]) -> Iterator[StageCost]:
    stages = defaultdict(list)
    for call in calls:
        stages[call.role, call.round].append(call.cost)
    for stage, costs in stages.items():
        yield StageCost(*stage, None if None in costs else sum(filter(None, costs)))


RECOUNTS = Table("recounts", Recount, recounts, effort=2)
STAGE_COSTS = Table("stage_costs", StageCost, _stage_costs, Depth.USAGE, of_calls=True)


class Trial(NamedTuple):
    """One task under a rule, and as it was run."""

    task: Task
    recount: Recount
    as_run: Recount

    def saved(self) -> float | None:
        """The cost of the calls that the rule would not have made."""
        role = "agent" if self.recount.kind in OF_ANSWERS else "voter"
        stages = [stage for stage in self.task.rows[STAGE_COSTS] if stage.role == role]
        saved = 0.0
        for _, number, cost in stages:
            if number is None or cost is None:
                return None
            if number >= self.recount.round:
                saved += cost * (1 - self.recount.kept if number == self.recount.round else 1)
        return saved if stages else None


@dataclass(frozen=True)
class RuleResult:
    """One rule, over those tasks of a series to which it applies."""

    series: str
    kind: str
    number: int | None
    trials: Sequence[Trial]

    @property
    def rule(self) -> str:
        return RULE_NAMES[self.kind].format(number=self.number)

    @cached_property
    def prompts(self) -> list[list[Trial]]:
        by_prompt = defaultdict(list)
        for trial in self.trials:
            by_prompt[trial.task.summary.prompt_key].append(trial)
        return list(by_prompt.values())

    def means(self, value: Callable[[Trial], float | None]) -> list[float]:
        """One for each prompt, or none at all if some task's value is unknown."""
        values = [[value(trial) for trial in repeats] for repeats in self.prompts]
        if any(None in repeats for repeats in values):
            return []
        return [sum(filter(None, repeats)) / len(repeats) for repeats in values]

    def mean(self, value: Callable[[Trial], float | None]) -> float | None:
        return known_mean(self.means(value))

    @cached_property
    def right(self) -> float | None:
        return self.mean(lambda trial: trial.recount.right)

    @cached_property
    def right_as_run(self) -> float | None:
        """On the same tasks, which are fewer than the group's if not all can have the rule."""
        return self.mean(lambda trial: trial.as_run.right)

    @property
    def is_counted(self) -> bool:
        return all(trial.recount.changed is not None for trial in self.trials)

    @cached_property
    def changed(self) -> Estimate:
        shares = self.means(lambda trial: trial.recount.changed)
        if self.kind in _AS_RUN or len(shares) < FEWEST_UNITS:
            return Estimate(fmean(shares), len(shares))
        return bounded_mean(shares, 0, 1, against=0)

    @cached_property
    def gap(self) -> Estimate | None:
        """Its lead in correct answers on the council as it was run."""
        if self.right is None or self.kind in _AS_RUN:
            return None
        if self.kind in ("agreed", "stop"):  # each task is then correct or not
            pairs = [
                Pair(
                    repeats[0].task.summary.prompt_key,
                    [trial.recount.right or 0 for trial in repeats],
                    [trial.as_run.right or 0 for trial in repeats],
                )
                for repeats in self.prompts
            ]
            return rate_gap(pairs)
        gaps = self.means(lambda trial: (trial.recount.right or 0) - (trial.as_run.right or 0))
        if len(gaps) < FEWEST_UNITS:
            return Estimate(fmean(gaps), len(gaps))
        return bounded_mean(gaps, -1, 1, against=0)

    @cached_property
    def calls(self) -> tuple[float, int]:
        """Those that it needs, and those that were made."""
        counts = [trial.recount for trial in self.trials]
        return sum(each.calls for each in counts), sum(each.all_calls for each in counts)

    @cached_property
    def saved(self) -> float | None:
        needed, made = self.calls
        return self.mean(Trial.saved) if needed < made else None

    @property
    def changed_tasks(self) -> list[Summary]:
        """For the council as it was run, they are all its tasks."""
        is_all = self.kind in _AS_RUN
        return [trial.task.summary for trial in self.trials if is_all or trial.recount.changed]


def _rules(study: Study) -> Answer:
    all_series, left_out = study.once(round_series)
    by_id = {task.summary.task_id: task for task in study.tasks}
    groups = [(each.name, [by_id[task.task_id] for task in each.tasks]) for each in all_series]
    recounted = ([task.summary for task in tasks if task.rows[RECOUNTS]] for _, tasks in groups)
    pooled = [_results(*pool) for pool in pools(study, recounted)]
    by_group = [_results(*group) for group in groups]
    results = [result for own in by_group for result in own]
    counted = [result for result in results if result.is_counted]
    findings = [
        *(sentence for own in pooled for sentence in _sentences(own)),
        *cells.at_most([sentence for own in by_group for sentence in _sentences(own)], "finding"),
        *cells.left_out(left_out, len(study.tasks)),
        *_limits([task for _, tasks in groups for task in tasks], len(results) - len(counted)),
    ]
    return Answer(findings, _grid(study.scope[BY], counted))


def _limits(tasks: Sequence[Task], uncounted: int) -> Iterator[Toned]:
    if any(task.summary.format.has_plans for task in tasks):
        yield quiet("Only the last plans were voted on, so stopping earlier cannot be recounted.")
    if lacking := sum(not task.rows[RECOUNTS] for task in tasks):
        count = plural(lacking, "task")
        yield quiet(f"Not recounted, for want of short answers or a whole set of ballots: {count}.")
    if uncounted:
        yield quiet(f"Not shown, as the subsets are too many to count: {plural(uncounted, 'row')}.")


def _results(series: str, tasks: Sequence[Task]) -> list[RuleResult]:
    by_task = [{(row.kind, row.number): row for row in task.rows[RECOUNTS]} for task in tasks]
    kinds = list(RULE_NAMES)
    rules = {rule for rows in by_task for rule in rows}
    results = []
    for kind, number in sorted(rules, key=lambda rule: (kinds.index(rule[0]), rule[1] or 0)):
        trials = []
        for task, rows in zip(tasks, by_task, strict=True):
            if as_run := rows.get(("rounds" if kind in OF_ANSWERS else "ballots", None)):
                has_ended = kind == "agreed" or (kind == "stop" and as_run.round <= (number or 0))
                if recount := rows.get((kind, number), as_run if has_ended else None):
                    trials.append(Trial(task, recount, as_run))
        results.append(RuleResult(series, kind, number, trials))
    return results


def _sentences(results: Sequence[RuleResult]) -> Iterator[Toned]:
    """They are about fixed rules, since the best of many would flatter."""
    first = {result.kind: result for result in reversed(results) if result.is_counted}
    if (agreed := first.get("agreed")) and agreed.gap:
        correct, before = (
            units.fractional(sum(each.means(lambda trial: trial.recount.right)))
            for each in (agreed, first["rounds"])
        )
        yield Toned(
            f"{agreed.series}: stopping once all agree is correct on {correct} of "
            f"{plural(len(agreed.prompts), 'prompt')}, against {before} with all rounds"
            f"{_within(agreed.gap, points, ' points')}. {_saving(agreed)}"
        )
    elif agreed:
        yield Toned(
            f"{agreed.series}: stopping once all agree {_change(agreed)}. {_saving(agreed)}"
        )
    if alone := first.get("voters"):
        yield Toned(f"{alone.series}: a single voter {_change(alone)}. {_saving(alone)}")
    if others := first.get("others"):
        yield Toned(f"{others.series}: leaving out same-model votes {_change(others)}.")


def _change(result: RuleResult) -> str:
    share, prompts = percent(result.changed.mean), plural(len(result.prompts), "prompt")
    return f"changes the winner {share} of the time{_within(result.changed, percent)}, on {prompts}"


def _within(found: Estimate, unit: cells.Unit, after: str = "") -> str:
    return "" if found.low is None else f" ({cells.span(found, unit).text}{after})"


def _saving(result: RuleResult) -> str:
    needed, made = result.calls
    saved = f", and saves {units.dollars(result.saved)} a task" if result.saved else ""
    return f"It takes {needed:,.0f} of {plural(made, 'call')}{saved}."


def _grid(by: Field, results: Sequence[RuleResult]) -> Grid:
    grid = tabulate(
        "Under other rules",
        _figures(by),
        results,
        lambda result: (f"{result.series}, {result.rule}", result.changed_tasks),
        note=_NOTE,
        axis=Axis("changed", 0, 1, "0%", "100%"),
        task_count=len({trial.task.summary.task_id for each in results for trial in each.trials}),
    )
    rows = list(map(_leading_to_its_tab, grid.rows, results))
    return replace(grid, rows=rows, why_no_tasks="This rule changes the winner of no task.")


def _leading_to_its_tab(row: Row, result: RuleResult) -> Row:
    place = Place(Tab.ROUNDS if result.kind in OF_ANSWERS else Tab.VOTES)
    places = {task.task_id: place for task in row.tasks}
    return replace(row, places=places, only="" if result.kind in _AS_RUN else "changed-winner")


def _figures(by: Field) -> list[Figure[RuleResult]]:
    def drawn(result: RuleResult) -> Cell:
        mean, _, low, high, _ = result.changed
        return (
            Cell()
            if result.kind in _AS_RUN
            else Cell(order=mean, interval=Interval(mean, low, high))
        )

    def correct(result: RuleResult) -> Cell:
        if result.kind in _AS_RUN:
            return cells.share(result.right)
        return from_to(result.right_as_run, result.right, percent)

    return [
        name(by.name, "group", lambda r: r.series),
        name("rule", "rule", lambda r: r.rule),
        figure("prompts", "prompts", lambda r: len(r.prompts), priority=5),
        figure("tasks", "tasks", lambda r: len(r.trials)),
        shown("correct", correct),
        recorded("right", lambda r: r.right),
        recorded("right_as_run", lambda r: r.right_as_run),
        shown("points", lambda r: cells.figure(r.gap and r.gap.mean, points)),
        shown("95% interval", lambda r: cells.span(r.gap, points), priority=2),
        recorded("difference", lambda r: r.gap and r.gap.mean),
        recorded("difference_low", lambda r: r.gap and r.gap.low),
        recorded("difference_high", lambda r: r.gap and r.gap.high),
        figure("changed", "winner_changed", lambda r: r.changed.mean, cells.share),
        shown("", drawn, priority=3),
        recorded("winner_changed_low", lambda r: r.changed.low),
        recorded("winner_changed_high", lambda r: r.changed.high),
        figure("tied", "tied", lambda r: r.mean(lambda t: t.recount.tied), cells.share, priority=4),
        figure("calls", "calls", lambda r: cells.ratio(*r.calls), cells.share),
        figure(
            "saves",
            "saved_usd",
            lambda r: r.saved,
            lambda usd: cells.figure(usd, units.dollars),
            priority=1,
        ),
    ]


RULES = QuestionView(
    "rules",
    "what fewer rounds, agents or voters, or another voting rule, would have given",
    _rules,
    (ROUNDS, USAGE, RECOUNTS, STAGE_COSTS),
)
