"""The preview of a task that has been read."""

from collections.abc import Iterator
from itertools import chain, islice

from rich.text import Text

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.run import Run
from slowtui.store.output.blocks import fields
from slowtui.store.views import overview
from slowtui.store.views.usage import usage_facts
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import beside, fit, line, section
from slowtui.tui.render.blocks import draw

_TWO_COLUMNS = 120


def preview(examined: CheckedRun, width: int) -> Iterator[Text]:
    if width < _TWO_COLUMNS:
        return chain(_in_short(examined, width), _asked_and_answered(examined.run, width))
    half = width // 2 - 2
    right = islice(_asked_and_answered(examined.run, half), 1, None)
    return beside([_in_short(examined, half), right], [half + 2, half])


def _in_short(examined: CheckedRun, width: int) -> Iterator[Text]:
    run = examined.run
    spent = usage_facts(examined)[:2] if run.format.has_usage else []
    facts = fields([overview.cause(run), *overview.main_facts(examined), *spent])
    return draw([*facts, *overview.problems(examined), *overview.brief(run)], width)


def _asked_and_answered(run: Run, width: int) -> Iterator[Text]:
    steps = enumerate(run.outcome.steps, 1)
    titles = (line((f"{number:>2} ", "dim"), fit(step.title, width - 3)) for number, step in steps)
    yield from section("Plan", titles)
    yield from section("Prompt", draw(overview.statement(run), width))
    yield from section("Final answer", prose(run.outcome.text, width))
