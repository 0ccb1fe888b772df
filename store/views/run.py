"""One run as blocks: what came of it first, and then how that came about."""

from collections.abc import Iterator, Sequence

from slowtui.store.base.text import plural
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.derive.tally import verdict
from slowtui.store.derive.usage import subtotals, totals_by_name
from slowtui.store.model.head import State
from slowtui.store.model.problem import FAILED
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Bar,
    Block,
    Bullets,
    Heading,
    Paragraph,
    Phrase,
    Prose,
    StepGraph,
    Title,
    Tone,
    Toned,
    fields,
    joined,
    quiet,
    section,
    table,
    text_of,
)
from slowtui.store.views.nested_values import NestedValues
from slowtui.store.views.outcome import (
    answer_title,
    correctness,
    in_short,
    no_date,
    not_recorded,
    unanswered,
)
from slowtui.store.views.records import (
    described,
    exchange_blocks,
    order_facts,
    step_blocks,
    with_model,
)
from slowtui.store.views.rounds import round_blocks
from slowtui.store.views.votes import vote_blocks

_STATE_TONES: dict[State, Tone] = {"complete": "good", "failed": "bad", "unfinished": "warning"}
_SHORT_ANSWER = 200  # characters


def runs_blocks(tasks: Sequence[CheckedRun], *, exchanges: bool = False) -> list[Block]:
    """Several runs follow a table of them all."""
    blocks = [block for task in tasks for block in run_blocks(task, exchanges=exchanges)]
    if len(tasks) == 1:
        return blocks
    headers = ["Task", "Prompt", "Configuration", "Status", "Winner", "Answer", "Cost (estimated)"]
    overview = table(0, headers, list(map(_in_a_row, tasks)), figures=[6])
    return [Title(0, plural(len(tasks), "task")), *overview, *blocks]


def run_blocks(examined: CheckedRun, *, exchanges: bool = False) -> list[Block]:
    """The raw exchanges are many times the rest, so only a form that folds them asks for them."""
    run = examined.run
    return [
        Title(0, run.head.title or "Untitled", text_of(joined([run.head.label, run.task_id[:8]]))),
        *fields(0, _main_facts(examined)),
        *section("Problems", _problems(examined)),
        *section("Prompt", _prompt(run)),
        *section("Plan", _plan(run) if run.format.has_plans else ()),
        *section("Final answer", () if run.format.has_plans else _final_answer(run)),
        *described(run, run.describe_result(), 0),
        *vote_blocks(run),
        *_analyses(run),
        *section("Rounds", round_blocks(run)),
        *section("Usage", _usage(examined)),
        *section("Setup", _setup(run)),
        *section("Raw exchanges", exchange_blocks(run) if exchanges else ()),
    ]


def _in_a_row(examined: CheckedRun) -> list[Phrase]:
    run, winner = examined.run, examined.run.winner
    return [
        quiet(run.task_id[:8]),
        run.head.title,
        run.head.label,
        _status(run),
        Toned(winner.agent.name(), agent=winner.agent) if winner else "",
        joined([in_short(run.outcome.answer), correctness(run.outcome)]),
        units.short_cost(examined.summary.totals) if examined.calls else "",
    ]


def _status(run: Run) -> Phrase:
    return Toned(run.head.status or "unknown", _STATE_TONES[run.state])


def _main_facts(examined: CheckedRun) -> list[tuple[str, Phrase]]:
    run, summary = examined.run, examined.summary
    no_winner = "none" if run.format.has_plans or run.elections else ""
    counts = ((summary.agents, "agent"), (summary.rounds, "round"), (summary.voters, "voter"))
    return [
        ("About", _about(run)),
        ("Status", joined([_status(run), summary.progress])),
        ("Cause", Toned(run.failure, "bad")),
        (run.format.winner_word.capitalize(), with_model(run.winner) if run.winner else no_winner),
        ("Ballots", verdict(run.election) if run.election and run.votes else ""),
        ("Council", ", ".join(plural(count, noun) for count, noun in counts if count)),
        ("Models", ", ".join(summary.models or ())),
        ("Cost", units.cost_in_words(summary.totals) if examined.calls else ""),
        ("Created", units.full_time(run.head.created_at)),
        ("Last write", units.full_time(run.last_write) if run.state == "unfinished" else ""),
        ("Task", joined([run.task_id, quiet(run.format.title)])),
    ]


def _about(run: Run) -> str:
    """Some writers fill it with the start of the statement, which follows whole."""
    prompt = run.prompt
    return prompt.about if prompt and not prompt.statement.startswith(prompt.about) else ""


