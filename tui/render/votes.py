"""An election's tally and its justifications: the Task and Votes tabs, and `show`."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.tally import justification, result_mark, score_in_words, score_share
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import (
    BLANK,
    Legend,
    Part,
    bar,
    clip,
    indented,
    joined,
    line,
    section,
    wrap,
)
from slowtui.tui.render.names import agent_style, letter_of, model_name

TALLY_LEGEND: Legend = {
    "■■■···": "A candidate's share of the best possible score",
    "3–2–1": "The scores, from the highest down",
    "★": "The recorded winner",
}
_LONGEST_BAR = 20


def tally_lines(run: Run, election: Election, width: int) -> Iterator[Text]:
    def score(candidate: Candidate) -> str:
        score = election.score(candidate)
        return f"{score:g}" if election.rule is Rule.CHOICE else score_in_words(election, score)

    length = min(max(len(election.votes) - len(election.invalid), 1) * 3, _LONGEST_BAR, width // 4)
    columns: list[Column[Candidate]] = [
        Column("", lambda c: (letter_of(c.proposal) if c.proposal else "", f"bold {style_of(c)}")),
        Column("", candidate_name, min_width=16, is_name=True),
        Column(
            "",
            lambda c: (clip(c.answer) or _model_of(c), "dim"),
            min_width=10,
            priority=1,
            is_name=True,
        ),
        Column("", lambda c: bar(score_share(election, c), length, style_of(c)), priority=2),
        Column("", score, right=True),
        Column("", lambda c: result_mark(run, election, c)),
    ]
    yield from table_lines(columns, election.ranked, width)


def justifications(run: Run, election: Election, width: int) -> Iterator[Text]:
    """Grouped by the candidate that each ballot put on top. All but the winner's are dissent."""
    for candidate in election.ranked:
        votes = [vote for vote in election.votes if election.favourites(vote)[:1] == [candidate]]
        if candidate is election.winner:
            role = f"★ {run.format.winner_word}"
        else:
            role = "dissent" if election.winner else ""
        count = plural(len(votes), "vote" if election.rule is Rule.CHOICE else "first place")
        title = joined([candidate_name(candidate), count, role])
        yield from section(title, _reasons(run, election, votes, candidate, width))
    invalid = _reasons(run, election, election.invalid, None, width)
    yield from section(("Invalid votes", styles.WARNING), invalid)


def candidate_name(candidate: Candidate) -> Text:
    return line((candidate.name, style_of(candidate)))


def style_of(candidate: Candidate) -> str:
    if candidate.proposal:
        return agent_style(candidate.proposal.agent)
    return "none" if candidate.answer else styles.BAD


def _model_of(candidate: Candidate) -> str:
    return "" if candidate.model in (None, candidate.name) else candidate.model or ""


def _reasons(
    run: Run, election: Election, votes: Sequence[Vote], candidate: Candidate | None, width: int
) -> Iterator[Text]:
    edge = line(("▎", style_of(candidate) if candidate else styles.WARNING), " ")
    for number, vote in enumerate(votes):
        same = "same model" if candidate and candidate.has_model_of(vote) else ""
        model: Part = "" if vote.llm.model in (None, vote.name) else model_name(vote.llm)
        if number:
            yield line(edge, BLANK)
        yield from indented(
            wrap(joined([vote.name, model, (same, styles.WARNING)]), width - 2), edge
        )
        yield from indented(prose(justification(run, election, vote), width - 2), edge)
