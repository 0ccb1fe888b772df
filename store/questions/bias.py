"""Can the vote be trusted? Whether voters lean toward the first, the longest or their own model.

The voters of a task read the same plans, and the repeats of a prompt bring much the same plans
again. So each prompt gives one rate, the mean of its tasks', and counts once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.table import Table
from slowtui.store.derive.prompts.passages import order_shown
from slowtui.store.derive.tally import own_model_votes
from slowtui.store.model.depth import Depth
from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Axis, Cell, Grid, Interval, Tone, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.cells import percent, share_or_count
from slowtui.store.questions.estimates import (
    FEWEST_UNITS,
    Estimate,
    bounded_mean,
    holm,
    is_significant,
)
from slowtui.store.questions.figures import Figure, figure, matrix, recorded, shown, tabulate
from slowtui.store.questions.question import Answer, Question, QuestionView, Study
from slowtui.store.sources.collection import Task

Ballot = tuple[Vote, list[Candidate]]
"""A valid vote, and the candidates that it puts on top."""


class Effect(StrEnum):
    FIRST_LISTED = auto()
    LONGEST = auto()
    SAME_MODEL = auto()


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
_AXIS = Axis("share of ballots", 0, 1, "0%", "100%")
_METHOD = (
    "Each prompt counts once. The line is the 95% interval, and the upright is what to expect: "
    "an even draw, or for the same model how the other voters of the same tasks chose."
)


# What one task's voters chose, beside what voters with no leaning would have chosen. A ballot
# counts once, and one that puts several candidates on top is shared among them.


class Leaning(NamedTuple):
    """Counts of ballots, which add up over tasks."""

    effect: str
    model: str | None
    """The voters' model."""
    ballots: int
    """Those on which the effect could show."""
    observed: float
    expected: float
    unknown: int = 0
    """Further ballots, on which the order of the candidates is unknown."""


class Support(NamedTuple):
    """How the voters of one model treated the candidates of another."""

    voter_model: str
    candidate_model: str
    ballots: int
    """Those on which that model stood against another."""
    chosen: float


def _leaning_rows(run: Run) -> Iterator[Leaning]:
    each = defaultdict(list)
    for election, ballots in _contests(run):
        for effect in (_first_listed, _longest, _same_model):
            for name, model, *counts in effect(election, ballots):
                each[name, model].append(counts)
    for (name, model), found in each.items():
        yield Leaning(name, model, *map(sum, zip(*found, strict=True)))


def _support_rows(run: Run) -> Iterator[Support]:
    offered: Counter[tuple[str, str]] = Counter()
    chosen: dict[tuple[str, str], float] = defaultdict(float)
    for election, ballots in _contests(run):
        for model, candidates in _by_model(election).items():
            for vote, favourites in ballots:
                if vote.llm.model and len(candidates) < len(election.candidates):
                    offered[vote.llm.model, model] += 1
                    chosen[vote.llm.model, model] += _share(favourites, candidates)
    return (Support(*pair, offered[pair], chosen[pair]) for pair in offered)


def _contests(run: Run) -> Iterator[tuple[Election, list[Ballot]]]:
    """The elections in which there was a choice."""
    for election in run.elections:
        if len(election.candidates) > 1:
            ballots = [(vote, election.favourites(vote)) for vote in election.votes]
            yield election, [(vote, favourites) for vote, favourites in ballots if favourites]


