"""An election: its verdict, its tally, and each ballot with its justification."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from slowtui.store.base.text import plural
from slowtui.store.derive.prompts.passages import order_shown
from slowtui.store.derive.tally import (
    ballot_in_words,
    ballot_oddities,
    justification,
    score_in_words,
    score_share,
    verdict,
)
from slowtui.store.model.agent import Agent
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run
from slowtui.store.output.blocks import (
    Bar,
    Block,
    Bullets,
    GridColumn,
    Paragraph,
    Phrase,
    Prose,
    Quote,
    Toned,
    fields,
    joined,
    quiet,
    section,
    strong,
    table,
    warning,
)
from slowtui.store.views.answers import in_short
from slowtui.store.views.records import call_facts, described, letter_of, not_recorded, reply_title

TALLY_LEGEND = {
    "■■■···": "A candidate's share of the best possible score",
    "3–2–1": "The scores, from the highest down",
    "★": "The recorded winner",
}
_LONGEST_BAR, _CELLS_A_BALLOT = 20, 3


def election_blocks(run: Run, election: Election) -> Iterator[Block]:
    """The whole election, for a reader who has no cursor."""
    yield Paragraph(result(election))
    yield from tally(run, election)
    if any(vote.justification for vote in election.votes):
        yield from justifications(run, election, in_full=True)
    else:
        yield Bullets([[reply_title(v), " ", _cast(election, v)] for v in election.votes])


def result(election: Election) -> Phrase:
    tone = warning if election.tied or election.contradicted else strong
    invalid = plural(len(election.invalid), "invalid vote") if election.invalid else ""
    return joined([tone(verdict(election)), warning(invalid)])


def tally(run: Run, election: Election) -> list[Block]:
    ballots = max(len(election.votes) - len(election.invalid), 1)
    length = min(ballots * _CELLS_A_BALLOT, _LONGEST_BAR)

    def row(candidate: Candidate) -> list[Phrase]:
        score = election.score(candidate)
        model = "" if candidate.model == candidate.name else candidate.model or ""
        is_tied = election.tied and candidate in election.leaders
        return [
            letter_of(candidate.proposal) if candidate.proposal else "",
            candidate_name(candidate),
            quiet(in_short(candidate.answer) or model),
            Bar(score_share(election, candidate), _agent_of(candidate), length),
            f"{score:g}" if election.rule is Rule.CHOICE else score_in_words(election, score),
            _star(run) if candidate is election.winner else "tied" if is_tied else "",
        ]

    what = "answer" if any(candidate.answer for candidate in election.candidates) else "model"
    columns: list[GridColumn | str] = [
        "",
        "candidate",
        GridColumn(what, is_name=True, priority=1),
        GridColumn("", priority=2),
        GridColumn("votes" if election.rule is Rule.CHOICE else "score"),
        "",
    ]
    return table(columns, map(row, election.ranked), "list")


def justifications(run: Run, election: Election, *, in_full: bool = False) -> Iterator[Block]:
    """Grouped by the candidate that each ballot put on top. All but the winner's are dissent."""

    def quotes(votes: Sequence[Vote], candidate: Candidate | None) -> Iterator[Block]:
        for vote in votes:
            cast = "" if election.rule is Rule.CHOICE else ballot_in_words(election, vote)
            title = joined([reply_title(vote), quiet(cast), _same_model(election, vote)])
            others = described(run, vote.describe() if in_full else ())
            blocks = [Prose(justification(run, election, vote)), *others]
            yield Quote(title, blocks, _agent_of(candidate))

    backing = defaultdict(list)
    for vote in election.votes:
        if favourites := election.favourites(vote):
            backing[favourites[0]].append(vote)
    for candidate in election.ranked:
        votes = backing[candidate]
        dissent = "dissent" if election.winner else ""
        role = _star(run) if candidate is election.winner else dissent
        count = plural(len(votes), "vote" if election.rule is Rule.CHOICE else "first place")
        yield from section(
            joined([candidate_name(candidate), count, role]), quotes(votes, candidate)
        )
    yield from section(warning("Invalid votes"), quotes(election.invalid, None))


def ballot(run: Run, election: Election, vote: Vote) -> Iterator[Block]:
    yield Paragraph([strong(vote.name), " ", _cast(election, vote)])
    yield Paragraph([quiet("order shown: "), _order(election, vote)])
    if vote.justification:
        yield Prose(justification(run, election, vote))
    elif any(other.justification for other in run.votes) or run.format.has_plans:
        yield Paragraph("No justification was recorded.")
    else:
        yield Paragraph(quiet(not_recorded(run, "justifications")))
    if len(run.elections) > 1:
        yield from section("Every round", _every_round(run, election))
    named = (", ".join(vote.picks) or "nothing") if vote in election.invalid else ""
    yield from section("Call", fields([*call_facts(run, vote), ("named", named)]))
    yield from described(run, vote.describe())


def choice(election: Election, vote: Vote) -> Phrase:
    """Whom a ballot put on top."""
    chosen = election.favourites(vote)
    if not chosen:
        return warning("invalid vote")
    return joined([candidate_name(chosen[0]), _same_model(election, vote)])


def oddities(election: Election, vote: Vote) -> Toned:
    return warning("; ".join(ballot_oddities(election, vote)) if vote.picks else "names nobody")


def candidate_name(candidate: Candidate, *, is_strong: bool = False) -> Toned:
    """One with neither a proposal nor an answer is damaged."""
    if not (candidate.proposal or candidate.answer):
        return Toned(candidate.name, "bad")
    return Toned(candidate.name, "strong" if is_strong else "plain", _agent_of(candidate))


def _cast(election: Election, vote: Vote) -> Phrase:
    """What a voter did, to follow its name."""
    if election.rule is Rule.CHOICE:
        return ["→ ", choice(election, vote)]
    said = ballot_in_words(election, vote)
    return joined([said, _same_model(election, vote), oddities(election, vote)])


def _same_model(election: Election, vote: Vote) -> Toned:
    """Where every candidate has one model, that is no news."""
    chosen = election.favourites(vote)
    is_news = chosen and election.has_several_models and chosen[0].has_model_of(vote)
    return warning("same model" if is_news else "")


def _order(election: Election, vote: Vote) -> Phrase:
    """The candidates as this voter saw them, with its choice in bold."""
    if (order := order_shown(election, vote)) is None:
        return quiet("unknown")
    chosen = election.favourites(vote)
    return joined([candidate_name(each, is_strong=each in chosen) for each in order], ", ")


def _every_round(run: Run, current: Election) -> list[Block]:
    return fields(
        (
            [strong("▸" if each is current else " "), quiet(f"round {each.round}")],
            joined([verdict(each), quiet(in_short(each.winner.answer) if each.winner else "")]),
        )
        for each in run.elections
    )


def _star(run: Run) -> str:
    return f"★ {run.format.winner_word}"


def _agent_of(candidate: Candidate | None) -> Agent | None:
    return candidate.proposal.agent if candidate and candidate.proposal else None