def _problems(examined: CheckedRun) -> Iterator[Block]:
    """The cause of a failure stands above them already."""
    listed: list[Phrase] = [
        [Toned(problem.kind, "bad" if problem.kind == "damage" else "warning"), f": {problem}"]
        for problem in examined.problems
        if problem.where != FAILED
    ]
    if listed:
        yield Bullets(1, listed)


def _prompt(run: Run) -> Iterator[Block]:
    if run.prompt is None:
        yield Paragraph(1, quiet("The prompt could not be read."))
        return
    yield Prose(1, run.prompt.statement)
    yield from described(run, run.prompt.describe(), 1)


def _plan(run: Run) -> Iterator[Block]:
    outcome = run.outcome
    if outcome.kind == "none" or outcome.step_damage:
        is_lost = outcome.step_damage or "outcome" in run.lacking
        yield Paragraph(1, "The plan could not be read." if is_lost else "No plan was selected.")
        return
    if outcome.steps:
        yield StepGraph(1, outcome.steps)
    order = order_facts(build_graph(outcome.steps))
    yield from fields(1, ((name.capitalize(), fact) for name, fact in order))
    yield from step_blocks(outcome.steps, 1)
    yield from section("About the plan", described(run, outcome.describe(), 1))


def _final_answer(run: Run) -> Iterator[Block]:
    outcome = run.outcome
    is_long = len(outcome.answer) > _SHORT_ANSWER or "\n" in outcome.answer
    tone: Tone = "quiet" if outcome.correct is None else "good" if outcome.correct else "bad"
    tied = "tied" if outcome.tie and outcome.kind == "derived" else ""
    facts: list[tuple[str, Phrase]] = [
        (answer_title(outcome).capitalize(), "" if is_long else outcome.answer),
        ("Truth", outcome.truth),
        ("Result", joined([Toned(correctness(outcome), tone), Toned(tied, "warning")])),
        ("No answer", unanswered(run)),
        ("Written by", str(outcome.llm) if outcome.llm.model else ""),
        ("How", outcome.method),
    ]
    if outcome.kind == "none" and not outcome.method:
        yield Paragraph(
            1, "It could not be read." if "outcome" in run.lacking else "There is none."
        )
    yield from fields(1, facts)
    for text in dict.fromkeys([outcome.answer if is_long else "", outcome.text]):
        if text:
            yield Prose(1, text)
    yield from described(run, outcome.describe(), 1)


def _analyses(run: Run) -> Iterator[Block]:
    for number, analysis in enumerate(run.analyses):
        saved = units.full_time(analysis.saved_at) or no_date(run)
        yield Heading(0, "Earlier analysis" if number else "Analysis")
        author = "a hidden model" if run.format.blind else analysis.llm
        yield Paragraph(1, quiet(f"By {author}, {saved}."))
        yield from NestedValues(run.name_of).blocks(analysis.content, 1)
        yield from described(run, analysis.describe(), 1)


def _usage(examined: CheckedRun) -> Iterator[Block]:
    run, whole = examined.run, examined.summary.totals
    if not run.format.has_usage:
        yield Paragraph(1, not_recorded(run, "tokens and costs"))
        yield from fields(1, [("Time", units.time_in_words(whole) if run.seconds else "")])
        return
    if not examined.calls:
        yield Paragraph(1, "No call has been saved.")
        return
    facts = [
        ("Calls", units.count(whole.calls)),
        ("Tokens", units.tokens_in_words(whole)),
        ("Cost", units.cost_in_words(whole)),
        ("Time", units.time_in_words(whole)),
    ]
    yield from fields(1, facts)
    for by in ("stage", "model"):
        rows: list[list[Phrase]] = [
            [
                name,
                units.count(part.calls),
                units.at_least(units.count(part.tokens), part.unreported),
                units.summed_time(part),
                units.short_cost(part),
                Bar(part.cost / whole.cost) if part.cost and whole.cost else "",
            ]
            for name, part in totals_by_name(subtotals(examined.calls, by), by).items()
        ]
        headers = [by.capitalize(), "Calls", "Tokens", "Time, summed", "Cost", ""]
        yield from table(1, headers, rows, figures=range(1, 5))
    note = f"Costs are estimated from {examined.price_revision}."
    if whole.unpriced or whole.unreported or whole.untimed:
        note += f" {units.UNKNOWN} is unknown, and ≥ marks a sum that lacks some calls."
    yield Paragraph(1, quiet(note))


def _setup(run: Run) -> Iterator[Block]:
    if run.settings:
        yield from section(
            "Configuration", NestedValues(formatted=False).blocks(run.settings, 2), 1
        )
    yield from described(run, run.describe(), 1)