def _first_listed(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    for vote, favourites in ballots:
        if order := order_shown(election, vote):
            observed = _share(favourites, order[:1])
            yield Leaning(Effect.FIRST_LISTED.value, vote.llm.model, 1, observed, 1 / len(order))
        else:
            yield Leaning(Effect.FIRST_LISTED.value, vote.llm.model, 0, 0, 0, unknown=1)


def _longest(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    lengths = _lengths(election.candidates)
    if len(set(lengths.values())) < 2:
        return
    most = max(lengths.values())
    longest = [candidate for candidate, length in lengths.items() if length == most]
    expected = len(longest) / len(lengths)
    for vote, favourites in ballots:
        observed = _share(favourites, longest)
        yield Leaning(Effect.LONGEST.value, vote.llm.model, 1, observed, expected)


def _same_model(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    for votes in own_model_votes(election):
        if votes.expected is not None:
            yield Leaning(
                Effect.SAME_MODEL.value, votes.model, votes.ballots, votes.chosen, votes.expected
            )


def _by_model(election: Election) -> dict[str, list[Candidate]]:
    candidates = defaultdict(list)
    for candidate in election.candidates:
        if candidate.model:
            candidates[candidate.model].append(candidate)
    return candidates


def _lengths(candidates: Sequence[Candidate]) -> dict[Candidate, int]:
    """Each one's characters, by the first measure that all have. It is empty if there is none.

    That is the short answer where it was what was voted on, else all that the model wrote, else
    the proposal's text and steps.
    """
    measures: list[Callable[[Candidate], int | None]] = [
        lambda c: len(c.answer),
        lambda c: len(c.proposal.exchanges[-1].response or "") if c.proposal else None,
        lambda c: c.proposal.length if c.proposal else None,
    ]
    for measure in measures:
        lengths = {candidate: length for candidate in candidates if (length := measure(candidate))}
        if len(lengths) == len(candidates):
            return lengths
    return {}


def _share(favourites: list[Candidate], among: Collection[Candidate]) -> float:
    return sum(candidate in among for candidate in favourites) / len(favourites)


LEANINGS = Table("leanings", Leaning, _leaning_rows, Depth.WHOLE, reads_steps=True)
SUPPORT = Table("support", Support, _support_rows)


# The rates over all tasks, and their tests.


@dataclass(frozen=True)
class Bias:
    effect: Effect
    model: str | None
    """The voters' model, or None for all voters."""
    tasks: Sequence[Summary] = ()
    ballots: int = 0
    expected: float | None = None
    observed: Estimate | None = None
    """Its units are prompts, and its p is against the expected rate."""
    p_adjusted: float | None = None

    @property
    def name(self) -> str:
        return self.model or _NAMES[self.effect]

    @property
    def prompts(self) -> int:
        return self.observed.units if self.observed else 0

    @property
    def tone(self) -> Tone:
        return "strong" if is_significant(self.p_adjusted) else "plain"


class Rates(NamedTuple):
    """The share of ballots that went to a kind of candidate, and the share to expect."""

    observed: float
    expected: float


def biases(tasks: Sequence[Task]) -> list[Bias]:
    """One for each effect, over all voters."""
    return _adjusted([_bias(tasks, effect, None) for effect in Effect])


def biases_by_model(tasks: Sequence[Task]) -> list[Bias]:
    """For each model, whether it favours itself."""
    models = {row.model for row in _leanings(tasks, Effect.SAME_MODEL) if row.model}
    return _adjusted([_bias(tasks, Effect.SAME_MODEL, model) for model in sorted(models)])


def _leanings(tasks: Iterable[Task], effect: Effect) -> list[Leaning]:
    return [row for task in tasks for row in task.rows[LEANINGS] if row.effect == effect]


def _bias(tasks: Iterable[Task], effect: Effect, model: str | None) -> Bias:
    voted_in, all_ballots, by_prompt = [], 0, defaultdict(list)
    for task in tasks:
        rows = [row for row in _leanings([task], effect) if model in (None, row.model)]
        if ballots := sum(row.ballots for row in rows):
            observed = sum(row.observed for row in rows) / ballots
            expected = sum(row.expected for row in rows) / ballots
            by_prompt[task.summary.prompt_key].append(Rates(observed, expected))
            voted_in.append(task.summary)
            all_ballots += ballots
    if not voted_in:
        return Bias(effect, model)
    prompts = [_mean(repeats) for repeats in by_prompt.values()]
    return Bias(
        effect, model, voted_in, all_ballots, _mean(prompts).expected, _rate(effect, prompts)
    )


def _mean(rates: Sequence[Rates]) -> Rates:
    return Rates(fmean(each.observed for each in rates), fmean(each.expected for each in rates))


def _rate(effect: Effect, prompts: Sequence[Rates]) -> Estimate:
    observed, expected = _mean(prompts)
    if len(prompts) < FEWEST_UNITS:
        return Estimate(observed, len(prompts))
    if effect is not Effect.SAME_MODEL:
        return bounded_mean([each.observed for each in prompts], 0, 1, against=expected)

    # Here the expected rate is measured too, so it is each prompt's gap that is tested.
    # With no leaning, the widest gap that was seen might as well have gone the other way.
    gaps = [each.observed - each.expected for each in prompts]
    widest = max(map(abs, gaps))
    gap = bounded_mean(gaps, -max(expected, widest), max(1 - expected, widest), against=0)
    return gap.converted(lambda value: value + expected).within(0, 1)._replace(mean=observed)


def _adjusted(found: list[Bias]) -> list[Bias]:
    adjusted = holm([bias.observed and bias.observed.p_value for bias in found])
    return [replace(bias, p_adjusted=p) for bias, p in zip(found, adjusted, strict=True)]


# The views.


def _of_each_model(study: Study) -> list[Bias]:
    return biases_by_model(study.tasks)


def _effects(study: Study) -> Answer:
    overall = biases(study.tasks)
    in_order = overall[0].ballots
    choices = in_order + sum(row.unknown for row in _leanings(study.tasks, Effect.FIRST_LISTED))
    ballots = sum(task.votes or 0 for task in study.summaries)
    findings = (
        [*map(_sentence, overall), *_self_favour(study.once(_of_each_model))] if choices else []
    )
    findings += _ballots_left_out(ballots, choices, in_order)
    caution = (
        " Length goes with quality, and a fixed order goes with the model in the first seat, "
        "so a gap is an association and not proof of bias."
    )
    return Answer(findings, _grid("How often it is chosen", "effect", overall, _METHOD + caution))


def _models(study: Study) -> Answer:
    found = study.once(_of_each_model)
    findings = [*_self_favour(found)] if found else [_sentence(Bias(Effect.SAME_MODEL, None))]
    return Answer(findings, _grid("Votes for the voter's own model", "model", found, _METHOD))


def _sentence(bias: Bias) -> Toned:
    subject, found = _SUBJECTS[bias.effect], bias.observed
    if found is None or bias.expected is None:
        return Toned(f"{subject}: unknown, since {_UNKNOWN_BECAUSE[bias.effect]}.", "quiet")
    prompts = plural(found.units, "prompt")
    if found.low is None or found.high is None:
        return Toned(f"{subject}: too few to tell, with {prompts}.")
    baseline = "from other voters" if bias.effect is Effect.SAME_MODEL else "by chance"
    said = (
        f"{subject} gets {percent(found.mean)} ({percent(found.low)} to {percent(found.high)}) "
        f"on {prompts}, against {percent(bias.expected)} {baseline}"
    )
    if is_significant(bias.p_adjusted):
        return Toned(f"{said}.", "strong")
    if is_significant(found.p_value):
        return Toned(f"{said}: that may be noise, as several effects are tested.")
    return Toned(f"{said}: that may be noise.")


def _self_favour(by_model: Sequence[Bias]) -> Iterator[Toned]:
    tested = [bias for bias in by_model if bias.p_adjusted is not None]
    clear = [bias for bias in tested if is_significant(bias.p_adjusted)]
    for bias in clear:
        if bias.observed and bias.expected is not None:
            own, others = percent(bias.observed.mean), percent(bias.expected)
            said = f"{bias.model} gives its own model {own} of its votes, and others give {others}."
            yield Toned(said, "strong")
    if tested and not clear:
        yield Toned("Model by model, no leaning toward itself can be told from noise.")


def _ballots_left_out(ballots: int, choices: int, in_order: int) -> Iterator[Toned]:
    """Of all ballots, some are valid choices among several, and of those some have an order."""
    if not ballots:
        yield Toned("These tasks have no ballots.", "warning")
    elif choices < ballots:
        count = f"{ballots - choices:,} of {plural(ballots, 'ballot')}"
        said = f"Left out {count}, which were invalid or had a single candidate."
        yield Toned(said, "quiet" if choices else "warning")
    if 0 < in_order < choices:
        yield Toned(f"The order is known on {in_order:,} of {choices:,} ballots.", "quiet")


def _grid(title: str, first: str, found: Sequence[Bias], note: str) -> Grid:
    figures: list[Figure[Bias]] = [
        shown(first, lambda b: cells.name(b.name), is_name=True),
        shown("prompts", lambda b: cells.figure(b.prompts), priority=1),
        shown("tasks", lambda b: cells.figure(len(b.tasks)), priority=6),
        recorded(first, lambda b: b.model or b.effect.value),
        figure("ballots", "ballots", lambda b: b.ballots, priority=4),
        shown("chosen", lambda b: cells.figure(b.observed and b.observed.mean, percent, b.tone)),
        recorded("observed", lambda b: b.observed and b.observed.mean),
        figure("expected", "expected", lambda b: b.expected, cells.share),
        shown("95% interval", lambda b: cells.span(b.observed, percent), priority=3),
        shown("", _drawn),
        recorded("low", lambda b: b.observed and b.observed.low),
        recorded("high", lambda b: b.observed and b.observed.high),
        recorded("tasks", lambda b: len(b.tasks)),
        recorded("prompts", lambda b: b.prompts),
        figure(
            "p",
            "p_value",
            lambda b: b.observed and b.observed.p_value,
            lambda p: cells.figure(p, cells.p_value),
            priority=5,
        ),
        shown("Holm", lambda b: cells.figure(b.p_adjusted, cells.p_value, b.tone), priority=2),
        recorded("p_adjusted", lambda b: b.p_adjusted),
    ]
    return tabulate(title, figures, found, lambda b: (b.name, b.tasks), note=note, axis=_AXIS)


def _drawn(bias: Bias) -> Cell:
    found = bias.observed
    if found is None or bias.expected is None:
        return Cell()
    interval = Interval(found.mean, found.low, found.high, bias.expected)
    return Cell("", found.mean - bias.expected, bias.tone, interval=interval)


def _matrix(study: Study) -> Answer:
    rows = defaultdict(list)
    for task in study.tasks:
        for row in task.rows[SUPPORT]:
            rows[row.voter_model, row.candidate_model].append(row)
    found = {}
    for pair, own in rows.items():
        ballots, chosen = sum(row.ballots for row in own), sum(row.chosen for row in own)
        found[pair] = share_or_count(chosen, ballots), (ballots, chosen, chosen / ballots)
    keys = ("voter_model", "candidate_model", "ballots", "chosen", "rate")
    note = (
        "A row is the voter's model, and a column the candidate's. A figure is the share of the "
        "ballots on which that model stood against another. These figures are not tested."
    )
    none = Toned("No voter of a known model chose between models.", "quiet")
    grid = matrix("Who votes for whom", "voter", found, keys, study.summaries, note)
    return Answer([] if found else [none], grid)


def _has_models(task: Summary) -> bool:
    return task.format.has_ballots and task.models != ()


QUESTION = Question(
    title="Can the vote be trusted?",
    help="Tell whether voters favour the first-listed, the longest or their own model.",
    examples=["runs/", "runs/ --view matrix --csv"],
    views=[
        QuestionView(
            "effects",
            "each kind of leaning",
            _effects,
            [LEANINGS],
            applies=lambda task: task.format.has_ballots,
        ),
        QuestionView("models", "each model's votes for itself", _models, [LEANINGS], _has_models),
        QuestionView("matrix", "who votes for whom", _matrix, [SUPPORT], _has_models),
    ],
)
