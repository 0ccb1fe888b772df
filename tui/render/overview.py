"""A task as a whole: the first tab, the index's preview and `show`."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from rich.text import Text

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.examined import Insight
from slowtui.store.derive.usage import add_up
from slowtui.store.formats.slow_thinker.stored import Problem
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.reports import units
from slowtui.store.reports.blocks import Layout
from slowtui.tui.kit.prose import literal
from slowtui.tui.kit.text import Part, beside, facts, fit, joined, line, section, wrap
from slowtui.tui.render import palette, times
from slowtui.tui.render.document import draw, generic
from slowtui.tui.render.index import summary_facts
from slowtui.tui.render.names import model_name, proposal_name
from slowtui.tui.render.votes import tally_lines

_LISTED_PROBLEMS = 8
_TWO_COLUMNS = 120


def preview(insight: Insight, width: int) -> Iterator[Text]:
    if width < _TWO_COLUMNS:
        return chain(_at_a_glance(insight, width), _asked_and_planned(insight.trace, width))
    half = width // 2 - 2
    right = islice(_asked_and_planned(insight.trace, half), 1, None)
    return beside([_at_a_glance(insight, half), right], [half + 2, half])


def _at_a_glance(insight: Insight, width: int) -> Iterator[Text]:
    status, *council = summary_facts(insight.summary)
    yield from facts([status, *_result(insight), *council, *_usage(insight)[:2]], width)
    yield from section("Problems", _problems(insight.problems, _LISTED_PROBLEMS, width))
    yield from section("Analyst's brief", _brief(insight.trace, width))


def _asked_and_planned(trace: Trace, width: int) -> Iterator[Text]:
    steps = enumerate(trace.plan_steps, 1)
    titles = (line((f"{number:>2} ", "dim"), fit(step.title, width - 3)) for number, step in steps)
    yield from section("Plan", titles)
    yield from section("Prompt", _prompt(trace, width))


def outcome(insight: Insight, width: int, *, all_problems: bool = False) -> Iterator[Text]:
    trace = insight.trace
    status, *council = summary_facts(insight.summary)
    about = ("about", as_text(trace.prompt.about) if trace.prompt else "")
    yield from facts([about, status, *_result(insight), *council], width)
    most = len(insight.problems) if all_problems else _LISTED_PROBLEMS
    yield from section("Problems", _problems(insight.problems, most, width))
    yield from section("Prompt", _prompt(trace, width))
    yield from section("Inputs", generic(trace.prompt and trace.prompt.input_elements, width))
    yield from section("Votes", tally_lines(insight.tally, width) if trace.votes else ())
    yield from section("Analyst's brief", _brief(trace, width))
    yield from section("Final output", generic(trace.task.final_output, width))
    yield from section("Evaluation", generic(trace.task.evaluation_summary, width))


def setup(insight: Insight, width: int) -> Iterator[Text]:
    trace, configuration = insight.trace, insight.trace.configuration
    yield from section("Usage", facts(_usage(insight), width))
    if configuration:
        yield from section("Configuration", generic(configuration.settings, width))
        beside = {
            name: value
            for name, value in configuration.extra.items()
            if value is not configuration.settings and configuration.settings.get(name) is not value
        }
        yield from section("Other fields of the configuration", generic(beside, width))
    yield from section("Provenance", facts(_provenance(trace), width))
    yield from section("Base files", generic(trace.task.base_files, width))
    yield from section("Other fields", generic(trace.task.extra, width))
    yield from section(
        "Other fields of the prompt", generic(trace.prompt and trace.prompt.extra, width)
    )


def _problems(problems: list[Problem], most: int, width: int) -> Iterator[Text]:
    for problem in problems[:most]:
        yield from wrap(str(problem), width, line(palette.problem_kind(problem), "  "), "  ")
    if len(problems) > most:
        yield line((f"and {len(problems) - most:,} more", "dim"))


def _result(insight: Insight) -> list[tuple[Part, Part]]:
    winner = insight.trace.winner
    return [
        ("winner", joined([proposal_name(winner), model_name(winner.llm_used)]) if winner else ""),
        ("ballots", insight.tally.verdict if insight.trace.votes else ""),
    ]


def _usage(insight: Insight) -> list[tuple[Part, Part]]:
    totals = insight.summary.totals
    if not totals.calls:
        return []
    analyst = [call for call in insight.calls if call.by_analyst]
    return [
        ("tokens", units.tokens_in_words(totals)),
        ("cost", units.cost_in_words(totals)),
        ("of it, analyst", units.cost_in_words(add_up(analyst)) if analyst else ""),
        ("time", units.time_in_words(totals)),
        ("calls", str(totals.calls)),
        ("prices", insight.price_revision),
    ]


def _prompt(trace: Trace, width: int) -> Iterable[Text]:
    if trace.prompt is None:
        return wrap(("The prompt could not be read.", "dim"), width)
    return literal(trace.prompt.initial_prompt, width)


def _brief(trace: Trace, width: int) -> Iterable[Text]:
    content: Any = trace.analyses[0].content if trace.analyses else None
    brief = content.get("brief") if isinstance(content, dict) else None
    return draw(Layout(trace.name_of).blocks(brief), width) if brief else ()


def _provenance(trace: Trace) -> list[tuple[Part, Part]]:
    task = trace.task
    return [
        ("task id", trace.task_id),
        ("created", times.full_time(task.created_at)),
        ("updated", times.full_time(task.updated_at)),
        ("package version", as_text(task.package_version)),
        ("executor version", as_text(task.executor_version)),
        ("trace version", as_text(task.trace_version)),
        ("prompt key", task.prompt_key or ""),
        ("configuration key", task.configuration_key or ""),
    ]
