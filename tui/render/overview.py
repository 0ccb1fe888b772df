"""A task as a whole: the first tab, the index's preview and `show`."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.tally import verdict
from slowtui.store.derive.usage import add_up
from slowtui.store.model.problem import FAILED, Problem
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.views.nested_values import NestedValues
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import Legend, Part, facts, line, section, wrap
from slowtui.tui.render import marks
from slowtui.tui.render.answer import answer_facts
from slowtui.tui.render.document import draw, generic
from slowtui.tui.render.index import summary_facts
from slowtui.tui.render.names import proposal_title
from slowtui.tui.render.records import sections
from slowtui.tui.render.votes import tally_lines

LISTED_PROBLEMS = 8
USAGE_LEGEND: Legend = {
    "≥": "A total that lacks some calls",
    "wall, summed": "The time from first start to last finish; the calls' times added up",
}


def outcome(
    examined: CheckedRun, width: int, *, most_problems: int = LISTED_PROBLEMS
) -> Iterator[Text]:
    run = examined.run
    is_news = run.prompt and not run.prompt.statement.startswith(run.prompt.about)
    about = ("about", run.prompt.about if run.prompt and is_news else "")
    yield from facts([*cause(run), about, *main_facts(examined)], width)
    yield from section("Problems", problem_lines(examined.problems, most_problems, width))
    yield from section("Prompt", statement(run, width))
    yield from sections(run, run.prompt.describe() if run.prompt else (), width)
    if run.election and run.votes:
        yield from section("Votes", tally_lines(run, run.election, width))
    yield from section("Analyst's brief", brief(run, width))
    yield from sections(run, run.describe_result(), width)


def setup(examined: CheckedRun, width: int) -> Iterator[Text]:
    run = examined.run
    yield from section("Usage", facts(usage_facts(examined), width))
    yield from section("Configuration", generic(run.settings, width))
    yield from sections(run, run.describe(), width)


def cause(run: Run) -> list[tuple[Part, Part]]:
    """Why a run failed, which comes before all else."""
    return [(("failed", styles.BAD), run.failure[:2000])]


def main_facts(examined: CheckedRun) -> list[tuple[Part, Part]]:
    run = examined.run
    status, *council = summary_facts(examined.summary)
    winner = run.winner
    if run.format.has_plans:
        answer, other = [], []
    else:
        answer, other = answer_facts(run), [("format", run.format.title)]
    return [
        status,
        *answer,
        (run.format.winner_word, proposal_title(winner) if winner else ""),
        ("ballots", verdict(run.election) if run.election and run.votes else ""),
        *council,
        *other,
    ]


def usage_facts(examined: CheckedRun) -> list[tuple[Part, Part]]:
    totals = examined.summary.totals
    if totals.calls == 0:
        return []
    spent: list[tuple[Part, Part]] = [
        ("tokens", units.tokens_in_words(totals)),
        ("cost", units.cost_in_words(totals)),
    ]
    time = ("time", units.time_in_words(totals))
    if totals.calls is None:
        return [*spent, time]
    analyst = [call for call in examined.calls if call.by_analyst]
    return [
        *spent,
        ("of it, analyst", units.cost_in_words(add_up(analyst)) if analyst else ""),
        time,
        ("calls", str(totals.calls)),
        ("prices", examined.price_revision),
    ]


def problem_lines(problems: list[Problem], most: int, width: int) -> Iterator[Text]:
    """The cause of a failure stands above them already."""
    listed = [problem for problem in problems if problem.where != FAILED]
    for problem in listed[:most]:
        yield from wrap(str(problem), width, line(marks.problem_kind(problem), "  "), "  ")
    if len(listed) > most:
        yield line((f"and {len(listed) - most:,} more", "dim"))


def statement(run: Run, width: int) -> Iterable[Text]:
    if run.prompt is None:
        return wrap(("The prompt could not be read.", "dim"), width)
    return prose(run.prompt.statement, width)


def brief(run: Run, width: int) -> Iterable[Text]:
    """Blind mode leaves it out, since the analyst's verdict would anchor the reviewer's."""
    text = run.analyses[0].brief if run.analyses and not run.format.blind else None
    return draw(NestedValues(run.name_of).blocks(text), width) if text else ()
