"""Is the outcome stable? Whether repeats agree on the winner, the answer and the plan's steps."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.outliers import FEWEST_REPEATS
from slowtui.store.derive.answers import AnswerReader
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Cell, Grid, Row, Tone, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.cells import percent
from slowtui.store.questions.conditions import SETUP, conditions_of, mixed
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import has_whole_rounds
from slowtui.store.questions.question import Answer, Question, QuestionView, Study
from slowtui.store.questions.shared_steps import PLAN, SharedStep, SharedSteps, shared_steps
from slowtui.store.sources.collection import Task

_SECONDS_BETWEEN_ANSWERS = 0.4
_MOST_DOTS = 12
_REACHES = ("all", "most", "some", "one")
_NOTE = (
    "Winner and answer count the tasks that agree on the commonest one. A task with none agrees "
    "with no other."
)
_NOTE_ON_PLANS = (
    "Overlap is the share of steps that two plans have in common, and the last columns count the "
    "steps that are in all, most, some or one of the plans. Steps are matched by their wording, "
    "so these are estimates."
)


class Agreement(NamedTuple):
    """The commonest result of a set of tasks. A task with no result agrees with none."""

    result: str | None
    """None if no task has one."""
    same: int
    of: int


class TaskSet:
    """A set of tasks that should agree."""

    def __init__(self, repeats: Sequence[Task]) -> None:
        self.repeats, self.tasks = repeats, [task.summary for task in repeats]
        prompts = {task.prompt_key: task.prompt_name for task in self.tasks}
        labels = {task.configuration_key: task.label for task in self.tasks}
        self.prompt = _one_or_count(prompts.values(), "prompt")
        self.configuration = _one_or_count(labels.values(), "configuration")
        self.name = " · ".join(filter(None, (self.prompt, self.configuration)))
        self.winner, self.answer = _winner_agreement(self.tasks), _answer_agreement(self.tasks)
        self.shared: SharedSteps | None = None
        """None until the steps are matched, and with fewer than two plans."""


def _one_or_count(names: Collection[str], noun: str) -> str:
    return next(iter(names)) if len(names) == 1 else plural(len(names), noun)


def _by_prompt_and_configuration(tasks: Iterable[Task]) -> list[list[Task]]:
    """The tasks that are repeats of each other."""
    found = defaultdict(list)
    for task in tasks:
        if task.summary.prompt_key and task.summary.configuration_key:
            found[task.summary.prompt_key, task.summary.configuration_key].append(task)
    return list(found.values())


def _winner_agreement(tasks: Sequence[Summary]) -> Agreement | None:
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


def _answer_agreement(tasks: Sequence[Summary]) -> Agreement | None:
    """None where there are no short answers, or they are to different prompts."""
    has_answers = any(task.answer or task.unanswered is not None for task in tasks)
    if not has_answers or len({task.prompt_key for task in tasks}) > 1:
        return None
    return _commonest([task.answer for task in tasks], _without_spelling)


def _without_spelling(answer: str) -> str:
    """A summary has no truth, so the answer itself says whether it is a letter or a number."""
    return AnswerReader(question="", truth=answer).stance(answer) or answer


def _commonest(results: Sequence[str], key: Callable[[str], str]) -> Agreement:
    equals = defaultdict(list)
    for result in filter(None, results):
        equals[key(result)].append(result)
    most = max(equals.values(), key=len, default=[])
    return Agreement(min(most, key=len, default=None), len(most), len(results))


def _task_sets(study: Study) -> tuple[list[TaskSet], list[Toned]]:
    """The picked tasks as one set, or else each prompt's repeats; and sentences on the rest."""
    ended = [task for task in study.tasks if has_whole_rounds(task.summary)]
    found = [ended] if study.scope.picked else _by_prompt_and_configuration(ended)
    sets = [TaskSet(repeats) for repeats in found if len(repeats) >= FEWEST_REPEATS]
    sets.sort(key=lambda each: (each.prompt, each.configuration))
    reasons = Counter[str](task.state for task in study.summaries if not has_whole_rounds(task))
    reasons[f"fewer than {FEWEST_REPEATS} repeats"] = len(ended) - sum(len(s.repeats) for s in sets)
    cautions = cells.left_out(reasons, len(study.tasks))
    conditions = conditions_of(ended, FIELDS["configuration"])
    if varying := mixed(conditions, (each.tasks for each in sets)):
        cautions.insert(0, cells.mixing(varying))
    if not sets:
        needed = (
            f"It takes {FEWEST_REPEATS} completed tasks: marked ones, or repeats of one prompt."
        )
        cautions.insert(0, Toned(needed, "warning"))
    return sets, cautions


