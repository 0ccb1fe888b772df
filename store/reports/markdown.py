"""A task as a Markdown report. Trace text is escaped, so it reads as written and does nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.text import plural, visible
from slowtui.store.derive.checks import findings
from slowtui.store.derive.prices import Prices
from slowtui.store.derive.rounds import round_numbers, seats
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.derive.tally import count_votes
from slowtui.store.derive.usage import add_up, group_calls, list_calls
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.reports import blocks as doc
from slowtui.store.reports import units
from slowtui.store.reports.mermaid import flowchart

_ACTIVE = re.compile(
    r"[\\`*\[\]<>#|&~$]|(?<![^\W_])_|_(?![^\W_])"  # anywhere, but for an underscore within a word
    r"|^[-+=:]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=\d{3})[.)](?= |$)"  # what would start a list
    r"|:(?=//)|(?<=www)\.|@"  # what would make a bare address a link
)


def markdown_report(trace: Trace, prices: Prices) -> str:
    """Each part yields paragraphs."""
    parts = (_summary(trace), _plan(trace), _rounds(trace), _votes(trace), _analyses(trace))
    paragraphs = [text for part in (*parts, _usage(trace, prices)) for text in part if text]
    return "\n\n".join(paragraphs) + "\n"


def _summary(trace: Trace) -> Iterator[str]:
    yield f"# {_line(trace.title or trace.task_id)}"
    facts = [
        ("Task", trace.task_id),
        ("Status", trace.status),
        ("Created", as_text(trace.task.stored.get("created_at"))),
        ("Configuration", trace.label),
        ("Winner", f"{trace.winner.name} ({trace.winner.llm_used})" if trace.winner else "none"),
        ("Output", as_text(trace.task.final_output)),
    ]
    facts += [(problem.kind.capitalize(), str(problem)) for problem in findings(trace)]
    yield _fields((name, value) for name, value in facts if value)
    if prompt := trace.prompt:
        yield from ("## Prompt", _prose(prompt.initial_prompt))
        if prompt.input_elements:
            yield from ("### Inputs", *_document(doc.Layout().blocks(prompt.input_elements), 4))
    if trace.configuration:
        yield "## Configuration"
        yield from _document(doc.Layout().blocks(trace.configuration.settings), 3)


def _plan(trace: Trace) -> Iterator[str]:
    yield "## Plan"
    if trace.plan is None:
        yield "No plan was selected."
        return
    steps = trace.plan_steps
    yield f"```mermaid\n{flowchart([('', steps)])}```"
    for number, (step, needs) in enumerate(zip(steps, dependencies(steps), strict=True), 1):
        after = f" (after {', '.join(str(n + 1) for n in needs)})" if needs else ""
        yield from (f"### {number}. {_line(step.title)}{after}", _prose(step.description))
    if trace.winner:
        content = trace.winner.proposal_content
        yield from ("### Complexity", _prose(as_text(content.estimated_complexity) or "Not given."))
        yield from ("### Success metrics", _prose(as_text(content.success_metrics) or "Not given."))


def _rounds(trace: Trace) -> Iterator[str]:
    numbers = round_numbers(trace)
    rows = [
        [seat.agent.name(), seat.model or "unknown"]
        + [
            plural(len(seat.proposals[n].steps), "step") if n in seat.proposals else "no record"
            for n in numbers
        ]
        for seat in seats(trace)
    ]
    if rows:
        yield from ("## Rounds", _table(["Agent", "Model", *(f"Round {n}" for n in numbers)], rows))


def _votes(trace: Trace) -> Iterator[str]:
    tally = count_votes(trace)
    if trace.votes:
        yield from ("## Votes", _line(tally.verdict) + ".")
    for vote in trace.votes:
        choice = tally.choice_of(vote)
        chose = f"chose {choice.name}" if choice else "cast an invalid vote"
        yield f"### {_line(f'{vote.name} ({vote.llm_used}) {chose}')}"
        yield _prose(vote.justification)


def _analyses(trace: Trace) -> Iterator[str]:
    for analysis in trace.analyses:
        yield "## Analysis"
        yield _line(f"By {analysis.llm_used}, {analysis.stored.get('created_at') or 'undated'}.")
        yield from _document(doc.Layout(trace.name_of).blocks(analysis.content), 3)


def _usage(trace: Trace, prices: Prices) -> Iterator[str]:
    calls = list_calls(trace, prices)
    totals = {name: add_up(group) for name, group in group_calls(calls, "stage").items()}
    rows = [
        [
            name,
            str(t.calls),
            units.tokens_in_words(t),
            units.time_in_words(t),
            units.cost_in_words(t),
        ]
        for name, t in (totals | {"total": add_up(calls)}).items()
    ]
    yield from ("## Usage", _table(["Stage", "Calls", "Tokens", "Time", "Cost"], rows))
    yield f"Costs are estimated from {_line(prices.revision)}."


def _document(blocks: Iterable[doc.Block], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case doc.Heading(depth, text):
                yield f"{'#' * min(level + depth, 6)} {_line(text)}"
            case doc.Prose(_, text):
                yield _prose(text)
            case doc.Bullets(_, items):
                yield "\n".join(f"- {_line(item)}" for item in items)
            case doc.Fields(_, pairs):
                yield _fields(pairs)
            case doc.Table(_, headers, rows):
                yield _table(headers, rows)


def _fields(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{_line(name)}:** {_line(value)}" for name, value in pairs)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(map(_line, row))} |" for row in (headers, *rows))
    return "\n".join((head, "|" + "---|" * len(headers), *body))


def _line(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", " ".join(visible(text).split()))


def _prose(text: str) -> str:
    """Line breaks and indentation are kept, without letting an indent start a code block."""
    lines = [
        "\u00a0" * (len(line) - len(line.lstrip())) + _line(line) if line.strip() else ""
        for line in visible(text).split("\n")
    ]
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", "\n".join(lines).strip("\n"))
