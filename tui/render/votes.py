"""The tally, the voter × candidate matrix and the justifications."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.tally import Candidate, Tally
from slowtui.store.formats.slow_thinker.models import Vote
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import BLANK, Part, bar, indented, joined, line, section, wrap
from slowtui.tui.render import palette
from slowtui.tui.render.names import model_name
from slowtui.tui.render.records import answer_facts, other_fields

_LONGEST_BAR = 20
_MOST_COLUMNS = 16  # of candidates in the matrix; every ballot also names its choice


def verdict(tally: Tally) -> Text:
    odd = tally.tied or tally.contradicted
    invalid = plural(len(tally.invalid), "invalid vote") if tally.invalid else ""
    return joined([(tally.verdict, palette.WARNING if odd else "bold"), (invalid, palette.WARNING)])


def tally_lines(tally: Tally, width: int) -> Iterator[Text]:
    total = max(tally.valid_votes, 1)
    length = min(total * 3, _LONGEST_BAR)
    columns: list[Column[Candidate]] = [
        Column("", _name),
        Column("", lambda candidate: (candidate.model or "", "dim"), least=8, optional=1),
        Column("", lambda c: bar(len(c.votes) / total, length, _style(c)), least=6),
        Column("", lambda candidate: str(len(candidate.votes)), right=True),
        Column("", lambda candidate: "★ winner" * candidate.won),
    ]
    yield from table(columns, tally.ranked, width).lines(tally.ranked)


def ballot_columns(tally: Tally) -> list[Column[Vote]]:
    def mark(candidate: Candidate, vote: Vote) -> Part:
        chosen = vote.voted_proposal_id == candidate.proposal_id
        return line(("  ●", _style(candidate)) if chosen else ("  ·", "dim"))

    def head(candidate: Candidate) -> Text:
        return line(_name(candidate), "★" * candidate.won)

    leading = {candidate.proposal_id for candidate in tally.ranked[:_MOST_COLUMNS]}
    in_matrix = [candidate for candidate in tally.candidates if candidate.proposal_id in leading]
    return [
        Column("voter", lambda vote: str(vote.agent), least=8),
        Column("model", lambda vote: vote.llm_used.model or "unknown", least=10),
        *(Column(head(c), partial(mark, c), optional=1 if c.votes else 2) for c in in_matrix),
        Column("chose", lambda vote: _choice(tally, vote), least=20),
    ]


def ballot(vote: Vote, tally: Tally, width: int) -> Iterator[Text]:
    yield from wrap(line((f"{vote.name} ", "bold"), "→ ", _choice(tally, vote)), width)
    yield from prose(vote.justification or "No justification was recorded.", width)
    named = ("named", "" if tally.choice_of(vote) else vote.voted_proposal_id or "nothing")
    yield from section("Call", answer_facts(vote, width, named))
    yield from other_fields(width, vote, vote.llm_call_info)


def justifications(tally: Tally, width: int) -> Iterator[Text]:
    """Grouped by candidate. Every vote that did not go to the recorded winner is dissent."""
    for candidate in tally.ranked:
        if candidate.votes:
            role = "★ winner" if candidate.won else "dissent" * bool(tally.winner)
            title = joined([_name(candidate), plural(len(candidate.votes), "vote"), role])
            yield from section(title, _reasons(candidate.votes, candidate, width))
    yield from section(("Invalid votes", palette.WARNING), _reasons(tally.invalid, None, width))


def _reasons(votes: list[Vote], candidate: Candidate | None, width: int) -> Iterator[Text]:
    edge = ("▎", _style(candidate) if candidate else palette.WARNING)
    for number, vote in enumerate(votes):
        same = "same model" if candidate and candidate.same_model(vote) else ""
        voter = joined([vote.name, model_name(vote.llm_used), (same, palette.WARNING)])
        rows = chain(
            [BLANK] * bool(number), wrap(voter, width - 2), prose(vote.justification, width - 2)
        )
        yield from indented(rows, line(edge, " "))


def _choice(tally: Tally, vote: Vote) -> Text:
    candidate = tally.choice_of(vote)
    if candidate is None:
        return line(("invalid vote", palette.WARNING))
    return joined([_name(candidate), ("same model" * candidate.same_model(vote), palette.WARNING)])


def _name(candidate: Candidate) -> Text:
    return line((candidate.name, _style(candidate)))


def _style(candidate: Candidate) -> str:
    return palette.agent_style(candidate.proposal.agent) if candidate.proposal else palette.BAD