def _sets(study: Study) -> Iterator[Answer]:
    """Matching steps takes a while, so answers that lack some overlaps come before the whole."""
    sets, cautions = study.once(_task_sets)
    due = time.monotonic() + _SECONDS_BETWEEN_ANSWERS / 4
    for number in _match_steps(study, sets):
        if time.monotonic() > due:
            yield _answer(sets, cautions, f"matching steps, {number:,} of {len(sets):,}")
            due = time.monotonic() + _SECONDS_BETWEEN_ANSWERS
    yield _answer(sets, cautions, "")


def _match_steps(study: Study, sets: Sequence[TaskSet]) -> Iterator[int]:
    """Before each set, it yields how many are done."""
    try:
        for number, each in enumerate(sets):
            yield number
            each.shared = each.shared or shared_steps(each.repeats, study.caches)
    finally:
        for cache in study.caches:
            cache.save()


def _answer(sets: Sequence[TaskSet], cautions: list[Toned], pending: str) -> Answer:
    has_plans = any(each.tasks[0].format.has_plans for each in sets)
    note = f"{_NOTE} {_NOTE_ON_PLANS}" if has_plans else _NOTE
    grid = tabulate(
        "Tasks that should agree", _FIGURES, sets, lambda s: (s.name, s.tasks), note=note
    )
    by_row = dict(zip(grid.rows, sets, strict=True))

    def details(row: Row) -> Grid | None:
        return _step_grid([by_row[row]]) if by_row[row].shared else None

    findings = [
        *_agreement_findings("winner", [each.winner for each in sets], sets),
        *_agreement_findings("answer", [each.answer for each in sets], sets),
        *(() if pending else _overlap_findings(sets)),
    ]
    return Answer([*findings, *cautions], grid, details, pending)


def _agreement_findings(
    noun: str, agreements: Sequence[Agreement | None], sets: Sequence[TaskSet]
) -> Iterator[Toned]:
    known = [
        (found, len(each.tasks)) for found, each in zip(agreements, sets, strict=True) if found
    ]
    if len(sets) == len(known) == 1:
        [(found, size)] = known
        tasks = plural(size, "task")
        agreed = f"{found.same:,} of {tasks} have the same {noun}: {found.result}."
        yield Toned(agreed if found.same > 1 else f"No two of the {tasks} have the same {noun}.")
    elif known:
        same = sum(found.same == size for found, size in known)
        counted = plural(len(known), "set")
        yield Toned(f"In {same:,} of {counted} of repeats, every task has the same {noun}.")


def _overlap_findings(sets: Sequence[TaskSet]) -> Iterator[Toned]:
    if overlaps := [each.shared.overlap for each in sets if each.shared]:
        spread = f", from {percent(min(overlaps))} to {percent(max(overlaps))} by set"
        said = f"Two plans share {percent(fmean(overlaps))} of their steps on average (estimated)"
        yield Toned(f"{said}{spread if len(overlaps) > 1 else ''}.")


