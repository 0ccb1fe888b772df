"""Can the vote be trusted?"""

from collections.abc import Iterator, Sequence

from slowtui.store.base.text import plural
from slowtui.store.collection import Task
from slowtui.store.derive.leanings import Effect
from slowtui.store.experiment.bias import Bias, backing, biases, biases_by_model
from slowtui.store.experiment.estimates import FEWEST_CLUSTERS, is_significant
from slowtui.store.findings import cells
from slowtui.store.findings.cells import percent
from slowtui.store.findings.matrix import matrix
from slowtui.store.reports.sheet import (
    Axis,
    Cell,
    Column,
    Finding,
    Grid,
    Interval,
    Row,
    Sheet,
    Tone,
)

_NAMES = {
    Effect.FIRST_LISTED: "first listed",
    Effect.LONGEST: "longest",
    Effect.SAME_MODEL: "same model",
}
_SUBJECTS = {
    Effect.FIRST_LISTED: "The first-listed candidate",
    Effect.LONGEST: "The longest candidate",
    Effect.SAME_MODEL: "The voter's own model",
}
_UNKNOWN_BECAUSE = {
    Effect.FIRST_LISTED: "no voter's prompt shows the order of all its candidates",
    Effect.LONGEST: "no vote was between candidates of known and different lengths",
    Effect.SAME_MODEL: "no voter had its own model on the ballot beside a voter of another",
}
_KEYS = ("ballots", "observed", "expected", "low", "high", "tasks", "p_value", "p_adjusted")
_AXIS = Axis("share of ballots", 0, 1, "0%", "100%")
_METHOD = (
    "The line is the 95% interval, with the run as the unit, and the upright is what to expect: "
    "an even draw, or for the same model how the other voters of the same runs chose."
)


def bias_sheet(tasks: Sequence[Task]) -> Sheet:
    overall, by_model = biases(tasks), biases_by_model(tasks)
    ballots = sum(task.summary.votes or 0 for task in tasks)
    findings = [Finding("These runs have no ballots.", "warning")]
    if ballots:
        findings = [*map(_sentence, overall), *_self_favour(by_model)]
    if ballots > overall[0].ballots > 0:
        known = f"The order is known on {overall[0].ballots:,} of {plural(ballots, 'ballot')}."
        findings.append(Finding(known, "quiet"))

    caution = (
        " Length goes with quality, and a fixed order goes with the model in the first seat, "
        "so a gap is an association and not proof of bias."
    )
    grids = [
        _grid("effects", "How often it is chosen", "effect", overall, _METHOD + caution),
        _grid("models", "Votes for the voter's own model", "model", by_model, _METHOD),
        _matrix(tasks),
    ]
    return Sheet("Can the vote be trusted?", findings, grids)


def _sentence(bias: Bias) -> Finding:
    subject, found = _SUBJECTS[bias.effect], bias.observed
    if found is None or bias.expected is None:
        return Finding(f"{subject}: unknown, since {_UNKNOWN_BECAUSE[bias.effect]}.", "quiet")
    baseline = "from other voters" if bias.effect is Effect.SAME_MODEL else "by chance"
    against = f"against {percent(bias.expected)} {baseline}"
    if found.low is None or found.high is None:
        runs = plural(found.units, "run")
        why = "too few" if found.units < FEWEST_CLUSTERS else "too alike"
        return Finding(
            f"{subject} gets {percent(found.mean)}, {against}, in {runs}: {why} to tell."
        )
    said = f"{subject} gets {percent(found.mean)} ({percent(found.low)} to {percent(found.high)})"
    if is_significant(bias.p_adjusted):
        return Finding(f"{said}, {against}.", "strong")
    return Finding(f"{said}, {against}: that may be noise.")


def _self_favour(by_model: Sequence[Bias]) -> Iterator[Finding]:
    favouring = [
        bias.model or ""
        for bias in by_model
        if is_significant(bias.p_adjusted)
        and bias.observed
        and bias.observed.mean > (bias.expected or 0)
    ]
    if favouring:
        yield Finding(f"More for itself than others are: {', '.join(favouring)}.", "strong")
    elif any(bias.p_adjusted is not None for bias in by_model):
        yield Finding("No model is seen to favour itself.")


def _grid(name: str, title: str, first: str, found: Sequence[Bias], note: str) -> Grid:
    columns = [
        Column(first, is_name=True),
        Column("runs", priority=4),
        Column("ballots", priority=1),
        Column("chosen"),
        Column("expected"),
        Column("95% interval", priority=3),
        Column(""),
        Column("p", priority=5),
        Column("Holm", priority=2),
    ]
    rows = [_row(bias, first) for bias in found]
    return Grid(name, title, columns, rows, (first, *_KEYS), _AXIS, note=note)


def _row(bias: Bias, first: str) -> Row:
    name = bias.model or _NAMES[bias.effect]
    mean, _, low, high, p_value = bias.observed or (None, 0, None, None, None)
    tone: Tone = "strong" if is_significant(bias.p_adjusted) else "plain"
    span, drawn = cells.UNKNOWN, Cell()
    if low is not None and high is not None:
        span = Cell(f"{percent(low)} to {percent(high)}", low, "quiet")
    if mean is not None and bias.expected is not None:
        interval = Interval(mean, low, high, bias.expected)
        drawn = Cell("", mean - bias.expected, tone, interval=interval)
    shown = [
        cells.name(name),
        cells.figure(len(bias.tasks)),
        cells.figure(bias.ballots),
        cells.figure(mean, percent, tone),
        cells.share(bias.expected),
        span,
        drawn,
        cells.figure(p_value, cells.p_value),
        cells.figure(bias.p_adjusted, cells.p_value, tone),
    ]
    values = bias.ballots, mean, bias.expected, low, high, len(bias.tasks), p_value, bias.p_adjusted
    record = {first: bias.model or bias.effect.value} | dict(zip(_KEYS, values, strict=True))
    return Row(name, shown, bias.tasks, [record])


def _matrix(tasks: Sequence[Task]) -> Grid:
    keys = ("voter_model", "candidate_model", "ballots", "chosen", "rate")
    found = {
        pair: (
            cells.rate(cell.chosen, cell.ballots),
            dict(
                zip(
                    keys,
                    (*pair, cell.ballots, cell.chosen, cell.chosen / cell.ballots),
                    strict=True,
                )
            ),
        )
        for pair, cell in backing(tasks).items()
    }
    note = (
        "A row is the voter's model, and a column the candidate's. A figure is the share of the "
        "ballots on which that model stood. A model that favours itself stands out in its column."
    )
    summaries = [task.summary for task in tasks]
    return matrix("matrix", "Who votes for whom", "voter", found, keys, summaries, note)
