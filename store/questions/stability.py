"""Is the outcome stable?"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.outliers import FEWEST_REPEATS
from slowtui.store.output.sheet import Cell, Column, Finding, Grid, Row, Sheet, Tone
from slowtui.store.questions import cells
from slowtui.store.questions.cells import percent
from slowtui.store.questions.conditions import conditions_of, mixed
from slowtui.store.questions.rounds_figures import has_whole_rounds
from slowtui.store.questions.stability_figures import (
    Agreement,
    SharedSteps,
    answer_agreement,
    by_prompt_and_configuration,
    shared_steps,
    winner_agreement,
)
from slowtui.store.sources.collection import Task

_TITLE = "Is the outcome stable?"
_SECONDS_BETWEEN_SHEETS = 0.4
_MOST_DOTS = 12
_REACHES = ("all", "most", "some", "one")
_COLUMNS = [
    Column("prompt", is_name=True),
    Column("configuration", is_name=True),
    Column("runs", priority=6),
    Column("winner"),
    Column("who", is_name=True, priority=5),
    Column("answer"),
    Column("which", is_name=True, priority=2),
    Column("overlap"),
    *(Column(reach, priority=4 if reach == "some" else 3) for reach in _REACHES),
]
_KEYS = (
    *("prompt", "configuration", "tasks", "winner", "same_winner", "answer", "same_answer"),
    *("overlap", *(f"steps_in_{reach}" for reach in _REACHES)),
)
_STEP_KEYS = ("prompt", "configuration", "title", "reach", "plans", "of", "task_ids")
_NOTE = (
    "Winner and answer count the runs that agree on the commonest one. A run with none agrees "
    "with no other."
)
_NOTE_ON_PLANS = (
    "Overlap is the share of steps that two plans have in common, and the last columns count the "
    "steps that are in all, most, some or one of the plans. Steps are matched by their wording, "
    "so these are estimates."
)


def stability_sheets(tasks: Sequence[Task], *, together: bool) -> Iterator[Sheet]:
    """The runs `together` as one set, or else each prompt's repeats in each configuration.

    Matching steps takes a while, so sheets that lack some overlaps come before the whole one.
    """
    ended = [task for task in tasks if has_whole_rounds(task.summary)]
    found = [ended] if together else by_prompt_and_configuration(ended)
    sets = [runs for runs in found if len(runs) >= FEWEST_REPEATS]
    sets.sort(key=_names)
    reasons = Counter[str](t.summary.state for t in tasks if not has_whole_rounds(t.summary))
    reasons[f"fewer than {FEWEST_REPEATS} repeats"] = len(ended) - sum(map(len, sets))
    cautions = cells.left_out(reasons, len(tasks))
    summaries = ([task.summary for task in runs] for runs in sets)
    if varying := mixed(conditions_of(ended, FIELDS["configuration"]), summaries):
        cautions.insert(0, cells.mixing(varying))

    rows, due = [_row(runs, None) for runs in sets], time.monotonic() + _SECONDS_BETWEEN_SHEETS / 4
    for number, runs in enumerate(sets):
        if time.monotonic() > due:
            yield _sheet(rows, cautions, f"matching steps, {number:,} of {len(sets):,}")
            due = time.monotonic() + _SECONDS_BETWEEN_SHEETS
        rows[number] = _row(runs, shared_steps(runs))
    yield _sheet(rows, cautions, "")


def _sheet(rows: Sequence[Row], cautions: list[Finding], pending: str) -> Sheet:
    has_plans = any(row.tasks[0].format.has_plans for row in rows)
    note = f"{_NOTE} {_NOTE_ON_PLANS}" if has_plans else _NOTE
    grid = Grid("sets", "Runs that should agree", _COLUMNS, list(rows), _KEYS, note=note)
    return Sheet(_TITLE, [*_findings(grid, pending), *cautions], [grid], pending)


def _findings(grid: Grid, pending: str) -> Iterator[Finding]:
    records = grid.records
    if not records:
        needed = f"It takes {FEWEST_REPEATS} completed runs: marked ones, or repeats of one prompt."
        yield Finding(needed, "warning")
    for noun in ("winner", "answer"):
        known = [record for record in records if record[f"same_{noun}"] is not None]
        if len(records) == len(known) == 1:
            same, runs = known[0][f"same_{noun}"], plural(known[0]["tasks"], "run")
            agreed = f"{same:,} of {runs} have the same {noun}: {known[0][noun]}."
            yield Finding(agreed if same > 1 else f"No two of the {runs} have the same {noun}.")
        elif known:
            same = sum(record[f"same_{noun}"] == record["tasks"] for record in known)
            sets = plural(len(known), "set")
            yield Finding(f"In {same:,} of {sets} of repeats, every run has the same {noun}.")
    overlaps = [record["overlap"] for record in records if record["overlap"] is not None]
    if overlaps and not pending:
        spread = f", from {percent(min(overlaps))} to {percent(max(overlaps))} by set"
        said = f"Two plans share {percent(fmean(overlaps))} of their steps on average (estimated)"
        yield Finding(f"{said}{spread if len(overlaps) > 1 else ''}.")


def _names(runs: Sequence[Task]) -> tuple[str, str]:
    """The prompt and the configuration, or how many of them there are."""
    prompts = {task.summary.prompt_key: task.summary.prompt_name for task in runs}
    labels = {task.summary.configuration_key: task.summary.label for task in runs}
    prompt, label = (
        next(iter(names.values())) if len(names) == 1 else plural(len(names), noun)
        for names, noun in ((prompts, "prompt"), (labels, "configuration"))
    )
    return prompt, label


def _row(runs: Sequence[Task], shared: SharedSteps | None) -> Row:
    tasks, names = [task.summary for task in runs], _names(runs)
    winner, answer = winner_agreement(tasks), answer_agreement(tasks)
    reaches = Counter(map(shared.reach, shared.steps)) if shared else None
    counts = [None if reaches is None else reaches[reach] for reach in _REACHES]
    overlap = shared.overlap if shared else None
    shown = [
        *map(cells.name, names),
        cells.figure(len(tasks)),
        *_agreement(winner),
        *_agreement(answer),
        cells.share(overlap),
        *(Cell("0", tone="quiet") if count == 0 else cells.figure(count) for count in counts),
    ]
    agreed = (
        value for found in (winner, answer) for value in (found[:2] if found else (None, None))
    )
    record = dict(zip(_KEYS, (*names, len(tasks), *agreed, overlap, *counts), strict=True))
    detail = _steps(shared, names) if shared else None
    return Row(" · ".join(filter(None, names)), shown, tasks, [record], detail)


def _agreement(found: Agreement | None) -> list[Cell]:
    if found is None:
        return [cells.UNKNOWN, Cell()]
    count = Cell(f"{found.runs:,}/{found.of:,}", found.runs / found.of)
    return [count, cells.name(found.result, "quiet") if found.result and found.runs > 1 else Cell()]


def _steps(shared: SharedSteps, names: tuple[str, str]) -> Grid:
    rows = []
    for each in shared.steps:
        reach, ids = shared.reach(each), [task.task_id for task in each.tasks]
        count = f"{len(ids):,}/{len(shared.plans):,}"
        if len(shared.plans) <= _MOST_DOTS:
            count = "".join("●" if plan.task_id in ids else "·" for plan in shared.plans)
        tone: Tone = "strong" if reach == "all" else "quiet" if reach == "one" else "plain"
        shown = [
            Cell(reach, len(ids), tone),
            Cell(count, len(ids), tone),
            cells.name(each.step.title),
        ]
        values = (*names, each.step.title, reach, len(ids), len(shared.plans), ids)
        rows.append(
            Row(each.step.title, shown, each.tasks, [dict(zip(_STEP_KEYS, values, strict=True))])
        )
    columns = [Column("in"), Column("plans"), Column("step", is_name=True)]
    return Grid("steps", f"Steps of {names[0]}", columns, rows, _STEP_KEYS)