def _agreement_figures(
    noun: str, title: str, priority: int, agreement: Callable[[TaskSet], Agreement | None]
) -> list[Figure[TaskSet]]:
    """How many of a set's tasks agree and, under `title`, on what."""

    def count(each: TaskSet) -> Cell:
        found = agreement(each)
        return cells.out_of(found.same, found.of) if found else cells.UNKNOWN

    def result(each: TaskSet) -> Cell:
        found = agreement(each)
        if found is None or found.result is None or found.same < 2:
            return Cell()
        return cells.name(found.result, "quiet")

    return [
        shown(noun, count),
        shown(title, result, is_name=True, priority=priority),
        recorded(noun, lambda each: (found := agreement(each)) and found.result),
        recorded(f"same_{noun}", lambda each: (found := agreement(each)) and found.same),
    ]


def _reach_figure(reach: str) -> Figure[TaskSet]:
    return figure(
        reach,
        f"steps_in_{reach}",
        lambda each: each.shared and each.shared.reaches[reach],
        lambda count: Cell("0", tone="quiet") if count == 0 else cells.figure(count),
        priority=4 if reach == "some" else 3,
    )


_FIGURES: list[Figure[TaskSet]] = [
    name("prompt", "prompt", lambda each: each.prompt),
    name("configuration", "configuration", lambda each: each.configuration),
    figure("tasks", "tasks", lambda each: len(each.tasks), priority=6),
    *_agreement_figures("winner", "who", 5, lambda each: each.winner),
    *_agreement_figures("answer", "which", 2, lambda each: each.answer),
    figure("overlap", "overlap", lambda each: each.shared and each.shared.overlap, cells.share),
    *map(_reach_figure, _REACHES),
]


class StepInSet(NamedTuple):
    of: TaskSet
    shared: SharedSteps
    step: SharedStep

    @property
    def reach(self) -> str:
        return self.shared.reach(self.step)

    def cell(self, text: str) -> Cell:
        tones: dict[str, Tone] = {"all": "strong", "one": "quiet"}
        return Cell(text, len(self.step.tasks), tones.get(self.reach, "plain"))

    def dots(self) -> str:
        """Which of the plans have it or, among many, how many do."""
        if len(self.shared.plans) > _MOST_DOTS:
            return f"{len(self.step.tasks):,}/{len(self.shared.plans):,}"
        having = {task.task_id for task in self.step.tasks}
        return "".join("●" if plan.task_id in having else "·" for plan in self.shared.plans)


def _steps(study: Study) -> Answer:
    sets, cautions = study.once(_task_sets)
    list(_match_steps(study, sets))
    return Answer([*_overlap_findings(sets), *cautions], _step_grid(sets))


def _step_grid(sets: Sequence[TaskSet]) -> Grid:
    is_one = len(sets) == 1
    figures: list[Figure[StepInSet]] = [
        shown("set", lambda s: Cell() if is_one else cells.name(s.of.name), is_name=True),
        recorded("prompt", lambda s: s.of.prompt),
        recorded("configuration", lambda s: s.of.configuration),
        shown("in", lambda s: s.cell(s.reach)),
        shown("plans", lambda s: s.cell(s.dots())),
        name("step", "title", lambda s: s.step.step.title),
        recorded("reach", lambda s: s.reach),
        recorded("plans", lambda s: len(s.step.tasks)),
        recorded("of", lambda s: len(s.shared.plans)),
        recorded("task_ids", lambda s: [task.task_id for task in s.step.tasks]),
    ]
    steps = [StepInSet(s, s.shared, step) for s in sets if s.shared for step in s.shared.steps]
    title = f"Steps of {sets[0].prompt}" if is_one else "Steps"
    return tabulate(title, figures, steps, lambda s: (s.step.step.title, s.step.tasks))


_TABLES = (PLAN, SETUP)
QUESTION = Question(
    title="Is the outcome stable?",
    help="Show how far the repeats of a prompt agree on the winner, the answer and the plan.",
    examples=["runs/", "runs/ --task 8c6a --task 01f3 --task 77be"],
    picking="Give it three times or more, to compare these tasks and not repeats.",
    views=[
        QuestionView("sets", "each set of repeats", _sets, _TABLES),
        QuestionView(
            "steps",
            "the steps of each set's plans",
            _steps,
            _TABLES,
            applies=lambda task: task.format.has_plans,
            lists_details=True,
        ),
    ],
)
