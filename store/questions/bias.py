"""Can the vote be trusted?"""

from collections.abc import Iterator, Sequence

from slowtui.store.base.text import plural
from slowtui.store.derive.voting_bias import Effect
from slowtui.store.output.sheet import (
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
from slowtui.store.questions import cells
from slowtui.store.questions.bias_figures import (
    Bias,
    backing,
    biases,
    biases_by_model,
    unknown_orders,
)
from slowtui.store.questions.cells import percent
from slowtui.store.questions.counts import share_or_count
from slowtui.store.questions.estimates import is_significant
from slowtui.store.questions.matrix import matrix
from slowtui.store.sources.collection import Task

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
_KEYS = (
    *("ballots", "observed", "expected", "low", "high"),
    *("tasks", "prompts", "p_value", "p_adjusted"),
)
_AXIS = Axis("share of ballots", 0, 1, "0%", "100%")
_METHOD = (
    "Each prompt counts once. The line is the 95% interval, and the upright is what to expect: "
    "an even draw, or for the same model how the other voters of the same runs chose."
)


def bias_sheet(tasks: Sequence[Task]) -> Sheet:
    overall, by_model = biases(tasks), biases_by_model(tasks)
    in_order = overall[0].ballots
    choices = in_order + unknown_orders(tasks)
    ballots = sum(task.summary.votes or 0 for task in tasks)
    findings = [*map(_sentence, overall), *_self_favour(by_model)] if choices else []
    findings += _ballots_left_out(ballots, choices, in_order)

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
    prompts = plural(found.units, "prompt")
    if found.low is None or found.high is None:
        return Finding(f"{subject}: too few to tell, with {prompts}.")
    baseline = "from other voters" if bias.effect is Effect.SAME_MODEL else "by chance"
    said = (
        f"{subject} gets {percent(found.mean)} ({percent(found.low)} to {percent(found.high)}) "
        f"on {prompts}, against {percent(bias.expected)} {baseline}"
    )
    if is_significant(bias.p_adjusted):
        return Finding(f"{said}.", "strong")
    if is_significant(found.p_value):
        return Finding(f"{said}: that may be noise, as several effects are tested.")
    return Finding(f"{said}: that may be noise.")


def _self_favour(by_model: Sequence[Bias]) -> Iterator[Finding]:
    tested = [bias for bias in by_model if bias.p_adjusted is not None]
    clear = [bias for bias in tested if is_significant(bias.p_adjusted)]
    for bias in clear:
        if bias.observed and bias.expected is not None:
            own, others = percent(bias.observed.mean), percent(bias.expected)
            said = f"{bias.model} gives its own model {own} of its votes, and others give {others}."
            yield Finding(said, "strong")
    if tested and not clear:
        yield Finding("Model by model, no leaning toward itself can be told from noise.")


def _ballots_left_out(ballots: int, choices: int, in_order: int) -> Iterator[Finding]:
    """Of all ballots, some are valid choices among several, and of those some have an order."""
    if not ballots:
        yield Finding("These runs have no ballots.", "warning")
    elif choices < ballots:
        count = f"{ballots - choices:,} of {plural(ballots, 'ballot')}"
        said = f"Left out {count}, which were invalid or had a single candidate."
        yield Finding(said, "quiet" if choices else "warning")
    if 0 < in_order < choices:
        yield Finding(f"The order is known on {in_order:,} of {choices:,} ballots.", "quiet")


def _grid(name: str, title: str, first: str, found: Sequence[Bias], note: str) -> Grid:
    columns = [
        Column(first, is_name=True),
        Column("prompts", priority=1),
        Column("runs", priority=6),
        Column("ballots", priority=4),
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
    mean, prompts, low, high, p_value = bias.observed or (None, 0, None, None, None)
    tone: Tone = "strong" if is_significant(bias.p_adjusted) else "plain"
    span, drawn = cells.UNKNOWN, Cell()
    if low is not None and high is not None:
        span = Cell(f"{percent(low)} to {percent(high)}", low, "quiet")
    if mean is not None and bias.expected is not None:
        interval = Interval(mean, low, high, bias.expected)
        drawn = Cell("", mean - bias.expected, tone, interval=interval)
    shown = [
        cells.name(name),
        cells.figure(prompts),
        cells.figure(len(bias.tasks)),
        cells.figure(bias.ballots),
        cells.figure(mean, percent, tone),
        cells.share(bias.expected),
        span,
        drawn,
        cells.figure(p_value, cells.p_value),
        cells.figure(bias.p_adjusted, cells.p_value, tone),
    ]
    values = (
        *(bias.ballots, mean, bias.expected, low, high),
        *(len(bias.tasks), prompts, p_value, bias.p_adjusted),
    )
    record = {first: bias.model or bias.effect.value} | dict(zip(_KEYS, values, strict=True))
    return Row(name, shown, bias.tasks, [record])


def _matrix(tasks: Sequence[Task]) -> Grid:
    keys = ("voter_model", "candidate_model", "ballots", "chosen", "rate")
    found = {
        pair: (
            share_or_count(cell.chosen, cell.ballots),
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
        "ballots on which that model stood against another. These figures are not tested."
    )
    summaries = [task.summary for task in tasks]
    return matrix("matrix", "Who votes for whom", "voter", found, keys, summaries, note)
