"""A task as a Markdown report. Trace text is escaped, so it reads as written and does nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.base.text import visible
from slowtui.store.derive.examined import Examined
from slowtui.store.derive.naming import justification
from slowtui.store.derive.rounds import changed_its_mind, seats
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.derive.tally import ballot_in_words, score_in_words, verdict
from slowtui.store.derive.usage import subtotals, totals_by_name
from slowtui.store.model.election import Election
from slowtui.store.model.records import Proposal, Section, Vote
from slowtui.store.model.run import Run
from slowtui.store.reports import blocks as doc
from slowtui.store.reports import units
from slowtui.store.reports.mermaid import flowchart
from slowtui.store.reports.outcome import answer_title, correctness, no_date, not_recorded
from slowtui.store.reports.sheet import Sheet
from slowtui.store.reports.units import NOT_RECORDED

_ACTIVE = re.compile(
    r"[\\`*\[\]<>#|&~$]|(?<![^\W_])_|_(?![^\W_])"  # anywhere, but for an underscore within a word
    r"|^[-+=:]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=\d{3})[.)](?= |$)"  # what would start a list
    r"|:(?=//)|(?<=www)\.|@"  # what would make a bare address a link
)
_RIGHTNESS = {True: " ✓", False: " ✗", None: ""}
# GitHub links a mail address in spite of any backslash, but not within code.
_MAIL_ADDRESS = re.compile(r"((?<![\w.+-])[\w.+-]+@[\w.+@-]+(?<!\.))", re.ASCII)


def markdown_report(examined: Examined) -> str:
    """Each part yields paragraphs."""
    run = examined.run
    result = _plan(run) if run.format.has_plans else _final_answer(run)
    parts = (
        _summary(examined),
        result,
        _rounds(run),
        _votes(run),
        _analyses(run),
        _usage(examined),
    )
    return "\n\n".join(text for part in parts for text in part if text) + "\n"


def sheet_markdown(sheet: Sheet) -> str:
    paragraphs = [f"# {_line(sheet.title)}", *(_line(finding.text) for finding in sheet.findings)]
    for grid in sheet.all_grids:
        shown = [n for n in grid.filled_columns if any(row.cells[n].text for row in grid.rows)]
        if shown:
            headers = [grid.columns[number].title for number in shown]
            rows = [[row.cells[number].text for number in shown] for row in grid.rows]
            paragraphs += [f"## {_line(grid.title)}", _table(headers, rows), _line(grid.note)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _summary(examined: Examined) -> Iterator[str]:
    run, head, winner = examined.run, examined.run.head, examined.run.winner
    no_winner = "none" if run.format.has_plans or run.elections else ""
    yield f"# {_line(head.title or run.task_id)}"
    facts = [
        ("Task", run.task_id),
        ("Format", run.format.title),
        ("Status", head.status),
        ("Created", head.created_at.isoformat() if head.created_at else ""),
        ("Configuration", head.label),
        (run.format.winner_word.capitalize(), _with_model(winner) if winner else no_winner),
    ]
    facts += [(problem.kind.capitalize(), str(problem)) for problem in examined.problems]
    yield _fields((name, value) for name, value in facts if value)
    if prompt := run.prompt:
        yield from ("## Prompt", _prose(prompt.statement), *_sections(run, prompt.describe()))
    yield from _sections(run, run.describe_result())
    if run.settings:
        yield "## Configuration"
        yield from _document(doc.Layout().blocks(run.settings), 3)


def _plan(run: Run) -> Iterator[str]:
    yield "## Plan"
    if run.outcome.kind == "none":
        yield "No plan was selected."
        return
    steps = run.outcome.steps
    yield f"```mermaid\n{flowchart([('', steps)])}```"
    for number, (step, needs) in enumerate(zip(steps, dependencies(steps), strict=True), 1):
        after = f" (after {', '.join(str(n + 1) for n in needs)})" if needs else ""
        yield from (f"### {number}. {_line(step.title)}{after}", _prose(step.description))
    yield from _sections(run, run.outcome.describe())


def _final_answer(run: Run) -> Iterator[str]:
    outcome = run.outcome
    facts = [
        (answer_title(outcome).capitalize(), outcome.answer),
        ("Truth", outcome.truth),
        ("Result", correctness(outcome)),
        ("Written by", outcome.llm.model or ""),
    ]
    yield "## Final answer"
    yield _fields((name, value) for name, value in facts if value)
    yield _line(outcome.method or ("There is none." if outcome.kind == "none" else ""))
    yield _prose(outcome.text)


def _rounds(run: Run) -> Iterator[str]:
    def cell(proposal: Proposal | None) -> str:
        if proposal is None:
            return "no record"
        if not proposal.answer:
            return units.size_of(proposal, has_plans=run.format.has_plans)
        changed = "→ " if changed_its_mind(run, proposal) else ""
        return changed + proposal.answer[:80] + _RIGHTNESS[proposal.correct]

    rows = [
        [seat.agent.name(), ", ".join(seat.models) or NOT_RECORDED]
        + [cell(seat.proposals.get(number)) for number in run.rounds]
        for seat in seats(run)
    ]
    if rows:
        headers = ["Agent", "Model", *(f"Round {number}" for number in run.rounds)]
        yield from ("## Rounds", _table(headers, rows))
    for proposal in run.proposals:
        if proposal.text:
            yield from (f"### {_line(proposal.name)}", _prose(proposal.text))


def _votes(run: Run) -> Iterator[str]:
    for election in run.elections:
        if not election.votes:
            continue
        yield f"## Votes in round {election.round}" if len(run.elections) > 1 else "## Votes"
        yield _line(verdict(election)) + "."
        if not run.format.has_plans:
            yield _tally(election)
        ballots = [f"{_with_model(v)} {ballot_in_words(election, v)}" for v in election.votes]
        if any(vote.justification for vote in election.votes):
            for vote, ballot in zip(election.votes, ballots, strict=True):
                yield from (f"### {_line(ballot)}", _prose(justification(run, election, vote)))
        else:
            yield "\n".join(f"- {_line(ballot)}" for ballot in ballots)


def _tally(election: Election) -> str:
    """A candidate stood under a letter, or else with its short answer."""
    rows = [
        [
            candidate.name,
            candidate.answer[:80] or (candidate.proposal.alias if candidate.proposal else ""),
            score_in_words(election, election.score(candidate)),
        ]
        for candidate in election.ranked
    ]
    return _table(["Candidate", "Stood as", "Score"], rows)


def _with_model(reply: Proposal | Vote) -> str:
    """Its name, and its model where that adds something."""
    agent = reply.agent if isinstance(reply, Proposal) else reply.voter
    return reply.name if reply.llm.model in (None, agent.label) else f"{reply.name} ({reply.llm})"


def _analyses(run: Run) -> Iterator[str]:
    for analysis in run.analyses:
        saved = analysis.saved_at.isoformat() if analysis.saved_at else no_date(run)
        yield from ("## Analysis", _line(f"By {analysis.llm}, {saved}."))
        yield from _document(doc.Layout(run.name_of).blocks(analysis.content), 3)


def _usage(examined: Examined) -> Iterator[str]:
    yield "## Usage"
    if not examined.run.format.has_usage:
        yield not_recorded(examined.run, "tokens and costs")
        return
    stages = totals_by_name(subtotals(examined.calls, "stage"), "stage")
    words = units.tokens_in_words, units.time_in_words, units.cost_in_words
    rows = [
        [name, str(totals.calls), *(in_words(totals) for in_words in words)]
        for name, totals in (stages | {"total": examined.summary.totals}).items()
    ]
    yield _table(["Stage", "Calls", "Tokens", "Time", "Cost"], rows)
    yield f"Costs are estimated from {_line(examined.price_revision)}."


def _sections(run: Run, sections: Iterable[Section]) -> Iterator[str]:
    for title, value, style, _ in sections:
        if style == "facts":
            value = {name: str(fact) for name, fact in value.items() if fact}
        if value not in (None, "", [], {}):
            yield f"### {_line(title)}" if title else ""
            yield from _document(
                doc.Layout(run.name_of if style == "named" else None).blocks(value), 4
            )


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
    parts = _MAIL_ADDRESS.split(" ".join(visible(text).split()))
    return "".join(
        f"`{part}`" if number % 2 else _ACTIVE.sub(r"\\\g<0>", part)
        for number, part in enumerate(parts)
    )


def _prose(text: str) -> str:
    """Line breaks and indentation are kept, without letting an indent start a code block."""
    lines = [
        "\u00a0" * (len(line) - len(line.lstrip())) + _line(line) if line.strip() else ""
        for line in visible(text).split("\n")
    ]
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", "\n".join(lines).strip("\n"))
