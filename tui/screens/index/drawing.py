"""The preview of a task that has been read."""

from collections.abc import Iterator
from itertools import chain, islice

from rich.text import Text

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.run import Run
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import beside, facts, fit, line, section
from slowtui.tui.render import overview

_TWO_COLUMNS = 120


def preview(examined: CheckedRun, width: int) -> Iterator[Text]:
    if width < _TWO_COLUMNS:
        return chain(_in_short(examined, width), _asked_and_answered(examined.run, width))
    half = width // 2 - 2
    right = islice(_asked_and_answered(examined.run, half), 1, None)
    return beside([_in_short(examined, half), right], [half + 2, half])


def _in_short(examined: CheckedRun, width: int) -> Iterator[Text]:
    run = examined.run
    spent = overview.usage_facts(examined)[:2] if run.format.has_usage else []
    yield from facts([*overview.cause(run), *overview.main_facts(examined), *spent], width)
    problems = overview.problem_lines(examined.problems, overview.LISTED_PROBLEMS, width)
    yield from section("Problems", problems)
    yield from section("Analyst's brief", overview.brief(run, width))


def _asked_and_answered(run: Run, width: int) -> Iterator[Text]:
    steps = enumerate(run.outcome.steps, 1)
    titles = (line((f"{number:>2} ", "dim"), fit(step.title, width - 3)) for number, step in steps)
    yield from section("Plan", titles)
    yield from section("Prompt", overview.statement(run, width))
    yield from section("Final answer", prose(run.outcome.text, width))
