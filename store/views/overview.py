"""A task as a whole: what was asked, what came of it, and what its analyst said."""

from collections.abc import Iterator

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.tally import verdict
from slowtui.store.model.head import State
from slowtui.store.model.problem import FAILED
from slowtui.store.model.records import Analysis
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Fact,
    Fields,
    Paragraph,
    Prose,
    Tone,
    Toned,
    fields,
    joined,
    paragraph,
    quiet,
    section,
    warning,
)
from slowtui.store.views.answers import answer_facts
from slowtui.store.views.nested_values import NestedValues
from slowtui.store.views.records import as_stored, described, model_facts, reply_title
from slowtui.store.views.votes import tally

_STATE_TONES: dict[State, Tone] = {"complete": "good", "failed": "bad", "unfinished": "warning"}
_MOST_PROBLEMS = 8
_LONGEST_CAUSE = 2000  # characters


def overview(examined: CheckedRun) -> Iterator[Block]:
    run = examined.run
    yield from fields([cause(run), about(run), *main_facts(examined)])
    yield from problems(examined)
    yield from prompt(run)
    if run.election and run.votes:
        yield from section("Votes", tally(run, run.election))
    yield from brief(run)
    yield from described(run, run.describe_result())


def cause(run: Run, longest: int | None = _LONGEST_CAUSE) -> Fact:
    """Why a task failed, which comes before all else."""
    return Toned("failed", "bad"), run.failure[:longest]


def about(run: Run) -> Fact:
    """Some writers fill it with the start of the statement, which follows whole."""
    prompt = run.prompt
    return "about", prompt.about if prompt and not prompt.statement.startswith(prompt.about) else ""


def main_facts(examined: CheckedRun, *, in_a_report: bool = False) -> list[Fact]:
    """A report is read later, so it gives a time where a screen says how long ago that was."""
    run, summary, winner = examined.run, examined.summary, examined.run.winner
    progress = summary.progress if in_a_report else units.progress_in_words(summary)
    written = run.last_write if in_a_report and run.state == "unfinished" else None
    return [
        ("status", joined([status(run), progress])),
        ("last write", units.full_time(written)),
        *([] if run.format.has_plans else answer_facts(run)),
        (run.format.winner_word, reply_title(winner) if winner else ""),
        ("ballots", verdict(run.election) if run.election and run.votes else ""),
        ("council", units.council_in_words(summary)),
        ("models", units.models_in_words(summary)),
        ("format", "" if run.format.has_plans else run.format.title),
    ]


def status(run: Run) -> Toned:
    return Toned(units.status_in_words(run.head.status, run.state), _STATE_TONES[run.state])


def problems(examined: CheckedRun, most: int | None = _MOST_PROBLEMS) -> list[Block]:
    """The cause of a failure stands above them already."""
    listed: list[Fact] = [
        (Toned("✗ damage", "bad") if problem.kind == "damage" else warning("! note"), str(problem))
        for problem in examined.problems
        if problem.where != FAILED
    ]
    if not listed:
        return []
    more = len(listed) - len(listed[:most])
    rest = paragraph(quiet(f"and {more:,} more" if more else ""))
    return section("Problems", [Fields(listed[:most]), *rest])


def prompt(run: Run) -> Iterator[Block]:
    yield from section("Prompt", statement(run))
    yield from described(run, run.prompt.describe() if run.prompt else ())


def statement(run: Run) -> list[Block]:
    if run.prompt is None:
        return [Paragraph(quiet("The prompt could not be read."))]
    return [Prose(run.prompt.statement)]


def setup(run: Run) -> Iterator[Block]:
    yield from section("Configuration", as_stored(run.settings))
    yield from described(run, run.describe())


def brief(run: Run) -> list[Block]:
    """Blind mode leaves it out, since the analyst's verdict would anchor the reviewer's."""
    text = run.analyses[0].brief if run.analyses and not run.format.blind else None
    return section("Analyst's brief", NestedValues(run.name_of).blocks(text) if text else ())


def analysis_blocks(run: Run, analysis: Analysis, *, formatted: bool = True) -> Iterator[Block]:
    name_of = run.name_of if formatted else None
    yield from NestedValues(name_of, formatted, compact=False).blocks(analysis.content)


def about_analysis(run: Run, analysis: Analysis) -> Iterator[Block]:
    model = [] if run.format.blind else model_facts(analysis.llm)
    facts = fields([*model, ("saved", units.full_time(analysis.saved_at))])
    yield from section("About this analysis", facts)
    yield from described(run, analysis.describe())
